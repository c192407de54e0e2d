#include "gateway/sessions/screen.h"

#include <algorithm>

#include "tessera/client/bytes.h"
#include "tessera/fields.h"

namespace tessera::gateway {

Screen::Screen(const v1::Schema& schema, const Interest& interest, ViewerId viewer,
               const std::string& role, Instant now)
    : schema_(schema), interest_(interest), viewer_(viewer) {
  for (const v1::CommandSchema& type : schema.commands()) {
    types_.push_back({type.roles().empty() || std::ranges::count(type.roles(), role) > 0,
                      Allowance(type.per_second(), std::max(1.0, type.per_second()), now)});
  }
}

Rejection Screen::Check(const SentCommand& command, Instant now) {
  const std::uint64_t index = command.type.value_or(types_.size());
  if (index >= types_.size()) return Rejection::kUnknownType;
  if (!types_[index].is_allowed) return Rejection::kRole;
  if (!types_[index].rate.Spend(1, now)) return Rejection::kRate;
  client::ByteReader record(command.record);
  bool is_in_view = true;
  for (const v1::FieldSchema& field : schema_.commands(static_cast<int>(index)).fields()) {
    client::ByteReader value(record.Bytes(field.size()));
    if (field.type() != Raw(FieldType::kEntity)) continue;
    const auto named = value.Fixed<EntityId>();
    is_in_view = is_in_view && (named == EntityId{} || interest_.HasShown(viewer_, named));
  }
  if (!record.ok() || record.remaining() > 0) return Rejection::kUnknownType;
  return is_in_view ? Rejection::kNone : Rejection::kNotInView;
}

}  // namespace tessera::gateway
