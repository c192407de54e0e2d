// The members of a struct that clients see or send, by name and type.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tessera/ids.h"

namespace tessera {

// The numbers are part of the client protocol.
enum class FieldType : std::uint8_t {
  kBool = 0,
  // Of 1, 2, 4 or 8 bytes.
  kUnsigned = 1,
  kSigned = 2,
  // Of 4 or 8 bytes.
  kFloat = 3,
  // In a command, a client can name only an entity that it has been shown, or none.
  kEntity = 4,
  // UTF-8, padded with zeros.
  kText = 5,
};

namespace internal {

template <typename T>
inline constexpr bool kIsText = false;
template <std::size_t kSize>
inline constexpr bool kIsText<std::array<char, kSize>> = true;

template <typename T>
constexpr FieldType FieldTypeOf() {
  if constexpr (std::same_as<T, bool>)
    return FieldType::kBool;
  else if constexpr (std::same_as<T, EntityId>)
    return FieldType::kEntity;
  else if constexpr (std::is_enum_v<T>)
    return FieldTypeOf<std::underlying_type_t<T>>();
  else if constexpr (std::unsigned_integral<T>)
    return FieldType::kUnsigned;
  else if constexpr (std::signed_integral<T>)
    return FieldType::kSigned;
  else if constexpr (std::floating_point<T>)
    return FieldType::kFloat;
  else
    return FieldType::kText;
}

struct FieldDeclaration {
  std::string name;
  FieldType type = FieldType::kBool;
  // In the struct.
  std::size_t offset = 0;
  std::size_t size = 0;
};

}  // namespace internal

// A number, bool, enum or EntityId; or text, as a std::array<char, N>.
template <typename T>
concept FieldValue =
    ((std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8) || internal::kIsText<T>;

// One member, written as {"gold", &Traveller::gold}. Members that are not listed stay private.
template <std::default_initializable Struct>
struct Field : internal::FieldDeclaration {
  template <FieldValue T>
  Field(std::string field_name, T Struct::* member) {
    const Struct model{};
    name = std::move(field_name);
    type = internal::FieldTypeOf<T>();
    offset = reinterpret_cast<const std::byte*>(&(model.*member)) -
             reinterpret_cast<const std::byte*>(&model);
    size = sizeof(T);
  }
};

template <typename Struct>
using Fields = std::vector<Field<Struct>>;

}  // namespace tessera
