// The open containers of a worker and the entities in them, and how an entity changes its place.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/btree_map.h"
#include "worker/sim/open_container.h"

namespace tessera::worker {

// One entity. It is good until a row of its table comes or goes.
struct Resident {
  Table* table;
  std::uint32_t row;

  EntityId id() const { return table->ids()[row]; }
  // Null if it is dormant.
  const internal::KindDeclaration* kind() const { return table->layout().kind; }
  v1::Presence presence() const { return table->presence(); }
  Floor& floor() const { return table->floor(); }
  ContainerKey container() const { return floor().contents().container(); }
  const Vec3& position() const { return table->positions()[row]; }
  Vec3 WorldPosition() const { return floor().ToWorld(position()); }

  const v1::Traits& traits() const {
    const v1::Traits* traits = table->TraitsAt(row);
    return traits != nullptr ? *traits : v1::Traits::default_instance();
  }
  v1::Traits& EditTraits() const { return table->EditTraits(row); }
};

// While game code runs, no row comes or goes: the calls that move entities are for between ticks.
class Residents {
 public:
  using Containers = absl::btree_map<ContainerKey, std::unique_ptr<OpenContainer>>;

  explicit Residents(std::span<const internal::KindDeclaration> kinds) : layouts_(kinds) {}

  Layouts& layouts() { return layouts_; }
  const Layouts& layouts() const { return layouts_; }
  Directory& directory() { return directory_; }
  std::size_t entity_count() const { return directory_.entries.size() - directory_.ended; }

  const Containers& containers() const { return containers_; }
  OpenContainer* FindContainer(ContainerKey container) const;
  OpenContainer& Open(ContainerKey container);
  void Close(ContainerKey container) { revision_ += containers_.erase(container); }
  // Rises when a container opens or closes.
  std::uint64_t revision() const { return revision_; }

  // Of any presence, or dormant.
  std::optional<Resident> Find(EntityId id) const;
  // One that the game knows: awake or asleep.
  std::optional<Resident> FindLiving(EntityId id) const;

  // The entity itself, if it is on the ground.
  Resident OutermostCarrierOf(Resident rider) const;

  // An open container's own, or else those that are leaving for it.
  Contents& ContentsFor(ContainerKey container);
  // The entities that have left for other workers since ForgetDeparted. They are not residents.
  std::map<ContainerKey, Contents>& departed() { return departed_; }
  const std::map<ContainerKey, Contents>& departed() const { return departed_; }
  void ForgetDeparted() { departed_.clear(); }

  void SetPresence(const Resident& resident, v1::Presence presence);
  // Puts an entity at a position in a floor's frame. Its riders go with it.
  void Put(const Resident& resident, Floor& floor, Vec3 position);
  // Everything on one floor keeps its position, on another.
  void MoveAll(Floor& from, Floor& to);

 private:
  void MoveRiders(EntityId carrier, Contents& from, Contents& to);
  // A row has come or gone. Returns the table's container, if that is open.
  OpenContainer* NoteChange(const Table& table) const;

  Layouts layouts_;
  Directory directory_;
  Containers containers_;
  std::uint64_t revision_ = 0;
  std::map<ContainerKey, Contents> departed_;
};

}  // namespace tessera::worker
