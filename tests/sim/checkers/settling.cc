// Once faults stop, every entity ticks again, and the store keeps no more than it needs.
#include "orchestrator/store/journals.h"
#include "tests/sim/checkers/checkers.h"

namespace tessera::sim {
namespace {

class Settling final : public Checker {
 public:
  explicit Settling(CheckedCluster& cluster) : Checker(cluster, "settles") {}

  void OnSpawn(EntityId id) override { active_at_[id] = now(); }

  void OnEntityTick(const WorkerProcess& /*worker*/, EntityId id, std::uint64_t /*age*/) override {
    active_at_[id] = now();
  }

  // Time stands still in a container that rests.
  void OnCommit(const Stored& before, const Stored& after) override {
    for (const auto& [id, container] : after.on_demand) {
      const v1::LeaseRecord* lease = before.ledger.TenureOf(container).lease;
      if (lease != nullptr && lease->idle()) active_at_[id] = now();
    }
  }

  void OnCalm() override {
    v1::CensusReport census;
    for (const WorkerProcess* worker : LivingWorkers()) worker->core()->ListEntities(census);
    census.mutable_resident_ids()->MergeFrom(census.travelling_ids());
    for (const std::uint64_t id : census.resident_ids()) {
      const Duration standstill = now() - active_at_[EntityId{id}];
      if (standstill > cluster().workload().LongestStandstill()) Fail("entity ", id, " is stuck");
    }
  }

  void OnStopped() override {
    store::Database& database = cluster().disk().truth();
    const absl::Status status = database.Read([&] {
      TESSERA_ASSIGN_OR_RETURN(const HandoverLog log, store::ReadJournals(database));
      if (log.size() > 0) Fail("the stopped world still has handovers on record");
      TESSERA_ASSIGN_OR_RETURN(
          const std::int64_t ownerless,
          database.QueryInteger("SELECT COUNT(*) FROM batches WHERE shelf <> 5 AND (shelf <> 1 OR "
                                "owner NOT IN (SELECT epoch FROM leases))"));
      if (ownerless > 0) Fail(ownerless, " batches belong to no lease or home");
      return absl::OkStatus();
    });
    if (!status.ok()) Fail(status.message());
  }

 private:
  absl::flat_hash_map<EntityId, Duration> active_at_;
};

}  // namespace

std::unique_ptr<Witness> CheckSettling(CheckedCluster& cluster) {
  return std::make_unique<Settling>(cluster);
}

}  // namespace tessera::sim
