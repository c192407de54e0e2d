// Reads the fields of an entity or an event by name.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "tessera/client/schema.h"
#include "tessera/ids.h"

namespace tessera::client {

// In the order of FieldType. Text is without its padding, and may not be valid UTF-8.
using Value = std::variant<bool, std::uint64_t, std::int64_t, double, EntityId, std::string_view>;

// Refers to its schema and its bytes, and copies neither.
class Record {
 public:
  Record(const RecordSchema& schema, std::string_view bytes) : schema_(&schema), bytes_(bytes) {}

  const RecordSchema& schema() const { return *schema_; }
  std::string_view bytes() const { return bytes_; }

  // Each gives nothing if there is no such field, or it is of another type.
  std::optional<Value> Find(std::string_view name) const;
  // Of any numeric type, or a bool.
  std::optional<double> Number(std::string_view name) const;
  std::optional<EntityId> Entity(std::string_view name) const;
  std::optional<std::string_view> Text(std::string_view name) const;

 private:
  const RecordSchema* schema_;
  std::string_view bytes_;
};

}  // namespace tessera::client
