#include "gateway/sessions/screen.h"

#include <algorithm>
#include <utility>

#include "tessera/client/bytes.h"
#include "tessera/fields.h"

namespace tessera::gateway {

Rejection Screen::Check(const SentCommand& command) const {
  if (!command.type || std::cmp_greater_equal(*command.type, build_.schema.commands_size())) {
    return Rejection::kUnknownType;
  }
  const v1::CommandSchema& type = build_.schema.commands(static_cast<int>(*command.type));
  if (!type.roles().empty() && std::ranges::count(type.roles(), sender_.role) == 0) {
    return Rejection::kRole;
  }
  client::ByteReader record(command.record);
  bool is_in_view = true;
  for (const v1::FieldSchema& field : type.fields()) {
    client::ByteReader value(record.Bytes(field.size()));
    if (field.type() != Raw(FieldType::kEntity)) continue;
    const auto named = value.Fixed<EntityId>();
    if (named != EntityId{} && !build_.interest.HasShown(sender_.viewer, named)) is_in_view = false;
  }
  if (!record.ok() || record.remaining() > 0) return Rejection::kUnknownType;
  return is_in_view ? Rejection::kNone : Rejection::kNotInView;
}

Rejection Screen::Charge(const SentCommand& command) {
  const std::uint64_t index = command.type.value_or(0);
  if (const auto earlier = coalescing_.find(index); earlier != coalescing_.end()) {
    return earlier->second;
  }
  const v1::CommandSchema& type = build_.schema.commands(static_cast<int>(index));
  const bool is_paid = build_.rates.Spend(sender_.character, index, type.per_second(), now_);
  const Rejection outcome = is_paid ? Rejection::kNone : Rejection::kRate;
  if (type.coalesce()) coalescing_[index] = outcome;
  return outcome;
}

}  // namespace tessera::gateway
