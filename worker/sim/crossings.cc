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
  // Dormant entities stay for as long as their container does.
  const auto may_leave = [&](const Table& table) {
    return table.layout().kind != nullptr || !geometry_.Contains(container.key);
  };
  const bool any_may_stray = std::exchange(container.any_may_stray, false);
  for (const EntityId id : std::exchange(container.strays, {})) {
    const std::optional<Resident> stray = residents_.Find(id);
    if (stray && !any_may_stray && may_leave(*stray->table)) Consider(id);
  }
  for (const auto& table : container.contents.ground().tables()) {
    if (table->empty() || !(table->is_awake() || any_may_stray) || !may_leave(*table)) continue;
    leavers_.clear();
    geometry_.FindLeavers(container.key, table->positions(), leavers_);
    for (const Leaver& leaver : std::views::reverse(leavers_)) Consider(table->ids()[leaver.row]);
  }
}

void Crossings::Run(Surroundings& surroundings) {
  with_waiters_.clear();
  absl::erase_if(teleporting_, [&](EntityId id) { return TryTeleport(id, surroundings); });
  for (const EntityId id : candidates_) {
    const std::optional<Resident> resident = residents_.Find(id);
    if (resident && resident->floor().is_ground()) TryToLeave(*resident, surroundings);
  }
  candidates_.clear();
  for (auto& [group, leavers] : std::exchange(waiting_, {})) {
    std::ranges::sort(leavers, {}, &Waiting::id);
    leavers.erase(std::ranges::unique(leavers, {}, &Waiting::id).begin(), leavers.end());
    CrossTogether(group, leavers);
  }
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
  if (GroupOf(resident) == kNoGroup || !residents_.FindLiving(resident.id())) {
    return Cross(resident, home);
  }
  waiting_[GroupOf(resident)].push_back({resident.id(), home, taker});
}

// They go in one batch, to the first one's home, so that nothing on the way can part them.
void Crossings::CrossTogether(GroupId group, std::span<const Waiting> leavers) {
  const auto is_leaving = [&](const Resident& member) {
    const Resident outermost = residents_.OutermostCarrierOf(member);
    const auto leaver = std::ranges::lower_bound(leavers, outermost.id(), {}, &Waiting::id);
    return leaver != leavers.end() && leaver->id == outermost.id() &&
           (leaver->taker == leavers.front().taker || !geometry_.Contains(member.container()));
  };
  const std::vector<Resident> members = groups_.MembersOf(group);
  const auto stayer = std::ranges::find_if_not(members, is_leaving);
  const bool all_leave = stayer == members.end();
  const ContainerKey meeting = all_leave ? leavers.front().home : stayer->container();
  for (const Waiting& leaver : leavers) {
    const std::optional<Resident> resident = residents_.Find(leaver.id);
    if (!resident) continue;
    // A container that has been removed must be emptied, so its members wait with their fellows.
    const bool evicted = !geometry_.Contains(resident->container()) && geometry_.Contains(meeting);
    if (all_leave || evicted) {
      Cross(*resident, ScopeOf(meeting) == ScopeOf(leaver.home) ? meeting : leaver.home);
    } else {
      Stay(*resident);
    }
  }
}

void Crossings::Cross(const Resident& resident, ContainerKey home) {
  ++traffic_[{resident.container(), home}];
  residents_.Put(resident, residents_.ContentsFor(home).ground(), resident.position());
}

void Crossings::Stay(const Resident& resident) {
  OpenContainer& container = *residents_.FindContainer(resident.container());
  with_waiters_.insert(container.key);
  if (!resident.table->is_awake()) container.NoteStray(resident.id());
}

void Crossings::LeaveGroupsBehind(ContainerKey container) {
  absl::btree_map<GroupId, std::vector<EntityId>> members_here;
  for (const auto& table : residents_.FindContainer(container)->contents.ground().tables()) {
    for (std::uint32_t row = 0; row < table->size(); ++row) {
      const Resident resident{table.get(), row};
      if (GroupOf(resident) != kNoGroup) members_here[GroupOf(resident)].push_back(resident.id());
    }
  }
  if (members_here.empty()) return;
  const std::vector<ContainerKey> neighbours = geometry_.NeighboursOf(container);
  for (const auto& [group, ids] : members_here) {
    const std::vector<Resident> members = groups_.MembersOf(group);
    const auto fellow = std::ranges::find_if(members, [&](const Resident& member) {
      return std::ranges::binary_search(neighbours, member.container());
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
