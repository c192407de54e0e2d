#include "examples/caravans/festival.h"

#include <cmath>
#include <cstddef>

#include "examples/caravans/roads.h"

namespace caravans {
namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Vec3;

// In metres. Spots lie this far each way from the middle. A guest turns back when it finds that it
// has strayed from its own, which it checks once a second: in time to stay in the fairground.
constexpr double kSpotsWithin = 216;
constexpr double kStrayed = 16;
constexpr double kFairgroundWithin = 256;
// Each traveller is looked at once in this time, so that they do not all arrive in one tick.
constexpr double kSecondsPerRound = 0.4;

bool IsInvited(tessera::EntityId id) { return Raw(id) % 2 == 0; }

Vec3 SpotOf(tessera::EntityId guest) {
  tessera::Random random(Raw(guest));
  return kFairground + Vec3{random.Uniform(-1, 1), 0, random.Uniform(-1, 1)} * kSpotsWithin;
}

bool IsInFairground(const Vec3& position) {
  const Vec3 offset = position - kFairground;
  return std::abs(offset.x) < kFairgroundWithin && std::abs(offset.z) < kFairgroundWithin;
}

}  // namespace

Festival::Festival(tessera::Game& game, const Atlas& atlas, tessera::Kind<Traveller> travellers)
    : atlas_(atlas),
      travellers_(travellers),
      start_seconds_(game.AddSetting<double>("festival_start_seconds", 0, {.min = 0})),
      seconds_(game.AddSetting<double>("festival_seconds", 0, {.min = 0})) {}

bool Festival::IsOn(const Container& container) const {
  const double now = static_cast<double>(Raw(container.tick())) * container.dt();
  return now >= *start_seconds_ && now < *start_seconds_ + *seconds_;
}

void Festival::Tick(Container& ground) const {
  if (!IsOn(ground)) return;
  const tessera::EntityRange<Traveller> travellers = ground.Entities(travellers_);
  const auto stride = static_cast<std::size_t>(std::ceil(kSecondsPerRound / ground.dt()));
  for (std::size_t row = Raw(ground.tick()) % stride; row < travellers.size(); row += stride) {
    const auto [id, position, traveller] = travellers[row];
    if (!IsInvited(id) || !IsFree(traveller)) continue;
    traveller.at_festival = ground.Teleport(id, {.position = SpotOf(id)});
    traveller.seconds_on_course = static_cast<float>(ground.RandomFor(id).Uniform());
  }
}

void Festival::Revel(Container& ground, Entity<Traveller> guest) const {
  if (!IsOn(ground)) return SendHome(ground, guest);
  const Vec3 way = SpotOf(guest.id) - guest.position;
  if (Length(way) > kStrayed) Face(way, guest.state);
  guest.state.seconds_on_course = 1;
}

// It stays a guest until it is back on a road, since only there can it set its course.
void Festival::SendHome(Container& ground, Entity<Traveller> guest) const {
  if (!IsInFairground(guest.position)) {
    ground.CancelTeleport(guest.id);
    guest.state.at_festival = false;
  } else if (!ground.IsTeleporting(guest.id)) {
    tessera::Random random = ground.RandomFor(guest.id);
    const Wayfarer wayfarer = DrawWayfarer(atlas_, random);
    guest.state.destination = wayfarer.traveller.destination;
    ground.Teleport(guest.id, {.position = wayfarer.position});
  }
}

}  // namespace caravans
