#include "orchestrator/planner/splitter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/geometry/partition.h"

namespace tessera::planner {
namespace {

using Bond = telemetry::CrowdPoint::Bond;

// Pieces this small let the planner even the workers out.
constexpr double kPiecesInAShare = 4;
// Fewer entities than this are not what makes a container heavy.
constexpr std::size_t kFewestPoints = 16;
// Cuts that leave more than this of the crowd in one piece are not worth their seams.
constexpr double kLargestUsefulShare = 0.9;

Obstacle NoBoundary(std::string reason) { return {"no-boundary", std::move(reason)}; }

// Most of a thinner part would be mirrored to its neighbours, or be passing through.
double LeastThickness(const v1::GeometrySpec& spec) {
  return std::max({2 * spec.ghost_band_margin(), 4 * spec.handover_hysteresis(), 1.0});
}

Obstacle WhyInseparable(std::span<const telemetry::CrowdPoint> points) {
  const auto most_have = [&](Bond bond) {
    return 2 * std::ranges::count(points, bond, &telemetry::CrowdPoint::bond) > std::ssize(points);
  };
  if (most_have(Bond::kGroup)) return {"cohesion-group", "its crowd is one group"};
  if (most_have(Bond::kCarrier)) return NoBoundary("its crowd is one carrier's riders");
  return NoBoundary("its crowd is all at one spot");
}

}  // namespace

bool Situation::IsHeld(ContainerKey container) const {
  return !board.HoldsOn(geometry.IdOf(geometry.WholeOf(container)), now).empty();
}

double Situation::Bearable() const {
  return std::max(balancer.even_share(), settings.split_load());
}

std::optional<Obstacle> FindBan(const Situation& situation, ContainerKey container) {
  if (!situation.settings.split()) return NoBoundary("planner.split is off");
  for (const FleetWorker& worker : situation.fleet.workers) {
    const auto posting = situation.board.PostingOf(worker.name, situation.now);
    if (posting && !posting->document->splittable) {
      return NoBoundary("the game does not allow splitting");
    }
  }
  if (TypeOf(container) == ContainerType::kInstance) {
    return NoBoundary("it is in an instance of a scope, which is never split");
  }
  if (IsBoxless(container)) {
    return NoBoundary("its entities have no position to cut by");
  }
  const Index whole = situation.fleet.IndexOf(situation.geometry.WholeOf(container));
  if (whole == kNoIndex) return NoBoundary("nothing wants it");
  const Placement& placement = situation.fleet.placements[whole];
  if (placement.dedicated) return Obstacle{"dedicated", "it is dedicated to one worker"};
  if (placement.pinned_to != kNoWorker) return Obstacle{"pinned", "it is pinned to one worker"};
  return std::nullopt;
}

Splitter::Splitter(const Situation& situation) : situation_(situation) {
  for (const FleetWorker& worker : situation.fleet.workers) {
    if (!worker.accepting) continue;
    takers_[worker.id] = {situation.balancer.LoadOf(worker.id) * worker.capacity, worker.capacity};
  }
  for (const Placement& placement : situation.fleet.placements) {
    if (placement.dedicated) takers_.erase(placement.owner);
  }
}

std::variant<SplitPlan, Obstacle> Splitter::Plan(ContainerKey container) {
  if (std::optional<Obstacle> ban = FindBan(situation_, container)) return *std::move(ban);
  if (situation_.IsHeld(container)) return Obstacle{"held", "it is not split while it is held"};
  const Placement& placement = situation_.fleet.placements[situation_.fleet.IndexOf(container)];
  if (!takers_.contains(placement.owner)) return NoBoundary("its worker is taking no containers");
  std::variant<Cutting, Obstacle> outcome = Cut(placement);
  if (Obstacle* obstacle = std::get_if<Obstacle>(&outcome)) return std::move(*obstacle);
  const Cutting& cutting = std::get<Cutting>(outcome);
  return SplitPlan{container, cutting.cuts, ShareOut(cutting, placement)};
}

const telemetry::CrowdRow* Splitter::CrowdOf(const Placement& placement) const {
  const FleetWorker& owner = situation_.fleet.workers[situation_.fleet.SlotOf(placement.owner)];
  const auto posting = situation_.board.PostingOf(owner.name, situation_.now);
  if (!posting) return nullptr;
  const std::vector<telemetry::CrowdRow>& crowds = posting->document->crowds;
  const auto found = std::ranges::find(crowds, situation_.geometry.IdOf(placement.container),
                                       &telemetry::CrowdRow::container);
  return found != crowds.end() ? &*found : nullptr;
}

std::variant<Cutting, Obstacle> Splitter::Cut(const Placement& placement) const {
  const Geometry& geometry = situation_.geometry;
  const ContainerKey container = placement.container;
  const std::size_t most = std::min<std::size_t>(situation_.settings.max_parts(), kMaxPieces);
  const std::size_t others = geometry.PiecesOf(container).size() - 1;
  if (others + 2 > most) return NoBoundary("it has as many parts as planner.max_parts allows");
  if (geometry.CutsOf(container) == nullptr && geometry.Wholes().size() == kMaxPartitions) {
    return NoBoundary(absl::StrCat(kMaxPartitions, " containers are split already"));
  }
  const telemetry::CrowdRow* crowd = CrowdOf(placement);
  if (crowd == nullptr) return NoBoundary("its worker has yet to say where its cost lies");
  if (crowd->points.size() < kFewestPoints) return NoBoundary("its cost is not in its entities");

  const OrientedBox whole(geometry.WholeBoxOf(container));
  std::vector<Vec3> points;
  points.reserve(crowd->points.size());
  for (const auto& [x, y, z, bond] : crowd->points) points.push_back(whole.ToLocal({x, y, z}));
  const double load = situation_.balancer.LoadOf(container).Peak();
  const double wanted = std::ceil(kPiecesInAShare * load / situation_.balancer.even_share());
  const auto pieces =
      static_cast<std::size_t>(std::clamp(wanted, 2.0, static_cast<double>(most - others)));
  Cutting cutting =
      CutCrowd(std::move(points), whole.LocalBoundsOf(OrientedBox(geometry.BoxOf(container))),
               pieces, LeastThickness(geometry.spec()));
  if (std::ranges::max(cutting.pieces, {}, &Cutting::Piece::share).share > kLargestUsefulShare) {
    return WhyInseparable(crowd->points);
  }
  return cutting;
}

// Each worker in turn, the owner first, takes a run of neighbouring pieces that fills it to the
// mean.
std::vector<WorkerId> Splitter::ShareOut(const Cutting& cutting, const Placement& placement) {
  Taker all{.capacity = 0};
  for (const auto& [worker, taker] : takers_) {
    all.load += taker.load;
    all.capacity += taker.capacity;
  }
  const auto room_of = [&](const Taker& taker) {
    return all.load / all.capacity * taker.capacity - taker.load;
  };
  const double load = situation_.balancer.LoadOf(placement.container).Peak();
  auto taker = takers_.find(placement.owner);
  taker->second.load -= load;
  std::vector<WorkerId> owners(cutting.cuts.size());
  for (const auto [number, share] : cutting.pieces) {
    if (number != 0 && room_of(taker->second) < share * load / 2) {
      taker = std::ranges::max_element(takers_, {},
                                       [&](const auto& entry) { return room_of(entry.second); });
    }
    taker->second.load += share * load;
    if (number != 0) owners[number - 1] = taker->first;
  }
  return owners;
}

}  // namespace tessera::planner
