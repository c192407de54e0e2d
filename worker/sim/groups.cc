#include "worker/sim/groups.h"

namespace tessera::worker {

void Groups::Join(const Resident& resident, GroupId group) {
  if (GroupOf(resident) == group) return;
  resident.EditTraits().set_group(Raw(group));
  OnArrived(resident);
}

void Groups::OnArrived(const Resident& resident) {
  if (GroupOf(resident) != kNoGroup) members_[GroupOf(resident)].insert(resident.id());
}

std::vector<GroupId> Groups::List() const {
  std::vector<GroupId> groups;
  for (const auto& [group, ids] : members_) groups.push_back(group);
  return groups;
}

std::vector<Resident> Groups::MembersOf(GroupId group) {
  std::vector<Resident> members;
  absl::erase_if(members_[group], [&](EntityId id) {
    const std::optional<Resident> resident = residents_.FindLiving(id);
    if (!resident || GroupOf(*resident) != group) return true;
    members.push_back(*resident);
    return false;
  });
  if (members.empty()) members_.erase(group);
  return members;
}

}  // namespace tessera::worker
