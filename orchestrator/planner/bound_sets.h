// Chains cohesion groups and portal links into the sets of containers that must share a worker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/geometry/geometry.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/telemetry/cohesion.h"

namespace tessera::planner {

// Every container is in exactly one set, most of them alone. Ids that the fleet does not list
// are skipped.
class BoundSets {
 public:
  BoundSets(const Geometry& geometry, const Fleet& fleet,
            std::span<const telemetry::CohesionEntry> entries);

  std::size_t size() const { return starts_.size() - 1; }
  std::size_t SetOf(Index container) const { return set_of_[container]; }

  // In ascending order.
  std::span<const Index> MembersOf(std::size_t set) const {
    return std::span(members_).subspan(starts_[set], starts_[set + 1] - starts_[set]);
  }

  // The first group or link that binds a set, such as "group 41". Empty for a lone container.
  std::string NameOf(std::size_t set) const;

 private:
  std::vector<std::uint32_t> set_of_;
  std::vector<Index> members_;
  // Where each set begins in `members_`, and where the last one ends.
  std::vector<std::uint32_t> starts_;
  absl::flat_hash_map<std::size_t, std::string> names_;
};

}  // namespace tessera::planner
