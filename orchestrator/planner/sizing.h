// Works out how many workers the load calls for.
#pragma once

#include <cstddef>
#include <optional>

#include "common/time.h"
#include "orchestrator/planner/hot_spots.h"
#include "orchestrator/planner/survey.h"

namespace tessera::planner {

inline constexpr Duration kGrowAfter = std::chrono::seconds(5);
inline constexpr std::size_t kMostDesiredWorkers = 10'000;

struct Sizing {
  // At least 1. It is the most that the fleet has had until the load has called for another.
  std::size_t desired_workers = 1;
  // The worst overload that more workers would not relieve, if there is one.
  std::optional<HotSpot> blocker;
};

// A dry run packs the units onto as few workers as stay under the target utilization: first the
// present ones, largest first, and then new ones of capacity 1. The desired count rises to that
// after kGrowAfter. It falls after `shrink_after`, and only as far as leaves a margin below the
// target.
class Sizer {
 public:
  explicit Sizer(Duration shrink_after) : shrink_after_(shrink_after) {}

  // The survey's units have been formed. Does nothing while no load is measured, unless that is
  // because the world is deserted.
  std::size_t Update(const Survey& survey, bool deserted, Instant now);

 private:
  struct Call {
    Instant since;
    // The smallest change that has been called for all that time.
    std::size_t workers = 0;
  };

  Duration shrink_after_;
  // An autoscaler must not take a crash for a call to shrink.
  std::size_t largest_fleet_ = 1;
  std::optional<std::size_t> desired_;
  std::optional<Call> growth_;
  std::optional<Call> shrinkage_;
};

}  // namespace tessera::planner
