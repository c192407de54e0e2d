#include "worker/ghosts/lookouts.h"

#include <algorithm>
#include <optional>

#include "tessera/v1/world.pb.h"

namespace tessera::worker {
namespace {

void Widen(const Bounds& more, Bounds& bounds) {
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    bounds.low.*axis = std::min(bounds.low.*axis, more.low.*axis);
    bounds.high.*axis = std::max(bounds.high.*axis, more.high.*axis);
  }
}

}  // namespace

void Lookouts::Add(ContainerKey container, const Border* border, const Vec3& center,
                   const Deck& deck) {
  if (!IsFinite(center)) return;
  const v1::GeometrySpec& spec = frontier_.world.geometry.spec();
  const double band = spec.ghost_band_margin();
  Audience audience;
  if (border == nullptr ||
      !frontier_.borders.FindAudience(*border, center, band, Borders::Sides::kAll, audience)) {
    audience = frontier_.borders.Search(container, center, band);
  }
  Include(frontier_.borders.WorkersOf(container), audience);
  lookouts_.push_back({ScopeOf(container), center, LookoutRadiusOf(deck, spec), audience});
}

void Lookouts::AddDecks(const Contents& contents, const Border* border) {
  for (const auto& [key, floor] : contents.carried()) {
    if (floor.carriage.deck == nullptr || floor.carriage.depth != 1 || key.room != 0) continue;
    Add(contents.container(), border, floor.frame.position, *floor.carriage.deck);
  }
}

void Lookouts::AddDecks(std::span<const GhostColumns> ghosts) {
  for (const GhostColumns& alike : ghosts) {
    const std::optional<Deck>& deck = frontier_.world.game.kinds[alike.kind].deck;
    if (!deck || alike.riding) continue;
    for (const Vec3& position : alike.positions) Add(alike.container, nullptr, position, *deck);
  }
}

void Lookouts::Index() {
  index_.Clear();
  widest_radius_ = 0;
  for (std::size_t place = 0; place < lookouts_.size(); ++place) {
    const EntityId id{place};
    index_.Add(GhostColumns{{}, {&id, 1}, {&lookouts_[place].center, 1}, {}});
    widest_radius_ = std::max(widest_radius_, lookouts_[place].radius);
  }
}

bool Lookouts::Sees(const Lookout& lookout, const Vec3& position, std::size_t kind) const {
  const double radius = lookout.radius + frontier_.world.game.kinds[kind].extent;
  return LengthSquared(position - lookout.center) <= radius * radius;
}

void Lookouts::IncludeOnlookers(ScopeKey scope, const Vec3& position, std::size_t kind,
                                Audience& audience) {
  if (empty() || !IsFinite(position)) return;
  const double radius = widest_radius_ + frontier_.world.game.kinds[kind].extent;
  internal::CandidateCells cells;
  const std::size_t count = index_.FindCandidates(position, radius, cells);
  for (const internal::CandidateCell& cell : std::span(cells).first(count)) {
    for (const internal::Candidate& candidate : cell) {
      const Lookout& lookout = lookouts_[Raw(candidate.id)];
      if (lookout.scope == scope && Sees(lookout, position, kind))
        Include(lookout.audience, audience);
    }
  }
}

// Each container is scanned once, however many lookouts are near it.
void Lookouts::Offer() {
  absl::btree_map<ContainerKey, Bounds> in_view;
  std::vector<ContainerKey> near;
  for (const Lookout& lookout : lookouts_) {
    if (std::ranges::count(lookout.audience, frontier_.self) == std::ssize(lookout.audience))
      continue;
    OfferStill(lookout);
    near.clear();
    frontier_.world.geometry.FindNear(lookout.center, lookout.center,
                                      lookout.radius + frontier_.widest_range, near, lookout.scope);
    const Bounds view = Bounds{lookout.center, lookout.center}.GrownBy(lookout.radius);
    for (const ContainerKey key : near) Widen(view, in_view.try_emplace(key, view).first->second);
  }
  for (const auto& [key, bounds] : in_view) {
    const OpenContainer* container = frontier_.world.residents.FindContainer(key);
    if (container == nullptr || frontier_.heirs.contains(key)) continue;
    container->contents.ForEachTable([&, &bounds = bounds](const Table& table) {
      if (!IsMirroredEachTick(table)) return;
      OfferMoving(table, SearchBounds(bounds.GrownBy(table.layout().kind->extent)));
    });
  }
}

void Lookouts::OfferMoving(const Table& table, const Bounds& bounds) {
  const ScopeKey scope = ScopeOf(table.floor().contents().container());
  for (std::uint32_t row = 0; row < table.size(); ++row) {
    const Vec3 position = table.floor().ToWorld(table.positions()[row]);
    if (!Holds(bounds, position)) continue;
    Audience audience;
    IncludeOnlookers(scope, position, table.key().slot, audience);
    frontier_.Offer(table, row, audience);
  }
}

// What lies still goes as if it moved, since the lookout does.
void Lookouts::OfferStill(const Lookout& lookout) {
  World& world = frontier_.world;
  for (std::size_t kind = 0; kind < world.game.kinds.size(); ++kind) {
    const double radius = lookout.radius + world.game.kinds[kind].extent;
    for (const EntityId id :
         world.sight.FindStillNear(lookout.scope, kind, lookout.center, radius)) {
      const std::optional<Resident> sleeper = world.residents.Find(id);
      if (sleeper) frontier_.Offer(*sleeper->table, sleeper->row, lookout.audience);
    }
  }
}

}  // namespace tessera::worker
