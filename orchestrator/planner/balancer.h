// The planner's front: takes in telemetry and the fleet, and answers with assignments and advice.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "common/geometry/geometry.h"
#include "common/json.h"
#include "common/time.h"
#include "orchestrator/planner/capacity_flags.h"
#include "orchestrator/planner/hot_spots.h"
#include "orchestrator/planner/loads.h"
#include "orchestrator/planner/pacer.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/planner/policy.h"
#include "orchestrator/planner/sample.h"
#include "orchestrator/planner/sizing.h"
#include "orchestrator/planner/traffic.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::planner {

// Why a container is where it is, and what the planner makes of it now.
struct Explanation {
  WorkerId owner = kNoWorker;
  // Smoothed and measured.
  Load load;
  // The reason for its last move, or that it has had none.
  std::string why_here;
  // Where the next pass would send it. kNoWorker if it would stay.
  WorkerId destination = kNoWorker;
  // Why it would move, or why not.
  std::string verdict;
};

// What one pass would do.
struct Forecast {
  std::vector<Assignment> moves;
  // Empty if there are any.
  std::string why_none;
  double imbalance_before = 1;
  double imbalance_after = 1;
  // As LoadOf, for each of the fleet's workers.
  std::vector<double> loads_before;
  std::vector<double> loads_after;
};

// A container that no move can bring within the tolerance: a candidate for splitting.
struct HeavyContainer {
  ContainerKey container{};
  Load load;
  // Its load over the largest worker's even share.
  double shares = 0;
};

// Has no I/O, lock or clock. The geometry must outlive it, and may change between calls. Nothing is
// kept about a container or a worker that a fleet has stopped listing.
class Balancer {
 public:
  // INVALID_ARGUMENT if the config names no known policy.
  static absl::StatusOr<std::unique_ptr<Balancer>> Create(const v1::WorldConfig& config,
                                                          const Geometry& geometry);

  Balancer(const v1::WorldConfig& config, const Geometry& geometry, std::unique_ptr<Policy> policy);

  // Takes effect from the next call. INVALID_ARGUMENT, with nothing changed, for an unknown name.
  absl::Status SetPolicy(std::string_view name);
  std::string_view policy_name() const { return policy_->name(); }

  // Takes in the latest documents. Call it about once a second. The result is what they said, for
  // a TraceRecorder, and lasts until the next call.
  const Sample& Observe(const Fleet& fleet, const telemetry::Board& board, Instant now);
  // The same for measurements from elsewhere. The board still gives the holds and groups.
  void Observe(const Fleet& fleet, const Sample& sample, const telemetry::Board& board,
               Instant now);

  // Owners for orphans and for the containers of leaving workers, held or not. Empty if no worker
  // is accepting. If each is wanted on some worker, or there is none, it costs one scan of the
  // fleet.
  std::vector<Assignment> Place(const Fleet& fleet, const telemetry::Board& board, Instant now);

  // Moves that the rules call for, and then the policy's. The caller decides how often to ask. An
  // operator's pass does not wait for cooldowns, or for an imbalance to prove lasting.
  std::vector<Assignment> Rebalance(const Fleet& fleet, const telemetry::Board& board, Instant now,
                                    bool asked_by_operator);

  // Why the latest pass moved nothing, or empty if it did. The same cause gives the same words.
  const std::string& why_resting() const { return why_resting_; }

  // Exactly what an operator's pass would answer now, under the present policy or another. It
  // changes nothing.
  Forecast DryRun(const Fleet& fleet, const telemetry::Board& board, Instant now,
                  const Policy* other = nullptr) const;

  // NOT_FOUND if the fleet does not list the container. It changes nothing.
  absl::StatusOr<Explanation> Explain(ContainerKey container, const Fleet& fleet,
                                      const telemetry::Board& board, Instant now) const;

  // Starts a container's cooldown. Call it for every move that starts, whoever chose it.
  void NoteMove(ContainerKey container, Instant now, std::string reason = "");

  // The container's past load no longer applies, as after it has been split or merged.
  void NoteReshaped(ContainerKey container);
  // Why splitting cannot relieve the container, for WriteSaturated, until the next Observe.
  void NoteObstacle(ContainerKey container, const std::string& cause, const std::string& reason);

  // The container and all that must share its worker, in ascending order.
  std::vector<ContainerKey> BoundTo(ContainerKey container, const telemetry::Board& board,
                                    Instant now) const;

  // Brings the desired worker count up to date. Call it every few seconds.
  const Sizing& Resize(const Fleet& fleet, const telemetry::Board& board, Instant now);
  const Sizing& sizing() const { return sizing_; }

  // How many passes have proposed a move.
  std::uint64_t rebalances() const { return rebalances_; }

  // The rest is as of the last Observe, from smoothed, measured load.

  // As a share of the worker's own capacity.
  double LoadOf(WorkerId worker) const;
  // Zero for a container that is not known.
  Load LoadOf(ContainerKey container) const;
  // The busiest worker's utilization over that of the fleet as a whole.
  double imbalance() const { return imbalance_; }
  // The load that the largest worker would have if all were equally busy. It is at most the target
  // utilization, so that a crowd in too small a fleet is cut up, and more workers are seen to help.
  double even_share() const { return even_share_; }
  // Those above `even_share` by more than the tolerance, heaviest first.
  const std::vector<HeavyContainer>& heavy_containers() const { return heavy_containers_; }
  const CapacityFlags& at_capacity() const { return at_capacity_; }
  const std::vector<HotSpot>& hot_spots() const { return hot_spots_; }
  // At most `count` of the containers, in no particular order.
  std::vector<ContainerKey> Heaviest(std::size_t count) const;

  // Pieces of /api/state. Each writes one array.
  void WriteSaturated(JsonWriter& json) const;     // assignment.saturated
  void WriteUnsplittable(JsonWriter& json) const;  // cohesion.unsplittable

 private:
  // What has been measured, by the indices of the fleet that it last followed.
  struct Measurements {
    bool Matches(const Fleet& fleet, const Geometry& geometry) const;
    void Follow(const Fleet& fleet, const Geometry& geometry);
    Index IndexOf(ContainerKey container) const;

    Loads loads;
    Traffic traffic;
    std::vector<ContainerKey> containers;
    std::uint64_t geometry_revision = 0;
  };

  struct Admitted {
    std::vector<Decision> decisions;
    // Empty if there are any.
    std::string why_none;
  };

  struct LastMove {
    Instant cool_at;
    std::string reason;
  };

  // `measurements_` if they match the fleet, or else a copy in `spare` that does.
  const Measurements& MeasurementsFor(const Fleet& fleet, std::optional<Measurements>& spare) const;
  std::unique_ptr<Survey> TakeSurvey(const Measurements& measurements, const Fleet& fleet,
                                     const telemetry::Board& board, Instant now,
                                     bool with_base_weight = true) const;
  void NoteSpreadGroups(const Fleet& fleet, const telemetry::Board& board, Instant now);
  void Summarize(const Survey& survey);
  // Adds the moves that the rules call for to the survey's plan, and returns those of the policy's
  // that the pacer admits.
  Admitted Plan(Survey& survey, const Policy& policy, Pacer& pacer, const telemetry::Board& board,
                Instant now, bool asked_by_operator) const;
  Admitted AskPolicy(const Problem& problem, const Policy& policy, Pacer& pacer, Instant now,
                     bool asked_by_operator) const;
  std::string WhyStays(Index container, const Survey& survey, Instant now) const;

  const Geometry& geometry_;
  std::unique_ptr<Policy> policy_;
  float tolerance_;
  float target_utilization_;
  std::size_t max_moves_;
  double max_move_share_;
  Duration cooldown_;
  double capacity_saturation_;

  Sampler sampler_;
  Measurements measurements_;
  absl::flat_hash_map<ContainerKey, LastMove> last_moves_;
  // Those of `last_moves_` that may still be cooling down.
  std::vector<ContainerKey> cooling_;
  // Since when each cohesion group that is on several workers has been.
  absl::flat_hash_map<std::uint32_t, Instant> spread_since_;
  Pacer pacer_;
  std::uint32_t passes_ = 0;
  std::uint64_t rebalances_ = 0;
  std::string why_resting_ = "the planner has yet to make its first pass";

  absl::flat_hash_map<WorkerId, double> worker_loads_;
  double imbalance_ = 1;
  double even_share_ = 0;
  std::vector<HeavyContainer> heavy_containers_;
  std::vector<HotSpot> hot_spots_;
  CapacityFlags at_capacity_;
  Sizer sizer_;
  Sizing sizing_;
};

}  // namespace tessera::planner
