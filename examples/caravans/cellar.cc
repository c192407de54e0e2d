#include "examples/caravans/cellar.h"

#include <cmath>

namespace caravans {
namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Vec3;

constexpr const char* kScope = "cellar";
// The hatch is open for so long, and then shut for as long.
constexpr float kSecondsPerSwing = 10;
constexpr float kSecondsPerVisit = 8;
// Guests come from within this distance of the hatch.
constexpr double kCatchment = 60;

Vec3 SeatOf(tessera::EntityId guest) {
  tessera::Random random(Raw(guest));
  return {random.Uniform(-15, 15), 0, random.Uniform(-15, 15)};
}

bool IsOpen(const Hatch& hatch) { return hatch.swings % 2 == 1; }

void Swing(Container& ground, Entity<Hatch> hatch) {
  hatch.state.seconds_left = kSecondsPerSwing;
  ++hatch.state.swings;
  if (!IsOpen(hatch.state)) return ground.ClosePortal(hatch.id);
  const tessera::Scope cellar{kScope, hatch.state.swings / 2 % kCellars};
  // In a world file without the scope, this is refused, and nobody ever gets in.
  ground.OpenPortal(hatch.id, {.name = "cellar-hatch", .to = {{0, 0, 0}, cellar}});
}

}  // namespace

// A barrel that kept its cellar loaded would keep it so for ever.
Cellar::Cellar(tessera::Game& game, const Atlas& atlas, tessera::Kind<Traveller> travellers)
    : town_(atlas.PositionOf(atlas.Find("ORD"))),
      travellers_(travellers),
      hatches_(game.AddKind<Hatch>("hatch", {.findable = false})),
      barrels_(game.AddKind<Barrel>("barrel", {.findable = false, .keeps_loaded = false})) {
  game.Replicate(hatches_);
  game.Replicate(barrels_);
}

bool Cellar::Is(const Container& container) { return container.scope().name == kScope; }

void Cellar::Fill(Container& cellar) const { cellar.Spawn(barrels_, cellar.box().center); }

void Cellar::TickHatches(Container& ground) const {
  for (const Entity<Hatch> hatch : ground.Entities(hatches_)) {
    const float before = hatch.state.seconds_left;
    hatch.state.seconds_left -= static_cast<float>(ground.dt());
    const bool is_new_second = std::floor(before) != std::floor(hatch.state.seconds_left);
    if (hatch.state.seconds_left <= 0) {
      Swing(ground, hatch);
    } else if (is_new_second && ground.PortalOf(hatch.id).state == tessera::PortalState::kOpen) {
      AdmitGuest(ground, hatch);
    }
  }
}

void Cellar::AdmitGuest(Container& ground, Entity<Hatch> hatch) const {
  for (const auto [id, position, traveller] : ground.Entities(travellers_)) {
    if (!IsFree(traveller) || Length(position - hatch.position) > kCatchment) continue;
    if (ground.PassThrough(id, hatch.id)) traveller.seconds_on_course = kSecondsPerVisit;
    return;
  }
}

// A portal leads one way, so guests leave by teleport.
void Cellar::TickInside(Container& cellar) const {
  for (const auto [id, position, guest] : cellar.Entities(travellers_)) {
    position = SeatOf(id);
    guest.seconds_on_course -= static_cast<float>(cellar.dt());
    if (guest.seconds_on_course > 0 || cellar.IsTeleporting(id)) continue;
    for (Barrel& barrel : cellar.Entities(barrels_).states()) ++barrel.mugs_drawn;
    cellar.Teleport(id, {.position = town_ + position});
  }
}

}  // namespace caravans
