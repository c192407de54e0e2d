// The workers of a local mesh: started, restarted, and kept at the desired count.
#pragma once

#include <future>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/mesh_client.h"
#include "cli/scaler.h"
#include "cli/supervised.h"

namespace tessera::cli {

// No call waits for the orchestrator.
class Crew {
 public:
  Crew(MeshLocation location, std::optional<WorkerRange> autoscale)
      : location_(std::move(location)), scaler_(autoscale) {}

  // `command` lacks only a worker's name.
  absl::Status Start(Command command, int workers, Instant now);

  // Has those that died restarted in due course, and forgets those that left or were retired.
  // Returns the name of one that refused its configuration.
  std::optional<std::string> Reap(Instant now);
  // Restarts, starts and retires workers.
  void Tend(Instant now);

  bool empty() const { return workers_.empty(); }
  void Signal(int signal) const;
  // For the end, in place of Reap.
  bool HaveAllExited();

 private:
  using Names = std::vector<std::string>;

  absl::Status StartWorker(const std::string& name, Instant now);
  void Follow(const v1::GetStateResponse& state, Instant now);
  // Returns those that could not be told to.
  Names Drain(const Names& names) const;
  MeshClient Client() const { return MeshClient(location_, /*patience=*/Duration::zero()); }

  const MeshLocation location_;
  Scaler scaler_;
  Command command_;
  Instant next_poll_{};
  // One call at a time, so that a state never predates a drain.
  std::future<absl::StatusOr<v1::GetStateResponse>> state_call_;
  std::future<Names> drain_call_;
  std::set<std::string> retiring_;
  std::list<Supervised> workers_;
};

}  // namespace tessera::cli
