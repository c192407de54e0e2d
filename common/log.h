// Structured logs: a fixed message, with the particulars in named fields.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/status/status.h"

namespace tessera::log {

class Field {
 public:
  Field(std::string_view key, std::string_view text) : key_(key), value_(text), is_text_(true) {}
  Field(std::string_view key, const absl::Status& status)
      : key_(key), value_(status.message()), is_text_(true) {}
  Field(std::string_view key, double number);

  template <typename T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  Field(std::string_view key, T number)
      : key_(key), value_(std::to_string(static_cast<long long>(number))) {}

  std::string_view key() const { return key_; }
  const std::string& value() const { return value_; }
  bool is_text() const { return is_text_; }

 private:
  std::string_view key_;
  std::string value_;
  bool is_text_ = false;
};

// Sends this process's logs to stderr. Until it is called, nothing is logged.
//
// TESSERA_LOG_FORMAT is `json` or `text`; the default is text on a terminal and JSON elsewhere.
// TESSERA_LOG_LEVEL is `info` (the default), `warning` or `error`.
void Start(std::string_view process);

void Info(std::string_view message, std::initializer_list<Field> fields = {});
void Warning(std::string_view message, std::initializer_list<Field> fields = {});
void Error(std::string_view message, std::initializer_list<Field> fields = {});

}  // namespace tessera::log
