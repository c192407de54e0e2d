#include "worker/replication/schema.h"

#include <algorithm>

namespace tessera::worker {

const internal::ReplicaDeclaration* ReplicaOf(const Game::Declarations& game, std::size_t kind) {
  const auto found = std::ranges::find(game.replicas, kind, &internal::ReplicaDeclaration::kind);
  return found == game.replicas.end() ? nullptr : &*found;
}

void DescribeRecord(const internal::RecordDeclaration& fields,
                    google::protobuf::RepeatedPtrField<v1::FieldSchema>& described) {
  for (const internal::FieldDeclaration& field : fields) {
    v1::FieldSchema& schema = *described.Add();
    schema.set_name(field.name);
    schema.set_type(Raw(field.type));
    schema.set_size(field.size);
  }
}

void DescribeKindsAndEvents(const Game::Declarations& game, v1::Schema& schema) {
  for (std::size_t index = 0; index < game.kinds.size(); ++index) {
    v1::KindSchema& kind = *schema.add_kinds();
    kind.set_name(game.kinds[index].name);
    if (const internal::ReplicaDeclaration* replica = ReplicaOf(game, index)) {
      DescribeRecord(replica->fields, *kind.mutable_fields());
      DescribeRecord(replica->owner_fields, *kind.mutable_owner_fields());
    }
  }
  for (const internal::EventDeclaration& declared : game.events) {
    v1::EventSchema& event = *schema.add_events();
    event.set_name(declared.name);
    DescribeRecord(declared.fields, *event.mutable_fields());
  }
}

}  // namespace tessera::worker
