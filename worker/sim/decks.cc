#include "worker/sim/decks.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "worker/sim/game_code_scope.h"

namespace tessera::worker {
namespace {

Quaternion Normalised(const Quaternion& rotation) {
  const auto [x, y, z, w] = rotation;
  const double length = std::sqrt(x * x + y * y + z * z + w * w);
  if (!std::isfinite(length) || length == 0) return {};
  return {x / length, y / length, z / length, w / length};
}

ContainerInfo InfoOf(const Deck& deck, const FloorKey& key, const Scope& scope) {
  const Deck::Room part =
      key.room == 0 ? Deck::Room{deck.name, deck.center, deck.size} : deck.rooms[key.room - 1];
  return {.id = absl::StrCat(part.name, "#", Raw(key.carrier)),
          .box = {part.center, part.size},
          .name = part.name,
          .scope = scope};
}

void SurveyCarrier(const Table& table, std::size_t row, double dt, std::vector<Floor*>& decks) {
  Floor& parent = table.floor();
  const Deck& deck = *table.layout().kind->deck;
  const Pose mount = MountOf(*table.layout().kind, table.positions()[row], table.StateAt(row));
  const Pose frame{parent.ToWorld(mount.position), parent.frame.rotation * mount.rotation};
  for (std::uint32_t room = 0; room <= deck.rooms.size(); ++room) {
    Floor& floor = parent.contents().FloorAt({table.ids()[row], room}, frame);
    if (floor.info.id.empty()) floor.info = InfoOf(deck, floor.key(), parent.info.scope);
    floor.carriage.deck = &deck;
    floor.carriage.parent = &parent;
    floor.carriage.depth = parent.carriage.depth + 1;
    // Riders must still be somewhere if the game loses their carrier's position.
    if (IsFinite(frame.position)) {
      if (dt > 0) floor.carriage.velocity = (frame.position - floor.frame.position) / dt;
      floor.frame = frame;
    }
    decks.push_back(&floor);
  }
}

void SurveyFloor(const Floor& floor, double dt, std::vector<Floor*>& decks) {
  for (const auto& table : floor.tables()) {
    const internal::KindDeclaration* kind = table->layout().kind;
    if (kind == nullptr || !kind->deck || table->presence() == v1::PRESENCE_ENDED) continue;
    for (std::size_t row = 0; row < table->size(); ++row) SurveyCarrier(*table, row, dt, decks);
  }
}

void PutDown(Residents& residents, Floor& floor) {
  for (const auto& table : floor.tables()) {
    while (!table->empty()) {
      const Resident rider{table.get(), static_cast<std::uint32_t>(table->size() - 1)};
      residents.Put(rider, floor.contents().ground(), rider.WorldPosition());
    }
  }
}

// Such riders wait, as they are, for a build that can read their carrier.
bool IsCarriedByDormant(const Residents& residents, const Floor& floor) {
  const Floor* next = &floor;
  for (std::size_t depth = 0; depth < floor.contents().carried().size(); ++depth) {
    const std::optional<Resident> carrier = residents.Find(next->key().carrier);
    if (!carrier || carrier->presence() == v1::PRESENCE_ENDED) return false;
    if (carrier->kind() == nullptr) return true;
    next = &carrier->floor();
  }
  return false;
}

// Empties the floors that the survey did not reach. Returns whether there were any riders on them.
bool RescueRiders(Residents& residents, Contents& contents) {
  Floor* waiting = nullptr;
  bool rescued = false;
  for (auto& [key, floor] : contents.carried()) {
    if (floor.carriage.deck != nullptr || floor.empty() || IsCarriedByDormant(residents, floor))
      continue;
    const std::optional<Resident> carrier = residents.FindLiving(key.carrier);
    if (!carrier || !carrier->kind()->deck || key.room > carrier->kind()->deck->rooms.size()) {
      PutDown(residents, floor);
    } else if (carrier->container() != contents.container()) {
      residents.MoveAll(floor, carrier->floor().contents().FloorAt(key, floor.frame));
    } else {
      // Its carrier is itself on such a floor, and may be rescued first.
      waiting = &floor;
      continue;
    }
    rescued = true;
  }
  // Copies from different moments, after a crash, can leave two carriers riding on each other.
  if (!rescued && waiting != nullptr) PutDown(residents, *waiting);
  return rescued || waiting != nullptr;
}

}  // namespace

Pose MountOf(const internal::KindDeclaration& kind, const Vec3& position, const void* state) {
  Pose mount{.position = position};
  if (kind.rotation) {
    mount.rotation = Normalised(kind.rotation(state));
  } else if (kind.yaw_degrees) {
    mount.rotation = Normalised(Quaternion::FromYawDegrees(kind.yaw_degrees(state)));
  }
  return mount;
}

std::vector<Floor*> SurveyDecks(Contents& contents, double dt) {
  for (auto& [key, floor] : contents.carried()) floor.carriage.deck = nullptr;
  std::vector<Floor*> decks;
  SurveyFloor(contents.ground(), dt, decks);
  for (std::size_t next = 0; next < decks.size(); ++next) SurveyFloor(*decks[next], dt, decks);
  std::erase_if(contents.carried(), [](const auto& entry) {
    return entry.second.carriage.deck == nullptr && entry.second.empty();
  });
  return decks;
}

void SettleDecks(Residents& residents, const SimulationHost& host, double dt) {
  for (bool settled = false; !settled; dt = 0) {
    settled = true;
    for (const auto& [key, container] : residents.containers()) {
      if (!std::exchange(container->is_rearranged, false) && dt == 0) continue;
      const GameCodeScope scope(host, key);
      container->decks = SurveyDecks(container->contents, dt);
      if (container->decks.size() == container->contents.carried().size()) continue;
      if (RescueRiders(residents, container->contents)) settled = false;
    }
  }
}

}  // namespace tessera::worker
