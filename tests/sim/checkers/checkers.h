// One checker for each promise, and one that the mesh settles.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/sim/checked_cluster.h"

namespace tessera::sim {

class Checker : public Witness {
 public:
  Checker(CheckedCluster& cluster, std::string name) : cluster_(cluster), name_(std::move(name)) {}

 protected:
  template <typename... Pieces>
  void Fail(const Pieces&... pieces) {
    cluster_.Fail(name_, absl::StrCat(pieces...));
  }

  CheckedCluster& cluster() { return cluster_; }
  const store::Ledger& ledger() const { return cluster_.stored().ledger; }
  Duration now() const { return cluster_.timeline().now(); }

  // The workers whose doings count: a fenced one may run on for a while, to no effect.
  std::vector<WorkerProcess*> LivingWorkers() const {
    std::vector<WorkerProcess*> living = cluster_.LiveWorkers();
    std::erase_if(living, [&](WorkerProcess* worker) { return !ledger().IsLiving(worker->id()); });
    return living;
  }

 private:
  CheckedCluster& cluster_;
  std::string name_;
};

std::unique_ptr<Witness> CheckOneOwner(CheckedCluster& cluster);
std::unique_ptr<Witness> CheckConservation(CheckedCluster& cluster);
std::unique_ptr<Witness> CheckNoPlannedLoss(CheckedCluster& cluster);
std::unique_ptr<Witness> CheckOffTheTickPath(CheckedCluster& cluster);
std::unique_ptr<Witness> CheckSavesAndEvents(CheckedCluster& cluster);
std::unique_ptr<Witness> CheckSettling(CheckedCluster& cluster);

inline std::vector<std::unique_ptr<Witness>> MakeCheckers(CheckedCluster& cluster) {
  std::vector<std::unique_ptr<Witness>> checkers = cluster.workload().MakeCheckers(cluster);
  for (const auto make : {CheckOneOwner, CheckConservation, CheckNoPlannedLoss, CheckOffTheTickPath,
                          CheckSavesAndEvents, CheckSettling}) {
    checkers.push_back(make(cluster));
  }
  return checkers;
}

}  // namespace tessera::sim
