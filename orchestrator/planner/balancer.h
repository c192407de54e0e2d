// Turns telemetry and the fleet into problems for a policy, and its answers into assignments.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "common/geometry/geometry.h"
#include "common/json.h"
#include "common/time.h"
#include "orchestrator/planner/hot_spots.h"
#include "orchestrator/planner/loads.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/planner/policy.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::planner {

// Has no I/O, lock or clock. The geometry must outlive it, and may change between calls.
class Balancer {
 public:
  // INVALID_ARGUMENT if the config names no known policy.
  static absl::StatusOr<std::unique_ptr<Balancer>> Create(const v1::WorldConfig& config,
                                                          const Geometry& geometry);

  Balancer(const v1::WorldConfig& config, const Geometry& geometry, std::unique_ptr<Policy> policy);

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
  void NoteMove(ContainerKey container, Instant now);

  // The container and all that must share its worker, in ascending order.
  std::vector<ContainerKey> BoundTo(ContainerKey container, const telemetry::Board& board,
                                    Instant now) const;

  // As of the last Observe: smoothed load as a share of one worker's capacity, and the busiest
  // worker's load over the mean.
  double LoadOf(WorkerId worker) const;
  double imbalance() const { return imbalance_; }

  // How many passes have proposed a move.
  std::uint64_t rebalances() const { return rebalances_; }
  std::string_view policy_name() const { return policy_->name(); }

  // Pieces of /api/state, as of the last Observe. Each writes one array.
  void WriteSaturated(JsonWriter& json) const;     // assignment.saturated
  void WriteUnsplittable(JsonWriter& json) const;  // cohesion.unsplittable

 private:
  enum class Phase : std::uint8_t {
    kSteady,
    // The last pass found moves, and held them back to see whether the imbalance lasts.
    kSuspicious,
    // Moves are under way. They go on to half the tolerance, so that noise does not restart them.
    kLevelling,
  };

  void NoteSpreadGroups(const Fleet& fleet, const telemetry::Board& board, Instant now);
  std::vector<Decision> Level(Survey& survey, MoveBudget budget, Instant now,
                              bool asked_by_operator);

  const Geometry& geometry_;
  std::unique_ptr<Policy> policy_;
  double tolerance_;
  std::size_t max_moves_;
  Duration cooldown_;
  double capacity_saturation_;

  Loads loads_;
  absl::flat_hash_map<ContainerKey, Instant> cool_at_;
  // Since when each cohesion group that is on several workers has been.
  absl::flat_hash_map<std::uint32_t, Instant> spread_since_;
  Phase phase_ = Phase::kSteady;
  std::uint64_t rebalances_ = 0;

  absl::flat_hash_map<WorkerId, double> worker_loads_;
  double imbalance_ = 1;
  std::vector<HotSpot> hot_spots_;
};

}  // namespace tessera::planner
