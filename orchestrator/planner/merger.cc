#include "orchestrator/planner/merger.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace tessera::planner {
namespace {

using namespace std::chrono_literals;

// Of what is bearable: all of a whole's pieces together, and some of them, which a split made to
// take a quarter each.
constexpr double kCoolWhole = 0.75;
constexpr double kCoolPieces = 0.15;

constexpr Duration kPatience = 10s;
// Where cost grows faster than a crowd does, the parts cost less than the whole would. So while
// most of the crowd is still there, low load is weak evidence.
constexpr Duration kPatienceWithACrowd = 10min;
constexpr double kMostOfACrowd = 0.75;

std::uint64_t CountAwake(const Situation& situation, ContainerKey whole) {
  std::uint64_t awake = 0;
  for (const ContainerKey piece : situation.geometry.PiecesOf(whole)) {
    const Index index = situation.fleet.IndexOf(piece);
    const Slot slot = index == kNoIndex
                          ? kNoSlot
                          : situation.fleet.SlotOf(situation.fleet.placements[index].owner);
    if (slot == kNoSlot) continue;
    const auto posting =
        situation.board.PostingOf(situation.fleet.workers[slot].name, situation.now);
    if (!posting) continue;
    const auto& rows = posting->document->containers;
    const auto row =
        std::ranges::find(rows, situation.geometry.IdOf(piece), &telemetry::ContainerRow::id);
    if (row != rows.end()) awake += row->entities() - row->other;
  }
  return awake;
}

}  // namespace

void Merger::NoteSplit(const Situation& situation, ContainerKey container) {
  const ContainerKey whole = situation.geometry.WholeOf(container);
  crowds_[whole] = CountAwake(situation, whole);
}

std::vector<ContainerKey> Merger::Review(const Situation& situation, bool when_cool) {
  const Geometry& geometry = situation.geometry;
  absl::erase_if(crowds_, [&](const auto& crowd) { return !geometry.IsSplit(crowd.first); });
  absl::flat_hash_map<ContainerKey, Instant> cool_since;
  std::vector<ContainerKey> merges;
  for (const ContainerKey whole : geometry.Wholes()) {
    if (!geometry.IsSplit(whole)) continue;
    const v1::Cuts& cuts = *geometry.CutsOf(whole);
    if (FindBan(situation, whole)) {
      merges.push_back(ContainerKey{cuts.cuts(0).part()});
    } else if (when_cool && !situation.IsHeld(whole)) {
      ReviewWhole(situation, cuts, cool_since, merges);
    }
  }
  cool_since_ = std::move(cool_since);
  return merges;
}

// Going backwards through the cuts gathers each subtree's load in the piece that it was cut from.
void Merger::ReviewWhole(const Situation& situation, const v1::Cuts& cuts,
                         absl::flat_hash_map<ContainerKey, Instant>& cool_since,
                         std::vector<ContainerKey>& merges) const {
  const ContainerKey whole{cuts.whole()};
  absl::flat_hash_map<std::uint64_t, Load> loads;
  for (const ContainerKey piece : situation.geometry.PiecesOf(whole)) {
    const Index index = situation.fleet.IndexOf(piece);
    if (index == kNoIndex) return;
    const Placement& placement = situation.fleet.placements[index];
    if (placement.owner == kNoWorker || (placement.busy && !placement.moving)) return;
    loads[Raw(piece)] = situation.balancer.LoadOf(piece);
  }
  std::vector<ContainerKey> due;
  for (const v1::Cut& cut : std::views::reverse(cuts.cuts())) {
    const Load load = loads.at(cut.piece()) += loads.at(cut.part());
    const bool is_first = &cut == &cuts.cuts(0);
    if (load.Peak() >= (is_first ? kCoolWhole : kCoolPieces) * situation.Bearable()) continue;
    const ContainerKey part{cut.part()};
    const auto known = cool_since_.find(part);
    const Instant since = cool_since[part] =
        known != cool_since_.end() ? known->second : situation.now;
    const Duration cool_for = situation.now - since;
    if (cool_for >= kPatience && (!is_first || cool_for >= PatienceWith(situation, whole))) {
      due.push_back(part);
    }
  }
  // The earliest cut first, since undoing it undoes those below it.
  merges.insert(merges.end(), due.rbegin(), due.rend());
}

Duration Merger::PatienceWith(const Situation& situation, ContainerKey whole) const {
  const auto crowd = crowds_.find(whole);
  const bool is_there =
      crowd != crowds_.end() && static_cast<double>(CountAwake(situation, whole)) >
                                    kMostOfACrowd * static_cast<double>(crowd->second);
  return is_there ? kPatienceWithACrowd : kPatience;
}

}  // namespace tessera::planner
