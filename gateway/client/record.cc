#include "tessera/client/record.h"

#include <cstring>
#include <type_traits>

#include "tessera/client/bytes.h"

namespace tessera::client {
namespace {

std::optional<Value> ValueOf(FieldType type, std::string_view bytes) {
  if (type == FieldType::kText) return bytes.substr(0, bytes.find('\0'));
  std::uint64_t bits = 0;
  if (bytes.empty() || bytes.size() > sizeof(bits)) return std::nullopt;
  std::memcpy(&bits, bytes.data(), bytes.size());
  const std::size_t unused_bits = 8 * (sizeof(bits) - bytes.size());
  switch (type) {
    case FieldType::kBool:
      return bits != 0;
    case FieldType::kUnsigned:
      return bits;
    case FieldType::kSigned:
      return static_cast<std::int64_t>(bits << unused_bits) >> unused_bits;
    case FieldType::kFloat:
      if (bytes.size() == sizeof(float)) return double{ByteReader(bytes).Fixed<float>()};
      return std::bit_cast<double>(bits);
    case FieldType::kEntity:
      return EntityId{bits};
    default:
      return std::nullopt;
  }
}

template <typename T>
std::optional<T> As(const std::optional<Value>& value) {
  const T* held = value ? std::get_if<T>(&*value) : nullptr;
  return held != nullptr ? std::optional(*held) : std::nullopt;
}

}  // namespace

std::optional<Value> Record::Find(std::string_view name) const {
  ByteReader reader(bytes_);
  for (const FieldSchema& field : *schema_) {
    const std::string_view bytes = reader.Bytes(field.size);
    if (field.name == name && reader.ok()) return ValueOf(field.type, bytes);
  }
  return std::nullopt;
}

std::optional<double> Record::Number(std::string_view name) const {
  const std::optional<Value> value = Find(name);
  const auto as_number = []<typename T>(T held) -> std::optional<double> {
    if constexpr (std::is_arithmetic_v<T>) return static_cast<double>(held);
    return std::nullopt;
  };
  return value ? std::visit(as_number, *value) : std::nullopt;
}

std::optional<EntityId> Record::Entity(std::string_view name) const {
  return As<EntityId>(Find(name));
}

std::optional<std::string_view> Record::Text(std::string_view name) const {
  return As<std::string_view>(Find(name));
}

}  // namespace tessera::client
