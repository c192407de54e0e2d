#include "orchestrator/planner/bound_sets.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tessera::planner {
namespace {

// Union-find, in which a set's root is its lowest member.
class Forest {
 public:
  ContainerKey RootOf(ContainerKey member) {
    auto node = parents_.try_emplace(member, member).first;
    while (node->second != node->first) {
      node->second = parents_[node->second];
      node = parents_.find(node->second);
    }
    return node->first;
  }

  void Join(ContainerKey a, ContainerKey b) {
    const ContainerKey root_a = RootOf(a);
    const ContainerKey root_b = RootOf(b);
    parents_[std::max(root_a, root_b)] = std::min(root_a, root_b);
  }

  const std::map<ContainerKey, ContainerKey>& parents() const { return parents_; }

 private:
  std::map<ContainerKey, ContainerKey> parents_;
};

// Joins an entry's containers, and returns one of them if there were at least two.
std::optional<ContainerKey> Bind(const telemetry::CohesionEntry& entry, const Geometry& geometry,
                                 Forest& forest) {
  std::optional<ContainerKey> first;
  bool binds = false;
  for (const std::string& id : entry.containers) {
    const std::optional<ContainerKey> container = geometry.Find(id);
    if (!container || container == first) continue;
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

std::vector<BoundSet> FindBoundSets(const Geometry& geometry,
                                    std::span<const telemetry::CohesionEntry> entries) {
  Forest forest;
  std::vector<std::pair<ContainerKey, const telemetry::CohesionEntry*>> binders;
  for (const telemetry::CohesionEntry& entry : entries) {
    if (const auto member = Bind(entry, geometry, forest)) binders.emplace_back(*member, &entry);
  }
  std::map<ContainerKey, BoundSet> by_root;
  for (const auto& [member, entry] : binders) {
    std::string& name = by_root[forest.RootOf(member)].name;
    if (name.empty())
      name = entry->group != 0 ? absl::StrCat("group ", entry->group) : entry->label;
  }
  for (const auto& [member, parent] : forest.parents()) {
    by_root[forest.RootOf(member)].members.push_back(member);
  }
  std::vector<BoundSet> sets;
  sets.reserve(by_root.size());
  for (auto& [root, set] : by_root) sets.push_back(std::move(set));
  return sets;
}

}  // namespace tessera::planner
