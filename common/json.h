// Writes JSON by the telemetry format's conventions.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tessera/vec3.h"

namespace tessera {

// Numbers are never in exponent form, drop trailing zeros, and are null when not finite.
class JsonWriter {
 public:
  JsonWriter();
  ~JsonWriter();

  JsonWriter& BeginObject();
  JsonWriter& EndObject();
  JsonWriter& BeginArray();
  JsonWriter& EndArray();
  JsonWriter& Key(std::string_view key);

  JsonWriter& String(std::string_view text);
  JsonWriter& Bool(bool value);
  JsonWriter& Number(double value, int decimals = 3);
  JsonWriter& Vector(const Vec3& vector);

  // Text that is JSON already.
  JsonWriter& Verbatim(std::string_view json);

  template <std::integral T>
  JsonWriter& Integer(T value) {
    if constexpr (std::is_signed_v<T>) {
      return Signed(value);
    } else {
      return Unsigned(value);
    }
  }

  template <typename Range>
  JsonWriter& Strings(const Range& texts) {
    BeginArray();
    for (const auto& text : texts) String(text);
    return EndArray();
  }

  // Ends a finished value with a newline, so that another can follow.
  JsonWriter& EndLine();

  std::size_t size() const;
  // The text so far. The writer starts afresh.
  std::string Take();

 private:
  JsonWriter& Signed(std::int64_t value);
  JsonWriter& Unsigned(std::uint64_t value);

  struct Output;
  std::unique_ptr<Output> output_;
};

}  // namespace tessera
