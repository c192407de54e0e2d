// A saved entity is neither lost nor doubled, a saved deletion lasts, and no id is used twice.
#include "tests/sim/checkers/checkers.h"

namespace tessera::sim {
namespace {

class Conservation final : public Checker {
 public:
  explicit Conservation(CheckedCluster& cluster) : Checker(cluster, "conservation") {}

  void OnSpawn(EntityId id) override {
    if (!minted_.insert(id).second) Fail("id ", Raw(id), " was minted twice");
  }

  void OnDespawn(EntityId id) override { despawned_.insert(id); }

  void OnEntityTick(const WorkerProcess& worker, EntityId id, std::uint64_t /*age*/) override {
    if (deleted_.contains(id) && ledger().IsLiving(worker.id())) {
      Fail("entity ", Raw(id), " lives again after its deletion was saved");
    }
  }

  void OnCommit(const Stored& before, const Stored& after) override {
    for (const EntityId id : after.doubled) Fail("entity ", Raw(id), " is saved twice");
    for (const auto& [id, age] : before.ages) {
      if (after.ages.contains(id)) continue;
      if (!despawned_.contains(id)) Fail("entity ", Raw(id), " was lost from the store");
      deleted_.insert(id);
    }
    for (const auto& [id, age] : after.ages) {
      if (deleted_.contains(id)) Fail("entity ", Raw(id), " is saved again after its deletion");
    }
    const bool seeding = after.ledger.world().seeded() && !before.ledger.world().seeded();
    const std::optional<std::size_t> expected = cluster().workload().SeededEntities();
    if (seeding && expected && after.ages.size() != *expected) {
      Fail("the world was seeded with ", after.ages.size(), " entities");
    }
  }

  void OnInspection() override {
    v1::CensusReport census;
    for (const WorkerProcess* worker : LivingWorkers()) worker->core()->ListEntities(census);
    absl::flat_hash_set<std::uint64_t> live;
    for (const std::uint64_t id : census.resident_ids()) {
      if (!live.insert(id).second) Fail("entity ", id, " is live twice");
    }
  }

  void OnCalm() override {
    v1::CensusReport census;
    for (const WorkerProcess* worker : LivingWorkers()) worker->core()->ListEntities(census);
    absl::flat_hash_set<std::uint64_t> live(census.resident_ids().begin(),
                                            census.resident_ids().end());
    live.insert(census.travelling_ids().begin(), census.travelling_ids().end());
    for (const auto& [id, age] : cluster().stored().ages) {
      const auto saved_in = cluster().stored().on_demand.find(id);
      const bool rests = saved_in != cluster().stored().on_demand.end() &&
                         cluster().OwnerOf(saved_in->second) == nullptr;
      if (!rests && !live.contains(Raw(id)) && !despawned_.contains(id)) {
        Fail("entity ", Raw(id), " is saved but not live");
      }
    }
  }

 private:
  absl::flat_hash_set<EntityId> minted_;
  // By the game, whether or not that was rolled back.
  absl::flat_hash_set<EntityId> despawned_;
  absl::flat_hash_set<EntityId> deleted_;
};

}  // namespace

std::unique_ptr<Witness> CheckConservation(CheckedCluster& cluster) {
  return std::make_unique<Conservation>(cluster);
}

}  // namespace tessera::sim
