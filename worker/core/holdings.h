// This worker's leases, from preparing a container to letting it go.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "tessera/v1/control.pb.h"
#include "tessera/v1/saves.pb.h"
#include "worker/core/routes.h"
#include "worker/sim/simulation.h"

namespace tessera::worker {

// A granted lease opens once its content is prepared and its image has been loaded. A reserved one
// opens when the old owner's transfer arrives. An open container is only ever lost by transfer, or
// by coming to rest. A granted lease that cannot be opened is declined, so that another worker can
// try.
class Holdings {
 public:
  struct Holding {
    Epoch epoch = kNoEpoch;
    bool reserved = false;
    bool preparing = false;
    bool prepared = false;
    bool open = false;
    // It came by transfer, and no save has told the store so yet.
    bool unannounced = false;
    std::optional<std::vector<std::string>> image;
  };

  Holdings(WorkerId self, const Geometry& geometry, Routes& routes, Simulation& simulation);

  void OnUpdate(const v1::Update& update);
  // The leases whose images are still to be asked for.
  v1::LoadRequest WantedImages() const;
  void OnLoaded(v1::LoadResponse response);

  // Prepares and opens containers for as long as `has_time` says, and at least one. Returns whether
  // it had to leave some for later.
  bool Advance(absl::FunctionRef<bool()> has_time);

  // Declines the granted leases that wait for their content, if none has become ready for this
  // long. A long queue that is moving is left alone.
  void DeclineIfStuck(Duration timeout, Instant now);
  bool has_declined() const { return !declined_.empty(); }

  // What the orchestrator has not been told. For a new stream, RepeatReports first.
  v1::Report TakeReport() { return std::exchange(report_, {}); }
  void RepeatReports();

  // Where entities for a container that is not open here should go: kNoWorker or this worker if
  // nowhere yet. The first question about a container starts a watch on it.
  WorkerId OwnerOf(ContainerKey container);
  bool IsOpen(ContainerKey container) const;

  std::vector<v1::Route> TransfersDue() const;
  v1::Batch GiveUp(ContainerKey container);
  void Activate(ContainerKey container, Epoch epoch);

  // Keeps the routes of its containers from lapsing.
  void RenewWatches();

  // Adds the changed images, and the leases given up, since the last call. Containers that nobody
  // wants any longer come to rest with this save.
  void Snapshot(v1::SaveRequest& save);
  void ReleaseAll();

  const absl::btree_map<ContainerKey, Holding>& all() const { return holdings_; }

 private:
  void OnRoute(const v1::Route& route);
  bool HasGivenUp(const v1::Route& route) const;
  void Begin(ContainerKey container, Epoch epoch, bool reserved);
  void Drop(ContainerKey container);
  // Returns whether it ran game code or opened the container.
  bool Advance(ContainerKey container, Holding& holding);
  void Decline(ContainerKey container, const absl::Status& cause);
  void Report(const Holding& holding);
  void Snapshot(ContainerKey container, Holding& holding, bool everything, v1::SaveRequest& save);
  void Retire(v1::SaveRequest& save);

  const WorkerId self_;
  const Geometry& geometry_;
  Routes& routes_;
  Simulation& simulation_;
  absl::btree_map<ContainerKey, Holding> holdings_;
  // The holdings that are not open.
  absl::btree_set<ContainerKey> opening_;
  absl::btree_set<ContainerKey> transfers_due_;
  absl::btree_set<ContainerKey> retiring_;
  // A route may go on naming a lease that has been given up, which must not be loaded again.
  absl::btree_map<ContainerKey, Epoch> given_up_;
  std::vector<Epoch> released_;
  std::vector<Epoch> declined_;
  bool progressed_ = false;
  Instant last_progress_{};
  v1::Report report_;
};

}  // namespace tessera::worker
