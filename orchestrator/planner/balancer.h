// Joins telemetry and the fleet to a policy, and remembers what a policy must not have to.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/geometry/geometry.h"
#include "common/json.h"
#include "common/time.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::planner {

// Has no I/O, lock or clock. Every Fleet has one placement for each container of the geometry.
class Balancer {
 public:
  // INVALID_ARGUMENT if the config names no known policy.
  static absl::StatusOr<std::unique_ptr<Balancer>> Create(const v1::WorldConfig& config,
                                                          Geometry geometry);

  // Takes in the latest loads. Call it about once a second.
  void Observe(const Fleet& fleet, const telemetry::Board& board, Instant now);

  // Owners for orphans and for the containers of leaving workers, held or not. Empty if no worker
  // is accepting. With nothing to place, it costs one scan of the fleet.
  std::vector<Assignment> Place(const Fleet& fleet, const telemetry::Board& board, Instant now);

  // Moves that reunite bound sets or even out the load. The caller decides how often to ask. An
  // operator's pass does not wait for cooldowns, or for an imbalance to prove lasting.
  std::vector<Assignment> Rebalance(const Fleet& fleet, const telemetry::Board& board, Instant now,
                                    bool asked_by_operator);

  // Starts a container's cooldown. Call it for every move that starts, whoever chose it.
  void NoteMove(ContainerIndex container, Instant now);

  // The container and all that must share its worker, in ascending order.
  std::vector<ContainerIndex> BoundTo(ContainerIndex container, const telemetry::Board& board,
                                      Instant now) const;

  // As of the last Observe: smoothed load as a share of one worker's capacity, and the busiest
  // worker's load over the mean.
  double LoadOf(WorkerId worker) const;
  double imbalance() const;

  // How many passes have proposed a move.
  std::uint64_t rebalances() const;
  std::string_view policy_name() const;

  // Pieces of /api/state, as of the last Observe. Each writes one array.
  void WriteSaturated(JsonWriter& json) const;     // assignment.saturated
  void WriteUnsplittable(JsonWriter& json) const;  // cohesion.unsplittable
};

}  // namespace tessera::planner
