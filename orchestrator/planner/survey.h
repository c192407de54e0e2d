// One moment's facts about a mesh, gathered by container, and the plan that is being made for it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "common/geometry/geometry.h"
#include "common/time.h"
#include "orchestrator/planner/loads.h"
#include "orchestrator/planner/problem.h"
#include "orchestrator/planner/traffic.h"
#include "orchestrator/telemetry/board.h"

namespace tessera::planner {

// A bound set, or a container that is pinned or dedicated: anything that has a rule of its own.
struct Party {
  // What binds it, such as "group 41". Empty for a lone container.
  std::string name;
  // In ascending order.
  std::vector<Index> members;
};

// The bound sets that have two or more containers in the fleet.
std::vector<Party> FindParties(const Geometry& geometry, const Fleet& fleet,
                               std::span<const telemetry::CohesionEntry> entries);

class Survey {
 public:
  // Every container begins as a unit of its own. Those of leaving workers have no owner.
  Survey(const Geometry& geometry, const Fleet& fleet, const telemetry::Board& board,
         const Loads& loads, const Traffic& traffic, float base_weight, Instant now);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  // The one worker that has all the containers, or else kNoSlot.
  Slot SoleOwnerOf(std::span<const Index> containers) const;
  // The worker that a container's pin names, if that has it or can take it. Otherwise kNoSlot.
  Slot PinOf(Index container) const;
  bool IsDedicated(const Party& party) const;
  // Null for most containers.
  const Party* PartyOf(Index container) const;
  std::string IdOf(Index container) const;

  // Makes one unit of each bound set that is whole, or wholly unplaced, and keeps the members of
  // the others where they are. Adds the pull of affinities to the seams. Call it once.
  void FormUnits();

  // Gives a unit to a worker, and adds its containers to the plan. It does not move again.
  void Assign(Index unit, Slot to, const std::string& reason);

  const Geometry& geometry;
  const Fleet& fleet;
  std::vector<Party> parties;
  absl::btree_set<Index> held;
  // Moves in progress are in its budget already.
  Problem problem;
  std::vector<Assignment> plan;

 private:
  void AddUnits(const Loads& loads, float base_weight);
  void Merge(const Party& party);
  void AddAffinities(std::span<const Index> units, std::vector<Seam>& seams) const;

  absl::btree_map<Index, std::size_t> party_of_;
  absl::btree_map<std::uint32_t, std::vector<Index>> by_affinity_;
  // The problem's, when it differs from the traffic's own.
  Graph graph_;
};

}  // namespace tessera::planner
