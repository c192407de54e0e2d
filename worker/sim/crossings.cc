#include "worker/sim/crossings.h"

#include <algorithm>
#include <ranges>

#include "common/log.h"
#include "common/vectors.h"
#include "worker/sim/places.h"

namespace tessera::worker {

void Crossings::Teleport(const Resident& resident, v1::Place to) {
  *resident.EditTraits().mutable_teleport() = std::move(to);
  OnArrived(resident);
}

void Crossings::OnArrived(const Resident& resident) {
  if (resident.traits().has_teleport()) teleporting_.insert(resident.id());
}

void Crossings::FindLeavers(OpenContainer& container) {
  const bool has_strays = std::exchange(container.has_strays, false);
  for (const auto& table : container.contents.ground().tables()) {
    if (table->empty() || !(table->is_awake() || has_strays)) continue;
    // Dormant entities stay for as long as their container does.
    if (table->layout().kind == nullptr && geometry_.Contains(container.key)) continue;
    leavers_.clear();
    geometry_.FindLeavers(container.key, table->positions(), leavers_);
    for (const Leaver& leaver : std::views::reverse(leavers_)) Consider(table->ids()[leaver.row]);
  }
}

void Crossings::Run(Surroundings& surroundings) {
  absl::erase_if(teleporting_, [&](EntityId id) { return TryTeleport(id, surroundings); });
  for (const EntityId id : candidates_) {
    const std::optional<Resident> resident = residents_.Find(id);
    if (resident && resident->floor().is_ground()) TryToLeave(*resident, surroundings);
  }
  candidates_.clear();
  for (const auto& [group, leavers] : std::exchange(waiting_, {})) CrossTogether(group, leavers);
}

bool Crossings::TryTeleport(EntityId id, Surroundings& surroundings) {
  const std::optional<Resident> resident = residents_.FindLiving(id);
  if (!resident || !resident->traits().has_teleport()) return true;
  const v1::Place& place = resident->traits().teleport();
  const std::optional<ContainerKey> home = HomeOf(geometry_, place);
  if (!home) {
    log::Warning("a teleport was called off: the world file no longer has its scope",
                 {{"entity", Raw(id)}, {"scope", place.scope()}});
    resident->EditTraits().clear_teleport();
    return true;
  }
  surroundings.Want(*home);
  if (residents_.FindContainer(*home) == nullptr && surroundings.TakerOf(*home) == kNoWorker) {
    return false;
  }
  const Vec3 position = ToVec3(place.position());
  resident->EditTraits().clear_teleport();
  residents_.Put(*resident, residents_.ContentsFor(*home).ground(), position);
  return true;
}

void Crossings::TryToLeave(const Resident& resident, Surroundings& surroundings) {
  const ContainerKey from = resident.container();
  const ContainerKey home = geometry_.Rehome(from, resident.position());
  if (home == from) return;
  if (residents_.FindContainer(home) != nullptr) return Cross(resident, home);

  // Wildlife that loaded each cell that it strayed into would keep an endless world running.
  const bool roams_alone = resident.table->is_awake() && !resident.kind()->keeps_loaded &&
                           !residents_.FindContainer(from)->anchored;
  if (!roams_alone) surroundings.Want(home);
  const WorkerId taker = surroundings.TakerOf(home);
  if (taker == kNoWorker) return Stay(resident);
  if (GroupOf(resident) == kNoGroup || !residents_.FindLiving(resident.id()) ||
      !geometry_.Contains(from)) {
    return Cross(resident, home);
  }
  waiting_[GroupOf(resident)].push_back({resident.id(), home, taker});
}

void Crossings::CrossTogether(GroupId group, std::span<const Waiting> leavers) {
  // The riders of a member go where it goes.
  const auto is_leaving = [&](Resident member) {
    while (!member.floor().is_ground()) {
      const std::optional<Resident> carrier = residents_.Find(member.floor().key().carrier);
      if (!carrier) return false;
      member = *carrier;
    }
    const auto leaver = std::ranges::find(leavers, member.id(), &Waiting::id);
    return leaver != leavers.end() && leaver->taker == leavers.front().taker;
  };
  const bool all_leave = std::ranges::all_of(groups_.MembersOf(group), is_leaving);
  for (const Waiting& leaver : leavers) {
    const std::optional<Resident> resident = residents_.Find(leaver.id);
    if (resident) all_leave ? Cross(*resident, leaver.home) : Stay(*resident);
  }
}

void Crossings::Cross(const Resident& resident, ContainerKey home) {
  ++traffic_[{resident.container(), home}];
  residents_.Put(resident, residents_.ContentsFor(home).ground(), resident.position());
}

void Crossings::Stay(const Resident& resident) {
  residents_.FindContainer(resident.container())->has_waiters = true;
  if (!resident.table->is_awake())
    residents_.FindContainer(resident.container())->has_strays = true;
}

void Crossings::LeaveGroupsBehind(ContainerKey container) {
  absl::btree_map<GroupId, std::vector<EntityId>> members_here;
  for (const auto& table : residents_.FindContainer(container)->contents.ground().tables()) {
    for (std::uint32_t row = 0; row < table->size(); ++row) {
      const Resident resident{table.get(), row};
      if (GroupOf(resident) != kNoGroup) members_here[GroupOf(resident)].push_back(resident.id());
    }
  }
  for (const auto& [group, ids] : members_here) {
    const std::vector<Resident> members = groups_.MembersOf(group);
    const auto fellow = std::ranges::find_if(members, [&](const Resident& member) {
      return member.container() != container && ScopeOf(member.container()) == ScopeOf(container);
    });
    if (fellow == members.end()) continue;
    Floor& ground = fellow->floor().contents().ground();
    for (const EntityId id : ids) {
      if (const auto member = residents_.FindLiving(id)) {
        residents_.Put(*member, ground, member->position());
      }
    }
  }
}

}  // namespace tessera::worker
