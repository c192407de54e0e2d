// Gathers a live mesh's trace for one reader.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "orchestrator/planner/trace.h"

namespace tessera::orchestrator {

class Recording {
 public:
  // A reader that falls further behind than this gets no more steps, since a trace has no gaps.
  static constexpr std::size_t kMaxWaitingSteps = 60;

  Recording(const planner::Fleet& fleet, const Geometry& geometry) : recorder_(fleet, geometry) {}

  // It never changes, so any thread may read it.
  const planner::TraceHeader& header() const { return recorder_.header(); }

  // Leaves out a step with no load at all, as before the first reports: it could not be scored.
  void Add(const planner::Fleet& fleet, const planner::Sample& sample) {
    overflowed_ |= steps_.size() == kMaxWaitingSteps;
    if (overflowed_) return;
    const planner::TraceStep& step = recorder_.Record(fleet, sample);
    if (std::ranges::any_of(step.load, [](float load) { return load > 0; })) steps_.push_back(step);
  }

  std::vector<planner::TraceStep> TakeSteps() { return std::exchange(steps_, {}); }
  bool overflowed() const { return overflowed_; }

 private:
  planner::TraceRecorder recorder_;
  std::vector<planner::TraceStep> steps_;
  bool overflowed_ = false;
};

}  // namespace tessera::orchestrator
