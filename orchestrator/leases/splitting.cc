#include "orchestrator/leases/splitting.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/geometry/display_name.h"
#include "common/geometry/partition.h"
#include "common/log.h"

namespace tessera::orchestrator {
namespace {

using namespace std::chrono_literals;

// Two documents from each worker, of which the second is wholly from after the change.
constexpr Duration kMeasuringTime = 3s;
// Between two rounds, the balancer has a turn.
constexpr Duration kBalancersTurn = 500ms;
// A recovery can still find entities that were on their way into a former part.
constexpr Duration kFormerPartLifetime = 60s;
constexpr std::size_t kMostSplitsInARound = 16;

std::string WhyMerged(const std::string& part, int pieces_left) {
  return absl::StrCat(part, " is no longer to be kept apart, which leaves ",
                      pieces_left == 1 ? "it whole" : absl::StrCat(pieces_left, " pieces"));
}

}  // namespace

void Splitting::AddCommands(const planner::Fleet& fleet, Instant now, Commands& commands) {
  const planner::Situation situation{settings_, geometry_, fleet, board_, balancer_, now};
  const bool balances = settings_.max_moves() > 0 && balancer_.policy_name() != "static";
  AddMerges(situation, balances, commands);
  AddSplits(situation, balances && now >= measured_at_ + kBalancersTurn, commands);
  ForgetEmptiedParts(situation, commands);
}

bool Splitting::IsInFlux(const planner::Fleet& fleet, ContainerKey container) const {
  return std::ranges::any_of(geometry_.PiecesOf(container), [&](ContainerKey piece) {
    const planner::Index index = fleet.IndexOf(piece);
    if (index == planner::kNoIndex) return true;
    const planner::Placement& placement = fleet.placements[index];
    return placement.owner == kNoWorker ||
           (placement.busy && (piece == container || !placement.moving));
  });
}

void Splitting::AddSplits(const planner::Situation& situation, bool may_split, Commands& commands) {
  const absl::flat_hash_set<ContainerKey> was_heavy = std::exchange(heavy_, {});
  if (balancer_.heavy_containers().empty()) return;
  planner::Splitter splitter(situation);
  // One split for each whole, since each counts on all the room for parts.
  absl::flat_hash_set<ContainerKey> wholes;
  for (const planner::HeavyContainer& heavy : balancer_.heavy_containers()) {
    const ContainerKey container = heavy.container;
    if (heavy.load.Peak() < settings_.split_load() || !geometry_.Contains(container)) continue;
    if (IsInFlux(situation.fleet, container)) continue;
    heavy_.insert(container);
    if (wholes.contains(geometry_.WholeOf(container)) || wholes.size() == kMostSplitsInARound)
      continue;
    const auto outcome = splitter.Plan(container);
    if (const auto* obstacle = std::get_if<planner::Obstacle>(&outcome)) {
      balancer_.NoteObstacle(container, obstacle->cause, obstacle->reason);
    } else if (may_split && was_heavy.contains(container)) {
      wholes.insert(geometry_.WholeOf(container));
      AddSplit(situation, std::get<planner::SplitPlan>(outcome), commands);
    }
  }
}

void Splitting::AddSplit(const planner::Situation& situation, const planner::SplitPlan& plan,
                         Commands& commands) {
  store::command::Split split{.container = plan.container};
  for (std::size_t index = 0; index < plan.cuts.size(); ++index) {
    const auto [piece, axis, offset] = plan.cuts[index];
    split.cuts.push_back({piece, static_cast<std::uint32_t>(axis), offset, plan.owners[index]});
  }
  commands.emplace_back(std::move(split));
  log::Info("splitting a container",
            {{"container", geometry_.IdOf(geometry_.WholeOf(plan.container))},
             {"new_parts", plan.cuts.size()}});
  const std::string reason = absl::StrFormat(
      "it takes %.0f%% of a worker, which is more than any move can even out; it "
      "is cut into %d pieces",
      100 * balancer_.LoadOf(plan.container).Peak(), plan.cuts.size() + 1);
  decisions_.Add({.kind = "split", .container = plan.container, .reason = reason, .containers = 1},
                 situation.now);
  merger_.NoteSplit(situation, plan.container);
  balancer_.NoteReshaped(plan.container);
  measured_at_ = situation.now + kMeasuringTime;
  ++counts_.splits;
}

void Splitting::AddMerges(const planner::Situation& situation, bool when_cool, Commands& commands) {
  absl::flat_hash_set<std::uint64_t> gone;
  for (const ContainerKey part : merger_.Review(situation, when_cool)) {
    if (gone.contains(Raw(part))) continue;
    const v1::Cuts& cuts = *geometry_.CutsOf(part);
    const v1::Cuts left = WithoutPart(cuts, part);
    gone.insert(left.former_parts().begin(), left.former_parts().end());
    commands.emplace_back(store::command::Merge{part});
    log::Info("merging parts of a container",
              {{"container", geometry_.IdOf(geometry_.WholeOf(part))},
               {"parts_left", left.cuts_size() + 1}});
    decisions_.Add({.kind = "merge",
                    .container = geometry_.WholeOf(part),
                    .reason = WhyMerged(DisplayNameOf(geometry_, part), left.cuts_size() + 1),
                    .containers = 1},
                   situation.now);
    const v1::Cut& undone = *std::ranges::find(cuts.cuts(), Raw(part), &v1::Cut::part);
    balancer_.NoteReshaped(ContainerKey{undone.piece()});
    // What is merged within a whole that stays split weighs next to nothing.
    if (left.cuts().empty()) measured_at_ = situation.now + kMeasuringTime;
    ++counts_.merges;
  }
}

void Splitting::ForgetEmptiedParts(const planner::Situation& situation, Commands& commands) {
  const auto has_lease = [&](std::uint64_t part) {
    return situation.fleet.IndexOf(ContainerKey{part}) != planner::kNoIndex;
  };
  const absl::flat_hash_map<ContainerKey, Instant> before = std::exchange(emptied_since_, {});
  for (const ContainerKey whole : geometry_.Wholes()) {
    const auto& former = geometry_.CutsOf(whole)->former_parts();
    if (former.empty() || std::ranges::any_of(former, has_lease)) continue;
    const auto known = before.find(whole);
    const Instant since = emptied_since_[whole] =
        known != before.end() ? known->second : situation.now;
    if (situation.now - since > kFormerPartLifetime) {
      commands.emplace_back(store::command::ForgetParts{whole});
    }
  }
}

}  // namespace tessera::orchestrator
