#include "gateway/client/records.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tessera::client {
namespace {

bool IsSound(const FieldSchema& field) {
  switch (field.type) {
    case FieldType::kBool:
      return field.size == 1;
    case FieldType::kUnsigned:
    case FieldType::kSigned:
      return std::has_single_bit(field.size) && field.size <= sizeof(std::uint64_t);
    case FieldType::kFloat:
      return field.size == sizeof(float) || field.size == sizeof(double);
    case FieldType::kEntity:
      return field.size == sizeof(EntityId);
    case FieldType::kText:
      return field.size > 0 && field.size <= kMaxCommandBytes;
  }
  return false;
}

template <typename Read>
auto ReadList(ByteReader& reader, Read read) {
  std::vector<decltype(read(reader))> list;
  for (std::uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count) {
    list.push_back(read(reader));
  }
  return list;
}

FieldSchema ReadField(ByteReader& reader) {
  FieldSchema field{std::string(reader.String()), reader.Fixed<FieldType>(), reader.Varint()};
  if (!IsSound(field)) reader.Fail();
  return field;
}

RecordSchema ReadRecord(ByteReader& reader) {
  RecordSchema fields = ReadList(reader, ReadField);
  if (SizeOf(fields) > kMaxCommandBytes) reader.Fail();
  return fields;
}

KindSchema ReadKind(ByteReader& reader) {
  return {std::string(reader.String()), ReadRecord(reader), ReadRecord(reader)};
}

TypeSchema ReadType(ByteReader& reader) {
  return {std::string(reader.String()), ReadRecord(reader)};
}

std::optional<std::int64_t> WholeNumberOf(const Argument& argument) {
  if (const auto* whole = std::get_if<std::int64_t>(&argument)) return *whole;
  const auto* number = std::get_if<double>(&argument);
  if (number == nullptr || std::trunc(*number) != *number || std::abs(*number) >= 0x1p63) return {};
  return static_cast<std::int64_t>(*number);
}

std::optional<std::uint64_t> IntegerBits(const FieldSchema& field, const Argument& argument) {
  const std::optional<std::int64_t> whole = WholeNumberOf(argument);
  if (!whole) return std::nullopt;
  const bool is_signed = field.type == FieldType::kSigned;
  const std::size_t value_bits = std::min<std::size_t>(8 * field.size - (is_signed ? 1 : 0), 63);
  const std::int64_t beyond = *whole >> value_bits;
  if (beyond != 0 && !(is_signed && beyond == -1)) return std::nullopt;
  return static_cast<std::uint64_t>(*whole);
}

std::optional<std::uint64_t> FloatBits(const FieldSchema& field, const Argument& argument) {
  const auto* whole = std::get_if<std::int64_t>(&argument);
  if (whole == nullptr && !std::holds_alternative<double>(argument)) return std::nullopt;
  const double number = whole != nullptr ? static_cast<double>(*whole) : std::get<double>(argument);
  if (field.size == sizeof(double)) return std::bit_cast<std::uint64_t>(number);
  if (std::abs(number) > std::numeric_limits<float>::max()) return std::nullopt;
  return std::bit_cast<std::uint32_t>(static_cast<float>(number));
}

std::optional<std::uint64_t> BitsOf(const FieldSchema& field, const Argument& argument) {
  if (field.type == FieldType::kBool) {
    const auto* flag = std::get_if<bool>(&argument);
    return flag != nullptr ? std::optional<std::uint64_t>(*flag) : std::nullopt;
  }
  if (field.type == FieldType::kEntity) {
    const auto* id = std::get_if<EntityId>(&argument);
    return id != nullptr ? std::optional(Raw(*id)) : std::nullopt;
  }
  return field.type == FieldType::kFloat ? FloatBits(field, argument)
                                         : IntegerBits(field, argument);
}

bool Put(const FieldSchema& field, const Argument& argument, char* place) {
  if (field.type == FieldType::kText) {
    const auto* text = std::get_if<std::string>(&argument);
    if (text == nullptr || text->size() > field.size) return false;
    std::ranges::copy(*text, place);
    return true;
  }
  const std::optional<std::uint64_t> bits = BitsOf(field, argument);
  if (bits) std::memcpy(place, &*bits, field.size);
  return bits.has_value();
}

}  // namespace

Schema ReadSchema(ByteReader& reader) {
  Schema schema{reader.Fixed<double>(), ReadList(reader, ReadKind), ReadList(reader, ReadType),
                ReadList(reader, ReadType)};
  if (!std::isfinite(schema.tick_hz) || schema.tick_hz <= 0) reader.Fail();
  return schema;
}

std::size_t SizeOf(const RecordSchema& fields) {
  std::size_t size = 0;
  for (const FieldSchema& field : fields) size += field.size;
  return size;
}

bool AreAlike(const RecordSchema& a, const RecordSchema& b) {
  return std::ranges::equal(a, b, [](const FieldSchema& x, const FieldSchema& y) {
    return x.name == y.name && x.type == y.type && x.size == y.size;
  });
}

std::optional<std::string> Pack(const RecordSchema& fields, const Arguments& arguments) {
  std::string record(SizeOf(fields), '\0');
  std::size_t offset = 0;
  std::size_t used = 0;
  for (const FieldSchema& field : fields) {
    const auto given = std::ranges::find(arguments, field.name, &Arguments::value_type::first);
    if (given != arguments.end()) {
      if (!Put(field, given->second, record.data() + offset)) return std::nullopt;
      ++used;
    }
    offset += field.size;
  }
  return used == arguments.size() ? std::optional(std::move(record)) : std::nullopt;
}

}  // namespace tessera::client
