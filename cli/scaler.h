// Decides which workers `tessera up` starts and retires to reach the desired count.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/time.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::cli {

inline constexpr int kMostLocalWorkers = 256;

struct WorkerRange {
  int least = 1;
  int most = kMostLocalWorkers;
};

// From MIN:MAX.
absl::StatusOr<WorkerRange> ParseWorkerRange(const std::string& text);

// "w1", "w2" and so on.
std::string LocalWorkerName(int number);

// It follows a count that was set by hand, and with a range also the planner's. Workers that
// somebody else started count towards it, and are never retired.
class Scaler {
 public:
  // A new orchestrator's count can be low until every worker is back, so it has to last this long.
  static constexpr Duration kShrinkPatience = std::chrono::seconds(3);

  // Workers' names.
  struct Orders {
    std::vector<std::string> start;
    std::vector<std::string> retire;
  };

  explicit Scaler(std::optional<WorkerRange> autoscale) : autoscale_(autoscale) {}

  // `own` are those that the supervisor keeps running, oldest first.
  Orders Review(const v1::GetStateResponse& state, const std::vector<std::string>& own,
                Instant now);

 private:
  std::optional<int> TargetOf(const v1::ScalingState& scaling) const;

  const std::optional<WorkerRange> autoscale_;
  std::optional<Instant> surplus_since_;
};

}  // namespace tessera::cli
