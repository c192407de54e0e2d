#include "worker/sim/records.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "worker/sim/declarations.h"

namespace tessera::worker {
namespace {

using internal::FieldDeclaration;

template <typename Float>
bool IsFiniteAt(const char* bytes) {
  Float value;
  std::memcpy(&value, bytes, sizeof(value));
  return std::isfinite(value);
}

bool IsValue(const FieldDeclaration& field, const char* bytes) {
  if (field.type == FieldType::kBool) return *bytes == 0 || *bytes == 1;
  if (field.type != FieldType::kFloat) return true;
  return field.size == sizeof(float) ? IsFiniteAt<float>(bytes) : IsFiniteAt<double>(bytes);
}

void CopyValue(const FieldDeclaration& field, const char* from, char* to) {
  const std::size_t used = field.type == FieldType::kText ? strnlen(from, field.size) : field.size;
  std::fill(std::copy_n(from, used, to), to + field.size, 0);
}

}  // namespace

absl::Status CheckRecord(const std::string& owner, const internal::RecordDeclaration& fields) {
  if (fields.size() > kMaxFields || RecordSize(fields) > kMaxRecordBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        owner, " may have at most ", kMaxFields, " fields, of ", kMaxRecordBytes, " bytes in all"));
  }
  for (const FieldDeclaration& field : fields) {
    const auto wrong = [&](const char* problem) {
      return absl::InvalidArgumentError(
          absl::StrCat(owner, " has a field \"", field.name, "\" that ", problem));
    };
    if (!IsName(field.name)) return wrong("needs a name of 1 to 64 of A-Z a-z 0-9 _ -");
    if (field.size == 0) return wrong("has no room for any text");
    if (std::ranges::count(fields, field.name, &FieldDeclaration::name) > 1) {
      return wrong("is declared twice");
    }
  }
  return absl::OkStatus();
}

std::size_t RecordSize(const internal::RecordDeclaration& fields) {
  std::size_t size = 0;
  for (const FieldDeclaration& field : fields) size += field.size;
  return size;
}

void PackRecord(const internal::RecordDeclaration& fields, const void* object,
                std::string& output) {
  std::size_t next = output.size();
  output.resize(next + RecordSize(fields));
  for (const FieldDeclaration& field : fields) {
    CopyValue(field, static_cast<const char*>(object) + field.offset, &output[next]);
    next += field.size;
  }
}

bool UnpackRecord(const internal::RecordDeclaration& fields, std::string_view record,
                  void* object) {
  if (record.size() != RecordSize(fields)) return false;
  const char* next = record.data();
  for (const FieldDeclaration& field : fields) {
    if (!IsValue(field, next)) return false;
    next += field.size;
  }
  next = record.data();
  for (const FieldDeclaration& field : fields) {
    CopyValue(field, next, static_cast<char*>(object) + field.offset);
    next += field.size;
  }
  return true;
}

}  // namespace tessera::worker
