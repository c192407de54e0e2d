#include "worker/sim/residents.h"

namespace tessera::worker {

OpenContainer* Residents::FindContainer(ContainerKey container) const {
  const auto found = containers_.find(container);
  return found == containers_.end() ? nullptr : found->second.get();
}

OpenContainer& Residents::Open(ContainerKey container) {
  ++revision_;
  containers_[container] = std::make_unique<OpenContainer>(container, layouts_, directory_);
  return *FindContainer(container);
}

std::optional<Resident> Residents::Find(EntityId id) const {
  const auto found = directory_.entries.find(id);
  if (found == directory_.entries.end()) return std::nullopt;
  return Resident{found->second.table, found->second.row};
}

std::optional<Resident> Residents::FindLiving(EntityId id) const {
  const std::optional<Resident> found = Find(id);
  const bool living = found && found->kind() != nullptr && found->presence() != v1::PRESENCE_ENDED;
  return living ? found : std::nullopt;
}

Resident Residents::OutermostCarrierOf(Resident rider) const {
  while (const std::optional<Resident> carrier = Find(rider.floor().key().carrier))
    rider = *carrier;
  return rider;
}

Contents& Residents::ContentsFor(ContainerKey container) {
  if (OpenContainer* open = FindContainer(container)) return open->contents;
  return departed_.try_emplace(container, container, layouts_, nullptr).first->second;
}

void Residents::SetPresence(const Resident& resident, v1::Presence presence) {
  Table& from = *resident.table;
  from.MoveRow(resident.row, from.floor().TableFor(from.layout(), presence, resident.id()));
}

void Residents::Put(const Resident& resident, Floor& floor, Vec3 position) {
  const EntityId id = resident.id();
  Table& from = *resident.table;
  from.EditPosition(resident.row) = position;
  const Quaternion& old_rotation = from.floor().frame.rotation;
  if (resident.kind() != nullptr && resident.kind()->on_turn &&
      old_rotation != floor.frame.rotation) {
    resident.kind()->on_turn(from.EditState(resident.row),
                             Inverse(floor.frame.rotation) * old_rotation);
  }
  Table& to = floor.TableAt(from.key());
  from.MoveRow(resident.row, to);
  NoteChange(from);
  if (OpenContainer* open = NoteChange(to); open != nullptr && !to.is_awake()) open->NoteStray(id);
  MoveRiders(id, from.floor().contents(), floor.contents());
}

void Residents::MoveAll(Floor& from, Floor& to) {
  for (const auto& table : from.tables()) {
    const std::vector<EntityId> ids(table->ids().begin(), table->ids().end());
    Table& target = to.TableAt(table->key());
    table->MoveAll(target);
    NoteChange(*table);
    NoteChange(target);
    for (const EntityId id : ids) MoveRiders(id, from.contents(), to.contents());
  }
}

void Residents::MoveRiders(EntityId carrier, Contents& from, Contents& to) {
  if (&from == &to) return;
  auto& floors = from.carried();
  for (auto entry = floors.lower_bound({carrier});
       entry != floors.end() && entry->first.carrier == carrier; ++entry) {
    Floor& floor = entry->second;
    MoveAll(floor, to.FloorAt(floor.key(), floor.frame));
  }
}

OpenContainer* Residents::NoteChange(const Table& table) const {
  OpenContainer* open = FindContainer(table.floor().contents().container());
  const internal::KindDeclaration* kind = table.layout().kind;
  const bool concerns_decks = !table.floor().is_ground() || (kind != nullptr && kind->deck);
  if (open != nullptr && concerns_decks) open->is_rearranged = true;
  return open;
}

}  // namespace tessera::worker
