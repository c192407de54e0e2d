// Only a crash rolls an entity back, and no further than to its last committed save.
#include "tests/sim/checkers/checkers.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr Duration kCommitAllowance = 150ms;

class NoPlannedLoss final : public Checker {
 public:
  explicit NoPlannedLoss(CheckedCluster& cluster) : Checker(cluster, "no planned loss") {}

  void OnDespawn(EntityId id) override { latest_[id].despawned = true; }

  void OnEntityTick(const WorkerProcess& worker, EntityId id, std::uint64_t age) override {
    if (!ledger().IsLiving(worker.id())) return;
    Sighting& latest = latest_[id];
    if (age <= latest.age && !WasLost(latest.worker)) {
      Fail("entity ", Raw(id), " went back from age ", latest.age, " though no worker crashed");
    }
    const auto saved = cluster().stored().ages.find(id);
    if (saved != cluster().stored().ages.end() && age <= saved->second) {
      Fail("entity ", Raw(id), " went back to before its last save");
    }
    latest = {worker.id(), age};
  }

  void OnCalm() override {
    const Duration allowed = FromSeconds(cluster().config().world().flush_seconds()) * 21 / 20;
    for (const WorkerProcess* worker : LivingWorkers()) {
      if (worker->Now() - worker->core()->Stats().saved.as_of > allowed + kCommitAllowance) {
        Fail("the latest save of ", worker->name(), " is older than a flush period");
      }
    }
  }

  void OnStopped() override {
    const auto& ages = cluster().stored().ages;
    for (const auto& [id, latest] : latest_) {
      if (latest.despawned || WasLost(latest.worker)) continue;
      const auto saved = ages.find(id);
      if (saved == ages.end() || saved->second != latest.age) {
        Fail("the stop did not save entity ", Raw(id), " as of its last tick");
      }
    }
  }

 private:
  struct Sighting {
    WorkerId worker = kNoWorker;
    std::uint64_t age = 0;
    bool despawned = false;
  };

  bool WasLost(WorkerId worker) const {
    return !ledger().IsLiving(worker) && !ledger().HasFinished(worker);
  }

  absl::flat_hash_map<EntityId, Sighting> latest_;
};

}  // namespace

std::unique_ptr<Witness> CheckNoPlannedLoss(CheckedCluster& cluster) {
  return std::make_unique<NoPlannedLoss>(cluster);
}

}  // namespace tessera::sim
