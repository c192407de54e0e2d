#include "orchestrator/store/adoption.h"

#include <openssl/sha.h>

#include <array>

#include "common/geometry/geometry.h"
#include "common/status.h"
#include "orchestrator/store/records.h"
#include "orchestrator/store/saved_entities.h"

namespace tessera::store {
namespace {

absl::Status RehomeAll(Transaction& transaction, const Geometry& geometry) {
  const auto& leases = transaction.ledger().leases();
  const absl::btree_map<Epoch, v1::LeaseRecord> resting(leases.begin(), leases.end());
  absl::btree_map<ContainerKey, v1::Batch> homes;
  for (const auto& [epoch, lease] : resting) {
    TESSERA_ASSIGN_OR_RETURN(const v1::Batch image, ReadImage(transaction.database(), lease));
    ForEachRow(image, [&](const v1::EntityBlock& block, std::size_t row) {
      AppendRow(block, row, homes[geometry.HomeOf(PositionAt(block, row))]);
    });
    TESSERA_RETURN_IF_ERROR(transaction.Remove(epoch));
  }
  for (auto& [container, image] : homes) {
    image.set_container(Raw(container));
    TESSERA_ASSIGN_OR_RETURN(const BlobId blob,
                             transaction.shelves().Stage(image.SerializeAsString()));
    TESSERA_RETURN_IF_ERROR(transaction.Rest(container, blob, EntityCount(image)));
  }
  return absl::OkStatus();
}

}  // namespace

std::string DigestOf(const v1::WorldSpec& spec) {
  v1::WorldSpec essentials = spec;
  for (v1::GameSetting& setting : *essentials.mutable_game()) setting.clear_origin();
  const std::string bytes = essentials.SerializeAsString();
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return {digest.begin(), digest.end()};
}

absl::Status AdoptSpec(Transaction& transaction, const v1::WorldSpec& spec) {
  TESSERA_ASSIGN_OR_RETURN(const v1::WorldSpec stored, ReadSpec(transaction.database()));
  v1::WorldRecord& world = transaction.EditWorld();
  if (stored.geometry().SerializeAsString() != spec.geometry().SerializeAsString()) {
    TESSERA_ASSIGN_OR_RETURN(const Geometry geometry, Geometry::Create(spec.geometry()));
    TESSERA_RETURN_IF_ERROR(RehomeAll(transaction, geometry));
    world.set_geometry_version(world.geometry_version() + 1);
  }
  if (world.phase() == v1::WORLD_PHASE_UNSPECIFIED) {
    world.set_phase(v1::WORLD_PHASE_RUNNING);
    world.mutable_period()->set_since_unix_ms(ToUnixMs(transaction.now()));
  }
  world.set_name(spec.name());
  world.set_spec_digest(DigestOf(spec));
  return WriteSpec(transaction.database(), spec);
}

}  // namespace tessera::store
