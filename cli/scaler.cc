#include "cli/scaler.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace tessera::cli {
namespace {

using Names = std::vector<std::string>;

bool Contains(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

Names ReadyWorkers(const v1::GetStateResponse& state) {
  Names ready;
  for (const v1::WorkerState& worker : state.workers()) {
    if (worker.state() == "ready") ready.push_back(worker.id());
  }
  return ready;
}

// The lowest, so that a pin to a worker that was retired comes back into force.
Names FreeNames(int count, const v1::GetStateResponse& state, const Names& own) {
  Names names;
  for (int number = 1; std::cmp_less(names.size(), count); ++number) {
    std::string name = LocalWorkerName(number);
    const bool on_record = std::ranges::count(state.workers(), name, &v1::WorkerState::id) > 0;
    if (!on_record && !Contains(own, name)) names.push_back(std::move(name));
  }
  return names;
}

// The newest, and those that have pins last.
Names Dispensable(int count, const v1::GetStateResponse& state, const Names& own) {
  Names names;
  for (const bool with_pins : {false, true}) {
    for (const std::string& name : std::views::reverse(own)) {
      const bool has_pins = std::ranges::count(state.pins(), name, &v1::PinState::worker) > 0;
      if (has_pins == with_pins && std::cmp_less(names.size(), count)) names.push_back(name);
    }
  }
  return names;
}

}  // namespace

absl::StatusOr<WorkerRange> ParseWorkerRange(const std::string& text) {
  const Names ends = absl::StrSplit(text, ':');
  WorkerRange range;
  const bool parsed = ends.size() == 2 && absl::SimpleAtoi(ends[0], &range.least) &&
                      absl::SimpleAtoi(ends[1], &range.most);
  if (parsed && range.least >= 1 && range.least <= range.most && range.most <= kMostLocalWorkers) {
    return range;
  }
  return absl::InvalidArgumentError(absl::StrCat("--autoscale: expected MIN:MAX from 1 to ",
                                                 kMostLocalWorkers, ", such as 2:8, not ", text));
}

std::string LocalWorkerName(int number) { return absl::StrCat("w", number); }

std::optional<int> Scaler::TargetOf(const v1::ScalingState& scaling) const {
  if (!scaling.by_hand() && !autoscale_) return std::nullopt;
  const WorkerRange range = scaling.by_hand() ? WorkerRange() : *autoscale_;
  return std::clamp(static_cast<int>(scaling.desired_workers()), range.least, range.most);
}

Scaler::Orders Scaler::Review(const v1::GetStateResponse& state, const Names& own, Instant now) {
  const Instant surplus_since = std::exchange(surplus_since_, std::nullopt).value_or(now);
  const std::optional<int> target = TargetOf(state.scaling());
  if (!target || (state.phase() != "starting" && state.phase() != "running")) return {};

  const Names ready = ReadyWorkers(state);
  const auto is_own = [&](const std::string& name) { return Contains(own, name); };
  const auto own_ready = std::ranges::count_if(ready, is_own);
  const auto count = static_cast<int>(std::ssize(own) + std::ssize(ready) - own_ready);
  if (count < *target) return {.start = FreeNames(*target - count, state, own)};

  // A mesh that is short of a worker, or cannot save, is no place to drain another.
  const bool well =
      state.phase() == "running" && own_ready == std::ssize(own) && state.store_error().empty();
  if (count == *target || !well) return {};
  surplus_since_ = surplus_since;
  if (!state.scaling().by_hand() && now - surplus_since < kShrinkPatience) return {};
  return {.retire = Dispensable(count - *target, state, own)};
}

}  // namespace tessera::cli
