// Whatever befalls the orchestrator or the store, workers keep ticking, and none is evicted for it.
#include "tests/sim/checkers/checkers.h"

namespace tessera::sim {
namespace {

class OffTheTickPath final : public Checker {
 public:
  explicit OffTheTickPath(CheckedCluster& cluster) : Checker(cluster, "off the tick path") {}

  void OnSaveSent(const v1::SaveRequest& save) override {
    if (save.last()) finishing_.insert(WorkerId{save.worker()});
  }

  void OnInspection() override {
    const Duration longest_gap = FromSeconds(3 / cluster().config().world().tick_hz());
    for (const WorkerProcess* worker : LivingWorkers()) {
      if (!worker->IsRunning() || finishing_.contains(worker->id())) {
        excused_until_[worker->id()] = now() + 2 * longest_gap;
      } else if (now() > excused_until_[worker->id()] &&
                 now() - worker->last_tick() > longest_gap) {
        Fail(worker->name(), " has stopped ticking");
      }
    }
  }

  void OnCommit(const Stored& before, const Stored& after) override {
    for (const std::unique_ptr<WorkerProcess>& worker : cluster().all_workers()) {
      const WorkerId id = worker->id();
      const bool evicted =
          before.ledger.IsLiving(id) && !after.ledger.IsLiving(id) && !after.ledger.HasFinished(id);
      if (evicted && !worker->harmed) Fail(worker->name(), " was healthy, and was evicted");
    }
  }

 private:
  absl::flat_hash_set<WorkerId> finishing_;
  absl::flat_hash_map<WorkerId, Duration> excused_until_;
};

}  // namespace

std::unique_ptr<Witness> CheckOffTheTickPath(CheckedCluster& cluster) {
  return std::make_unique<OffTheTickPath>(cluster);
}

}  // namespace tessera::sim
