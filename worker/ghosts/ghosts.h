// Lets the entities on either side of a seam see each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "worker/core/routes.h"
#include "worker/seams/links.h"
#include "worker/sim/host.h"

namespace tessera::worker {

struct World;

struct GhostStats {
  // How many this worker has.
  std::size_t held = 0;
  // Sent. Each ghost that moves is one update a tick, for each peer that sees it.
  std::uint64_t updates = 0;
  std::uint64_t bytes = 0;
  // On finding, sending and taking in.
  Duration cpu_time{};
};

// A ghost is a read-only copy of another worker's entity. Each worker sends its peers, at the end
// of a tick, what they need for the next.
class Ghosts {
 public:
  // The ghosts of a peer that has sent nothing for this long, and for at least eight ticks, are
  // withdrawn until it sends again.
  static constexpr double kPatienceSeconds = 0.5;

  Ghosts(WorkerId self, World& world, Routes& routes, Links& links);
  ~Ghosts();

  // Once it has been applied to the links, the routes and the geometry.
  void OnUpdate(const v1::Update& update);
  // Parcel.ghosts, between ticks.
  void Receive(WorkerId from, std::string_view frame);

  // Just before a tick, once its parcels have been taken in.
  void BeginTick();
  // Just after it. `transfers` are the containers that the caller then sends to their next workers,
  // if those are keeping up, along with the links' parcels.
  void Send(std::span<const v1::Route> transfers, Surroundings& surroundings, Instant now);

  // The worker that a ghost's entity was last known to be on or bound for, or kNoWorker.
  WorkerId WorkerOf(EntityId id) const;

  GhostStats stats() const;
  absl::btree_map<ContainerKey, std::size_t> CountByContainer() const;
  // What has been sent since the last call, by the container that each entity was in or bound for.
  absl::flat_hash_map<ContainerKey, std::uint64_t> TakeBytes();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tessera::worker
