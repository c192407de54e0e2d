// Typed reads from a TOML document, with errors that say where, which key and what was expected.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

// Declared here so that only one source file pays for compiling toml++.
namespace toml {
inline namespace v3 {
class node;
class table;
}  // namespace v3
}  // namespace toml

namespace tessera {

// Both ends are included.
struct NumberRange {
  double least = 0;
  double most = 0;
  bool whole = false;
};

// Says what a key that its table does not have may have been meant for, or nothing. `is_table` is
// for a key that heads a table.
using Adviser = std::string (*)(std::string_view key, bool is_table);

// One table of a Settings, which must outlive it. A read that fails returns a stand-in and is
// reported by Finish(). Keys passed to reads must outlive the section too.
class Section {
 public:
  using Scalar = std::variant<bool, std::int64_t, double, std::string>;

  // One that is left out of a document, and has no name.
  Section() = default;

  bool exists() const { return table_ != nullptr; }
  bool Has(std::string_view key) const;
  // Sorted.
  std::vector<std::string_view> Keys() const;

  bool Flag(std::string_view key, bool fallback);
  double Number(std::string_view key, double fallback, const NumberRange& range);
  // An array of exactly `count` numbers, which is required.
  std::vector<double> Numbers(std::string_view key, std::size_t count,
                              const std::optional<NumberRange>& range = std::nullopt);
  // Required unless there is a fallback.
  std::string Text(std::string_view key, std::optional<std::string_view> fallback = std::nullopt);
  Scalar AnyScalar(std::string_view key);
  // An array of one or more strings, which is required.
  std::vector<std::string> Texts(std::string_view key);
  // A table that is left out reads as an empty one.
  Section Table(std::string_view key);
  std::vector<Section> Tables(std::string_view key);

  // Makes a key known without reading it.
  void Allow(std::string_view key) { known_.push_back(key); }
  bool Knows(std::string_view key) const;
  void Fail(std::string_view key, std::string_view message);

  // Reports a key that nothing has read, or else the first failure. In that order, because a
  // misspelt key is also a missing one.
  absl::Status Finish() const;

  // "FILE:LINE" or "--set". A key that is left out has its table's origin.
  std::string OriginOf(std::string_view key) const;
  absl::Status ErrorAt(std::string_view key, std::string_view message) const;

 private:
  friend class Settings;
  Section(const toml::table* table, std::string_view name, std::string_view source, Adviser adviser)
      : table_(table), name_(name), source_(source), adviser_(adviser) {}

  const toml::node* Read(std::string_view key);
  void Expected(std::string_view key, std::string_view expected, const toml::node* found);

  const toml::table* table_ = nullptr;
  std::string_view name_;
  std::string_view source_;
  Adviser adviser_ = nullptr;
  std::vector<std::string_view> known_;
  absl::Status failure_;
};

class Settings {
 public:
  // `source` names the text in errors, and must outlive the result.
  static absl::StatusOr<Settings> Parse(std::string_view text, std::string_view source);

  // Applies TABLE.KEY=VALUE. The value is text unless it is a TOML number, boolean, array or
  // quoted string; for the key `text_key`, unless it is a quoted string.
  absl::Status Override(std::string_view assignment, std::string_view text_key);

  Section Root(Adviser adviser) const { return {root_.get(), "", source_, adviser}; }

 private:
  Settings(std::shared_ptr<toml::table> root, std::string_view source)
      : root_(std::move(root)), source_(source) {}

  std::shared_ptr<toml::table> root_;
  std::string_view source_;
};

}  // namespace tessera
