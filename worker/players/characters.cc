#include "worker/players/characters.h"

#include <string>
#include <utility>

#include "common/vectors.h"
#include "tessera/v1/control.pb.h"
#include "worker/mail/stand_ins.h"
#include "worker/players/attachment.h"
#include "worker/sim/creation.h"
#include "worker/sim/places.h"

namespace tessera::worker {

void Characters::OnArrived(EntityId id) {
  if (!IsCharacter(id)) return;
  ids_.insert(id);
  const std::optional<Resident> character = parts_.residents.Find(id);
  needs_saving_ |= character && CharacterOf(*character).newborn();
}

std::vector<EntityId> Characters::List() {
  absl::erase_if(ids_, [&](EntityId id) { return !parts_.residents.FindLiving(id); });
  return {ids_.begin(), ids_.end()};
}

std::optional<Resident> Characters::Find(EntityId id) const {
  const std::optional<Resident> found = parts_.residents.Find(id);
  return found && !IsStandIn(*found) ? found : std::nullopt;
}

bool Characters::KeepOpen(const OpenContainer& container) {
  bool found = false;
  container.contents.ForEachTable([&](const Table& table) {
    for (std::size_t row = 0; row < table.size(); ++row) {
      const v1::Traits* traits = table.TraitsAt(row);
      if (traits == nullptr || !traits->has_character()) continue;
      found |= !IsHome(container.key) || traits->character().has_session();
    }
  });
  return found;
}

void Characters::CreateIfMissing(std::string_view name, Tick tick) {
  const EntityId id = CharacterId(name);
  const std::optional<Resident> stand_in =
      FindOrAddStandIn(parts_.game, parts_.residents, id, tick);
  if (!stand_in || stand_in->kind() == nullptr) return;
  const std::optional<EntityId> mark = parts_.host.mint_id();
  if (!mark) return;
  EditCharacter(*stand_in).set_name(std::string(name));
  EditCharacter(*stand_in).set_newborn(true);
  parts_.residents.SetPresence(*stand_in, v1::PRESENCE_ASLEEP);
  MarkCreated(*parts_.residents.FindContainer(HomeContainerOf(id)), *mark);
  OnArrived(id);
}

void Characters::OnSnapshot(bool last) {
  needs_saving_ = false;
  for (const EntityId id : List()) {
    const Resident character = *parts_.residents.Find(id);
    if (CharacterOf(character).newborn()) being_saved_.push_back(id);
    if (last && CharacterOf(character).has_session()) EditSession(character).set_sealed(true);
  }
}

void Characters::OnCommitted() {
  for (const EntityId id : std::exchange(being_saved_, {})) {
    if (const auto character = parts_.residents.Find(id)) EditCharacter(*character).clear_newborn();
  }
}

void Characters::ChoosePlace(const Resident& character, Container& home) {
  const v1::Character& facts = CharacterOf(character);
  v1::Place place = HomeOf(parts_.geometry, facts.left_at()) ? facts.left_at() : v1::Place();
  if (const auto& login = parts_.game.players.login) {
    internal::Entrance entrance{
        .character = character.id(),
        .name = facts.name(),
        .role = facts.session().role(),
        .first = !facts.has_left_at(),
        .state = character.table->EditState(character.row),
        .place = {ToVec3(place.position()), {place.scope(), place.instance()}}};
    login(home, entrance);
    place = ToMessage(parts_.geometry, entrance.place).value_or(place);
  }
  *EditCharacter(character).mutable_left_at() = std::move(place);
  EditSession(character).set_bound(true);
}

void Characters::Enter(const Resident& character, Surroundings& surroundings) {
  if (character.traits().has_teleport()) return;
  const v1::Place& place = CharacterOf(character).left_at();
  const std::optional<ContainerKey> destination = HomeOf(parts_.geometry, place);
  if (!destination) return EditSession(character).clear_bound();
  surroundings.Want(*destination);
  const v1::Route& route = surroundings.RouteOf(*destination);
  if (route.worker() == 0) return;
  if (route.at_capacity() && !SessionOf(character).admitted()) {
    return End(EditSession(character), CloseReason::kContainerFull);
  }
  parts_.crossings.Teleport(character, place);
}

v1::Place Characters::PlaceOf(const Resident& character) const {
  if (character.traits().has_teleport()) return character.traits().teleport();
  auto [scope, instance] = parts_.geometry.InstanceOf(ScopeOf(character.container()));
  const Place place{character.WorldPosition(), {std::move(scope), instance}};
  return ToMessage(parts_.geometry, place).value_or(CharacterOf(character).left_at());
}

void Characters::Retire(const Resident& character, Tick tick) {
  if (IsHome(character.container())) {
    if (character.traits().has_teleport()) character.EditTraits().clear_teleport();
    if (character.presence() == v1::PRESENCE_AWAKE) parts_.sleepers.Sleep(character, {}, tick);
    return;
  }
  const v1::Traits& traits = character.traits();
  if (traits.teleport().home() != 0 && traits.group() == 0 && !traits.has_portal()) return;
  if (traits.teleport().home() == 0) {
    *EditCharacter(character).mutable_left_at() = PlaceOf(character);
  }
  // None of these means anything outside the world.
  character.EditTraits().clear_group();
  character.EditTraits().clear_portal();
  character.EditTraits().clear_alarm();
  v1::Place home;
  home.set_home(Raw(HomeContainerOf(character.id())));
  *home.mutable_position() = CharacterOf(character).left_at().position();
  parts_.crossings.Teleport(character, std::move(home));
}

}  // namespace tessera::worker
