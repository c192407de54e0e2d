// Refines the answers of the public world's Space by the cuts of its containers.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/geometry/partition.h"
#include "common/geometry/space.h"

namespace tessera {

// A Space knows only wholes. The methods that take one are those of Geometry.
class Partitions {
 public:
  bool empty() const { return wholes_ == 0; }
  std::size_t size() const { return wholes_; }
  // By the key of its whole, of a part, or of a former part. Null if there is none.
  const Partition* Find(ContainerKey container) const {
    if (empty()) return nullptr;
    const auto found = by_key_.find(container);
    return found == by_key_.end() ? nullptr : found->second.get();
  }
  // In ascending order.
  std::vector<ContainerKey> Wholes() const;
  // Replaces that of the same whole. One with neither cuts nor former parts is not kept.
  void Put(Partition partition);

  // The piece of `whole` that has the position.
  ContainerKey Refine(ContainerKey whole, const Vec3& position) const;
  // Replaces each whole from `first` on by those of its pieces that meet the bounds, and sorts.
  void Refine(const Bounds& bounds, std::size_t first, std::vector<ContainerKey>& found) const;

  std::vector<ContainerKey> NeighboursOf(const Space& space, ContainerKey container) const;
  ContainerKey Rehome(const Space& space, ContainerKey current, const Vec3& position) const;
  void FindLeavers(const Space& space, ContainerKey current, std::span<const Vec3> positions,
                   std::vector<Leaver>& leavers) const;

 private:
  absl::flat_hash_map<ContainerKey, std::shared_ptr<const Partition>> by_key_;
  std::size_t wholes_ = 0;
};

}  // namespace tessera
