#include "orchestrator/planner/bound_sets.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tessera::planner {
namespace {

// Union-find, in which a set's root is its lowest member.
class Forest {
 public:
  explicit Forest(std::size_t size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::uint32_t RootOf(std::uint32_t member) {
    while (parents_[member] != member) {
      parents_[member] = parents_[parents_[member]];
      member = parents_[member];
    }
    return member;
  }

  void Join(Index a, Index b) {
    const std::uint32_t root_a = RootOf(a);
    const std::uint32_t root_b = RootOf(b);
    parents_[std::max(root_a, root_b)] = std::min(root_a, root_b);
  }

 private:
  std::vector<std::uint32_t> parents_;
};

// Joins an entry's containers, and returns one of them if there were at least two.
std::optional<Index> Bind(const telemetry::CohesionEntry& entry, const Geometry& geometry,
                          const Fleet& fleet, Forest& forest) {
  std::optional<Index> first;
  bool binds = false;
  for (const std::string& id : entry.containers) {
    const std::optional<ContainerKey> key = geometry.Find(id);
    const std::optional<Index> container = key ? fleet.Find(*key) : std::nullopt;
    if (!container) continue;
    if (first) {
      forest.Join(*first, *container);
      binds = true;
    } else {
      first = container;
    }
  }
  return binds ? first : std::nullopt;
}

}  // namespace

BoundSets::BoundSets(const Geometry& geometry, const Fleet& fleet,
                     std::span<const telemetry::CohesionEntry> entries)
    : set_of_(fleet.placements.size()), members_(fleet.placements.size()), starts_{0} {
  Forest forest(fleet.placements.size());
  std::vector<std::pair<Index, const telemetry::CohesionEntry*>> binders;
  for (const telemetry::CohesionEntry& entry : entries) {
    if (const auto member = Bind(entry, geometry, fleet, forest))
      binders.emplace_back(*member, &entry);
  }

  // A counting sort by set.
  for (std::uint32_t index = 0; index < fleet.placements.size(); ++index) {
    const std::uint32_t root = forest.RootOf(index);
    if (root == index) starts_.push_back(0);
    set_of_[index] = root == index ? size() - 1 : set_of_[root];
    ++starts_[set_of_[index] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::uint32_t> next = starts_;
  for (std::uint32_t index = 0; index < fleet.placements.size(); ++index) {
    members_[next[set_of_[index]]++] = index;
  }

  for (const auto& [member, entry] : binders) {
    names_.try_emplace(SetOf(member),
                       entry->group != 0 ? absl::StrCat("group ", entry->group) : entry->label);
  }
}

std::string BoundSets::NameOf(std::size_t set) const {
  const auto name = names_.find(set);
  return name != names_.end() ? name->second : "";
}

}  // namespace tessera::planner
