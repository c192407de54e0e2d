#include "worker/sim/boarding.h"

#include <algorithm>
#include <tuple>

#include "absl/container/btree_map.h"
#include "common/geometry/oriented_box.h"
#include "tessera/v1/world.pb.h"
#include "worker/sim/game_code_scope.h"

namespace tessera::worker {
namespace {

double VolumeOf(const Deck& deck) { return deck.size.x * deck.size.y * deck.size.z; }

bool MayRide(const internal::KindDeclaration& kind, const Deck& deck) {
  return kind.rides && (!kind.deck || VolumeOf(*kind.deck) < VolumeOf(deck));
}

// Berths in order along the x axis of a floor, so that an entity is tried only against a few.
class Quay {
 public:
  Quay(const Floor& floor, std::span<const Berth> berths) {
    for (const Berth& berth : berths) {
      const Vec3 center = floor.frame.ToLocal(berth.frame.ToWorld(berth.deck->center));
      if (!IsFinite(center)) continue;
      moorings_.push_back({&berth, center, Length(berth.deck->size) / 2});
      reach_ = std::max(reach_, moorings_.back().reach);
    }
    std::ranges::sort(moorings_, {}, XOf);
  }

  // Calls `visit(berth)` for at least each that holds the position.
  template <typename Visit>
  void ForEachNear(const Vec3& position, Visit visit) const {
    if (moorings_.empty() || position.x + reach_ < XOf(moorings_.front())) return;
    auto next = std::ranges::lower_bound(moorings_, position.x - reach_, {}, XOf);
    for (; next != moorings_.end() && XOf(*next) <= position.x + reach_; ++next) {
      if (LengthSquared(position - next->center) <= next->reach * next->reach) visit(*next->berth);
    }
  }

 private:
  struct Mooring {
    const Berth* berth;
    Vec3 center;
    double reach;
  };

  static double XOf(const Mooring& mooring) { return mooring.center.x; }

  std::vector<Mooring> moorings_;
  double reach_ = 0;
};

template <typename Part>
bool Holds(const Part& part, const Vec3& position, double margin = 0) {
  return IsWithin(position - part.center, part.size / 2 + Vec3{margin, margin, margin});
}

std::uint32_t FirstRoomAt(const Deck& deck, const Vec3& position) {
  for (std::uint32_t index = 0; index < deck.rooms.size(); ++index) {
    if (Holds(deck.rooms[index], position)) return index + 1;
  }
  return 0;
}

Berth BerthOf(const Floor& floor) {
  return {floor.key().carrier, floor.carriage.deck, floor.frame, floor.contents().container()};
}

}  // namespace

void Boarding::Begin(std::span<const Berth> ghosts) {
  berths_.clear();
  for (const auto& [key, container] : residents_.containers()) {
    for (const Floor* floor : container->decks) {
      if (floor->carriage.depth == 1 && floor->key().room == 0) Announce(BerthOf(*floor));
    }
  }
  for (const Berth& berth : ghosts) Announce(berth);
}

void Boarding::Announce(const Berth& berth) {
  const Vec3 center = berth.frame.ToWorld(berth.deck->center);
  const double reach = Length(berth.deck->size) / 2 + geometry_.spec().handover_hysteresis();
  near_.clear();
  geometry_.FindNear(center, center, reach, near_, ScopeOf(berth.container));
  // Outside every box, an entity is in the nearest container, as the carrier is.
  if (std::ranges::count(near_, berth.container) == 0) near_.push_back(berth.container);
  for (const ContainerKey container : near_) {
    if (residents_.FindContainer(container) != nullptr) berths_[container].push_back(berth);
  }
}

void Boarding::FindSteps(const OpenContainer& container) {
  if (const auto near = berths_.find(container.key); near != berths_.end()) {
    FindBoarders(container.contents.ground(), near->second);
  }
  absl::btree_map<EntityId, std::vector<Berth>> aboard;  // By the carrier that they stand on.
  for (const Floor* floor : container.decks) {
    if (floor->carriage.depth == 1 || floor->key().room != 0) continue;
    aboard[floor->carriage.parent->key().carrier].push_back(BerthOf(*floor));
  }
  for (const Floor* floor : container.decks) {
    FindWalkers(*floor);
    const auto berths = aboard.find(floor->key().carrier);
    if (berths != aboard.end()) FindBoarders(*floor, berths->second);
  }
}

void Boarding::FindBoarders(const Floor& floor, std::span<const Berth> berths) {
  const Quay quay(floor, berths);
  std::vector<Boarder> found;
  for (const auto& table : floor.tables()) {
    if (!table->is_awake() || !table->layout().kind->rides) continue;
    const std::span<const Vec3> positions = table->positions();
    for (std::size_t row = 0; row < positions.size(); ++row) {
      quay.ForEachNear(positions[row], [&](const Berth& berth) {
        if (!MayRide(*table->layout().kind, *berth.deck)) return;
        const Vec3 on_deck = berth.frame.ToLocal(floor.ToWorld(positions[row]));
        if (Holds(*berth.deck, on_deck)) found.push_back({table->ids()[row], berth, on_deck});
      });
    }
  }
  std::ranges::sort(found, {}, [](const Boarder& boarder) {
    return std::tuple(boarder.id, VolumeOf(*boarder.berth.deck), boarder.berth.carrier);
  });
  boarders_.insert(boarders_.end(), found.begin(),
                   std::ranges::unique(found, {}, &Boarder::id).begin());
}

void Boarding::FindWalkers(const Floor& floor) {
  for (const auto& table : floor.tables()) {
    if (!table->is_awake()) continue;
    for (std::uint32_t row = 0; row < table->size(); ++row) {
      if (RoomOf({table.get(), row}) == floor.key().room) continue;
      walkers_.push_back(table->ids()[row]);
    }
  }
}

std::optional<std::uint32_t> Boarding::RoomOf(const Resident& rider) const {
  const Floor& floor = rider.floor();
  const Vec3& position = rider.position();
  const Deck& deck = *floor.carriage.deck;
  // It was spawned there.
  if (!MayRide(*rider.kind(), deck)) return std::nullopt;
  const std::uint32_t room = floor.key().room;
  const double hysteresis = geometry_.spec().handover_hysteresis();
  if (!IsFinite(position) || (room > 0 && Holds(deck.rooms[room - 1], position, hysteresis))) {
    return room;
  }
  if (!Holds(deck, position, hysteresis)) return std::nullopt;
  return FirstRoomAt(deck, position);
}

void Boarding::TakeSteps(const SimulationHost& host, Surroundings& surroundings) {
  for (const EntityId id : std::exchange(walkers_, {})) {
    const std::optional<Resident> walker = residents_.FindLiving(id);
    if (!walker) continue;
    const GameCodeScope scope(host, walker->container());
    Walk(id);
  }
  for (const Boarder& boarder : std::exchange(boarders_, {})) {
    const std::optional<Resident> resident = residents_.FindLiving(boarder.id);
    if (!resident) continue;
    const GameCodeScope scope(host, resident->container());
    Board(boarder, surroundings);
  }
}

// Outwards, one frame at a time, until it is inside something.
void Boarding::Walk(EntityId id) {
  for (auto walker = residents_.Find(id); walker; walker = residents_.Find(id)) {
    Floor& floor = walker->floor();
    if (floor.is_ground()) return crossings_.Consider(id);
    if (const std::optional<std::uint32_t> room = RoomOf(*walker)) {
      Floor& target = floor.contents().FloorAt({floor.key().carrier, *room}, floor.frame);
      return residents_.Put(*walker, target, walker->position());
    }
    Floor& parent = *floor.carriage.parent;
    residents_.Put(*walker, parent, parent.frame.ToLocal(walker->WorldPosition()));
  }
}

void Boarding::Board(const Boarder& boarder, Surroundings& surroundings) {
  const Berth& berth = boarder.berth;
  const std::optional<Resident> carrier = residents_.FindLiving(berth.carrier);
  const ContainerKey container = carrier ? carrier->container() : berth.container;
  const bool is_here = residents_.FindContainer(container) != nullptr;
  if (is_here ? !carrier : surroundings.TakerOf(container) == kNoWorker) return;
  const FloorKey key{berth.carrier, FirstRoomAt(*berth.deck, boarder.position)};
  Floor& deck = residents_.ContentsFor(container).FloorAt(key, berth.frame);
  if (const auto resident = residents_.Find(boarder.id)) {
    residents_.Put(*resident, deck, boarder.position);
  }
}

}  // namespace tessera::worker
