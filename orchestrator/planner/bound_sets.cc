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

  void Join(ContainerKey a, ContainerKey b) {
    const std::uint32_t root_a = RootOf(Raw(a));
    const std::uint32_t root_b = RootOf(Raw(b));
    parents_[std::max(root_a, root_b)] = std::min(root_a, root_b);
  }

 private:
  std::vector<std::uint32_t> parents_;
};

// Joins an entry's containers, and returns one of them if there were at least two.
std::optional<ContainerKey> Bind(const telemetry::CohesionEntry& entry, const Geometry& geometry,
                                 Forest& forest) {
  std::optional<ContainerKey> first;
  bool binds = false;
  for (const std::string& id : entry.containers) {
    const std::optional<ContainerKey> container = geometry.Find(id);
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

BoundSets::BoundSets(const Geometry& geometry, std::span<const telemetry::CohesionEntry> entries)
    : set_of_(geometry.size()), members_(geometry.size()), starts_{0} {
  Forest forest(geometry.size());
  std::vector<std::pair<ContainerKey, const telemetry::CohesionEntry*>> binders;
  for (const telemetry::CohesionEntry& entry : entries) {
    if (const auto member = Bind(entry, geometry, forest)) binders.emplace_back(*member, &entry);
  }

  // A counting sort by set.
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    const std::uint32_t root = forest.RootOf(index);
    if (root == index) starts_.push_back(0);
    set_of_[index] = root == index ? size() - 1 : set_of_[root];
    ++starts_[set_of_[index] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::uint32_t> next = starts_;
  for (std::uint32_t index = 0; index < geometry.size(); ++index) {
    members_[next[set_of_[index]]++] = ContainerKey{index};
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
