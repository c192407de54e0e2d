#include "gateway/sessions/screen.h"

#include <algorithm>
#include <utility>

#include "tessera/client/bytes.h"
#include "tessera/fields.h"

namespace tessera::gateway {

Rejection Screen(Build& build, const Sender& sender, const SentCommand& command, Instant now) {
  if (!command.type || std::cmp_greater_equal(*command.type, build.schema.commands_size())) {
    return Rejection::kUnknownType;
  }
  const v1::CommandSchema& type = build.schema.commands(static_cast<int>(*command.type));
  if (!type.roles().empty() && std::ranges::count(type.roles(), sender.role) == 0) {
    return Rejection::kRole;
  }
  if (!build.rates.Spend(sender.character, *command.type, type.per_second(), now)) {
    return Rejection::kRate;
  }
  client::ByteReader record(command.record);
  bool is_in_view = true;
  for (const v1::FieldSchema& field : type.fields()) {
    client::ByteReader value(record.Bytes(field.size()));
    if (field.type() != Raw(FieldType::kEntity)) continue;
    const auto named = value.Fixed<EntityId>();
    if (named != EntityId{} && !build.interest.HasShown(sender.viewer, named)) is_in_view = false;
  }
  if (!record.ok() || record.remaining() > 0) return Rejection::kUnknownType;
  return is_in_view ? Rejection::kNone : Rejection::kNotInView;
}

}  // namespace tessera::gateway
