#include "orchestrator/store/adoption.h"

#include <openssl/sha.h>

#include <array>

#include "common/geometry/geometry.h"
#include "common/log.h"
#include "common/status.h"
#include "orchestrator/store/container_edits.h"
#include "orchestrator/store/records.h"
#include "orchestrator/store/rehoming.h"

namespace tessera::store {
namespace {

// Those that the new geometry has no room for, as when the file has taken their names.
void DropRefusedContainers(Transaction& transaction, const Geometry& geometry) {
  std::vector<v1::ContainerEdit> refused;
  for (const auto& [name, edit] : transaction.ledger().containers()) {
    const std::optional<ContainerKey> container = geometry.Find(name);
    if (!container || TypeOf(*container) != ContainerType::kRuntime) refused.push_back(edit);
  }
  for (v1::ContainerEdit& edit : refused) {
    log::Warning("removed a runtime container that does not fit the new world file",
                 {{"container", edit.box().id()}, {"cause", geometry.Check(edit)}});
    edit.set_remove(true);
    transaction.Record(edit);
  }
}

absl::Status ChangeGeometry(Transaction& transaction, const v1::GeometrySpec& from,
                            const v1::GeometrySpec& to) {
  TESSERA_ASSIGN_OR_RETURN(Geometry after, Geometry::Create(to));
  // Cuts name their wholes by key, and the keys are about to change.
  while (!transaction.ledger().cuts().empty()) {
    transaction.Record(BlankCutsOf(transaction.ledger().cuts().begin()->first));
  }
  AddRuntimeContainers(transaction.ledger(), after);
  if (!transaction.ledger().leases().empty()) {
    TESSERA_ASSIGN_OR_RETURN(const Geometry before, Geometry::Create(from));
    TESSERA_RETURN_IF_ERROR(RehomeAll(transaction, before, after));
  }
  DropRefusedContainers(transaction, after);
  transaction.cached_geometry().reset();
  transaction.NoteNewGeometry();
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
    TESSERA_RETURN_IF_ERROR(ChangeGeometry(transaction, stored.geometry(), spec.geometry()));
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
