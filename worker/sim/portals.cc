#include "worker/sim/portals.h"

#include <algorithm>
#include <utility>

#include "tessera/v1/control.pb.h"
#include "worker/sim/declarations.h"
#include "worker/sim/places.h"

namespace tessera::worker {
namespace {

bool IsDoorwayOccupied(const Resident& holder) {
  const double doorway = holder.traits().portal().doorway();
  const auto is_inside = [&](const Vec3& position) {
    return Length(position - holder.position()) < doorway;
  };
  return std::ranges::any_of(holder.floor().tables(), [&](const auto& table) {
    return table->is_awake() && table->layout().kind != holder.kind() &&
           std::ranges::any_of(table->positions(), is_inside);
  });
}

// For a container that is not open on this worker.
PortalWait WaitFor(const v1::Route& route, WorkerId near_owner) {
  if (route.retire()) return PortalWait::kFarScopeRetired;
  if (route.worker() == 0) return PortalWait::kFarScopeActivating;
  if (!route.active()) {
    return route.prepared() ? PortalWait::kFarEntitiesRestoring : PortalWait::kFarWorkerContent;
  }
  // This worker has let it rest, and the store has not heard so yet.
  if (route.worker() == Raw(near_owner) && route.next_worker() == 0) {
    return PortalWait::kFarScopeRetired;
  }
  return PortalWait::kFarWorkerHandshake;
}

}  // namespace

bool Portals::Open(const Resident& holder, const PortalOptions& options) {
  std::optional<v1::Place> to = ToMessage(geometry_, options.to);
  if (!to || !IsName(options.name)) return false;
  v1::Portal portal;
  portal.set_name(options.name);
  *portal.mutable_to() = *std::move(to);
  portal.set_doorway(options.doorway);
  // A game may say on every tick that its door is open.
  if (portal.SerializeAsString() == holder.traits().portal().SerializeAsString()) return true;
  *holder.EditTraits().mutable_portal() = std::move(portal);
  links_[holder.id()] = {};
  return true;
}

void Portals::Close(const Resident& holder) {
  if (!holder.traits().has_portal() || holder.traits().portal().closing()) return;
  holder.EditTraits().mutable_portal()->set_closing(true);
  links_[holder.id()].status = {PortalState::kClosing};
}

void Portals::OnArrived(const Resident& resident) {
  if (resident.traits().has_portal()) links_.try_emplace(resident.id());
}

void Portals::Review(Surroundings& surroundings, const absl::flat_hash_set<EntityId>& warming) {
  for (auto entry = links_.begin(); entry != links_.end();) {
    entry =
        Review(entry->first, entry->second, surroundings) ? std::next(entry) : links_.erase(entry);
  }
  for (const EntityId holder : warming) {
    const auto link = links_.find(holder);
    if (link == links_.end() || link->second.status.state != PortalState::kOpen) continue;
    link->second.status.wait = PortalWait::kClientWarming;
  }
}

bool Portals::Review(EntityId holder, Link& link, Surroundings& surroundings) const {
  const std::optional<Resident> resident = residents_.FindLiving(holder);
  if (!resident || !resident->traits().has_portal()) return false;
  const v1::Portal& portal = resident->traits().portal();
  if (portal.closing() && !IsDoorwayOccupied(*resident)) {
    resident->EditTraits().clear_portal();
    return false;
  }
  link.far = FarSideOf(portal.to());
  const std::uint64_t self = surroundings.RouteOf(resident->container()).worker();
  link.split = false;
  for (const ContainerKey container : link.far) {
    // An instance is not kept loaded by its own doors.
    if (ScopeOf(container) == kPublicScope || ScopeOf(container) != ScopeOf(resident->container()))
      surroundings.WantHere(container);
    const std::uint64_t owner = surroundings.RouteOf(container).worker();
    link.split |= owner != 0 && owner != self && residents_.FindContainer(container) == nullptr;
  }
  const PortalWait wait = WaitOf(resident->container(), link, surroundings);
  link.passable = wait == PortalWait::kNone;
  link.status = {link.passable ? PortalState::kOpen : PortalState::kPreparing, wait};
  if (portal.closing()) link.status = {PortalState::kClosing, PortalWait::kBandOccupied};
  return true;
}

std::vector<ContainerKey> Portals::FarSideOf(const v1::Place& place) const {
  const std::optional<ContainerKey> home = HomeOf(geometry_, place);
  if (!home) return {};
  if (ScopeOf(*home) == kPublicScope) return {*home};
  return geometry_.ContainersOf(ScopeOf(*home));
}

PortalWait Portals::WaitOf(ContainerKey near, const Link& link, Surroundings& surroundings) const {
  if (link.far.empty()) return PortalWait::kFarScopeRetired;
  const auto missing = std::ranges::find_if(
      link.far, [&](ContainerKey far) { return residents_.FindContainer(far) == nullptr; });
  if (missing == link.far.end()) return PortalWait::kNone;
  const v1::Route own = surroundings.RouteOf(near);
  if (own.next_worker() != 0) return PortalWait::kNearContainerMoving;
  return WaitFor(surroundings.RouteOf(*missing), WorkerId{own.worker()});
}

const Portals::Link* Portals::Find(EntityId holder) const {
  const auto found = links_.find(holder);
  return found == links_.end() ? nullptr : &found->second;
}

}  // namespace tessera::worker
