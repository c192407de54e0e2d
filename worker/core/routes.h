// Who has the containers that concern this worker, and which on-demand ones it needs simulated.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "common/ids.h"
#include "common/wants.h"
#include "tessera/v1/control.pb.h"

namespace tessera::worker {

// Watches and wants lapse unless they are used, so that a worker whose entities roam an endless
// world does not gather them for ever.
class Routes {
 public:
  // How often to call Sweep.
  static constexpr double kSweepSeconds = 0.25;

  explicit Routes(std::size_t max_wants = kMaxWantsOfWorker) : max_wants_(max_wants) {}

  // The first question about a container starts a watch on it, and gets an empty route.
  const v1::Route& Watch(ContainerKey container);
  // Null if it is not watched.
  const v1::Route* Find(ContainerKey container) const;
  // Ignored unless it is watched.
  void OnRoute(const v1::Route& route);

  // For an on-demand container; see v1::Want. It lasts until the second Sweep from now. One past
  // the limit is reported when it is renewed after there is room.
  void Want(ContainerKey container, bool here);
  bool IsWanted(ContainerKey container) const { return wants_.contains(container); }
  void Sweep();

  // Adds what the orchestrator has not been told. For a new stream, RepeatReports first.
  void Report(v1::Report& report);
  void RepeatReports();

 private:
  struct Watched {
    v1::Route route;
    std::uint64_t used_in = 0;
  };

  struct Wish {
    bool here = false;
    bool reported = false;
    std::uint64_t used_in = 0;
  };

  void ReportWant(ContainerKey container, bool here);

  const std::size_t max_wants_;
  absl::flat_hash_map<ContainerKey, Watched> routes_;
  absl::btree_map<ContainerKey, Wish> wants_;
  // With those whose end is still in `report_`, since the orchestrator reads the new ones first.
  std::size_t reported_wants_ = 0;
  bool warned_ = false;
  std::uint64_t sweeps_ = 0;
  v1::Report report_;
};

}  // namespace tessera::worker
