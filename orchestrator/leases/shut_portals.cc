#include "orchestrator/leases/shut_portals.h"

#include <algorithm>
#include <set>
#include <span>

#include "orchestrator/planner/bound_sets.h"

namespace tessera::orchestrator {
namespace {

// Empty unless they conflict. A pin counts only while its worker could keep the container.
std::vector<Steering::Pin> ConflictingPins(const Core& core,
                                           std::span<const ContainerKey> containers) {
  std::vector<Steering::Pin> pins;
  std::set<WorkerId> workers;
  for (const ContainerKey container : containers) {
    const WorkerId worker = core.steering().PinnedTo(container);
    if (worker == kNoWorker || core.mesh().exits().IsLeaving(worker)) continue;
    workers.insert(worker);
    pins.push_back(core.steering().PinOf(container));
  }
  if (workers.size() < 2) pins.clear();
  return pins;
}

std::vector<const telemetry::PortalLinkRow*> SplitLinks(
    std::span<const telemetry::Posting> postings) {
  std::vector<const telemetry::PortalLinkRow*> links;
  for (const telemetry::Posting& posting : postings) {
    for (const telemetry::PortalLinkRow& link : posting.document->portal_links) {
      if (link.split && !link.containers.empty()) links.push_back(&link);
    }
  }
  return links;
}

}  // namespace

std::vector<ShutPortal> FindShutPortals(const Core& core, Instant now) {
  const std::vector<const telemetry::PortalLinkRow*> links = SplitLinks(core.board().Postings(now));
  std::vector<ShutPortal> portals;
  if (links.empty()) return portals;
  for (const planner::BoundSet& set :
       planner::FindBoundSets(core.geometry(), core.board().Cohesion(now))) {
    const std::vector<Steering::Pin> pins = ConflictingPins(core, set.members);
    if (pins.empty()) continue;
    for (const telemetry::PortalLinkRow* link : links) {
      const std::optional<ContainerKey> near = core.geometry().Find(link->containers.front());
      if (!near || !std::ranges::binary_search(set.members, *near)) continue;
      portals.push_back({link->portal, link->Holder(), set.members, pins});
    }
  }
  return portals;
}

}  // namespace tessera::orchestrator
