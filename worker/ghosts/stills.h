// Keeps peers up to date with the entities that lie still, which are sent only when they change.
#pragma once

#include <optional>
#include <span>

#include "absl/container/btree_map.h"
#include "worker/ghosts/frontier.h"

namespace tessera::worker {

class Stills {
 public:
  explicit Stills(Frontier& frontier) : frontier_(frontier) {}

  void Clear() { stills_.clear(); }
  // `changed` is what Borders::Refresh returned.
  void OnRefresh(std::span<const ContainerKey> changed);
  // See Sight::TakeStirredSleepers.
  void OnStirred(EntityId id) { Reconsider(id, /*stirred=*/true); }

  // See Outlet::StillFinder.
  std::optional<Sighting> FindFor(WorkerId worker, EntityId id) const;

 private:
  // A still entity that is mirrored, or that a change in any route could make so.
  struct Still {
    ContainerKey container;
    Audience audience;
    // Its audience depends on more than its container's border.
    bool searched = false;
  };

  void Reconsider(EntityId id, bool stirred);

  Frontier& frontier_;
  absl::btree_map<EntityId, Still> stills_;
};

}  // namespace tessera::worker
