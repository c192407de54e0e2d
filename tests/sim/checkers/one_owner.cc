// A container has one owner. Its epoch only grows, and is durable before it is granted.
#include <algorithm>

#include "tests/sim/checkers/checkers.h"

namespace tessera::sim {
namespace {

class OneOwner final : public Checker {
 public:
  explicit OneOwner(CheckedCluster& cluster) : Checker(cluster, "one owner") {}

  void OnCommit(const Stored& before, const Stored& after) override {
    for (const auto& [epoch, lease] : after.ledger.leases()) {
      if (before.ledger.FindLease(epoch) != nullptr) continue;
      if (Raw(epoch) <= before.ledger.world().last_epoch()) {
        Fail("epoch ", Raw(epoch), " is reused");
      }
      stored_epochs_.insert(epoch);
    }
    for (const auto& [id, worker] : before.ledger.workers()) {
      const v1::WorkerRecord* later = after.ledger.FindWorker(id);
      if (worker.fenced() && later != nullptr && later->save_sequence() != worker.save_sequence()) {
        Fail("the store took a save from fenced worker ", worker.name());
      }
    }
  }

  void OnUpdate(const v1::Update& update) override {
    for (const v1::Route& route : update.routes()) {
      for (const std::uint64_t epoch : {route.epoch(), route.next_epoch()}) {
        if (epoch != 0 && !stored_epochs_.contains(Epoch{epoch})) {
          Fail("epoch ", epoch, " was granted before it was stored");
        }
      }
    }
  }

  void OnInspection() override {
    absl::flat_hash_set<ContainerKey> open;
    for (const WorkerProcess* worker : LivingWorkers()) {
      for (const auto& [container, holding] : worker->core()->holdings().all()) {
        if (!holding.open) continue;
        const std::string id = absl::StrCat("container ", Raw(container));
        if (!open.insert(container).second) Fail(id, " is simulated by two workers");
        Epoch& highest = simulated_epochs_[container];
        if (holding.epoch < highest) Fail(id, " went back to epoch ", Raw(holding.epoch));
        highest = std::max(highest, holding.epoch);
      }
    }
  }

 private:
  absl::flat_hash_set<Epoch> stored_epochs_;
  absl::flat_hash_map<ContainerKey, Epoch> simulated_epochs_;
};

}  // namespace

std::unique_ptr<Witness> CheckOneOwner(CheckedCluster& cluster) {
  return std::make_unique<OneOwner>(cluster);
}

}  // namespace tessera::sim
