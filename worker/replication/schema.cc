#include "worker/replication/schema.h"

#include <algorithm>
#include <cmath>

#include "common/region.h"

namespace tessera::worker {
namespace {

// With more, a view shows less beyond its radius, but entities change region more often.
constexpr double kRegionsInRadius = 3;

}  // namespace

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

double ReachOf(const internal::KindDeclaration& kind) {
  return kind.deck ? Length(kind.deck->center) + Length(kind.deck->size) / 2 : 0;
}

double RegionSizeOf(const Game::Declarations& game, double setting) {
  double narrowest = ProfileOptions().view_radius;
  double widest = narrowest;
  for (const internal::ProfileDeclaration& profile : game.players.profiles) {
    narrowest = std::min(narrowest, profile.options.view_radius);
    widest = std::max(widest, profile.options.view_radius);
  }
  for (const internal::KindDeclaration& kind : game.kinds) {
    widest = std::max(widest, RadiusToSeeCarrier(ReachOf(kind)));
  }
  const double wished = setting > 0 ? setting : std::ceil(narrowest / kRegionsInRadius);
  return RegionGrid(std::max(wished, std::ceil(widest / kMaxRadiusInRegions))).size();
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
