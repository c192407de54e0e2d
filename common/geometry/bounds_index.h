// A spatial index of axis-aligned bounds.
#pragma once

#include <memory>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"
#include "common/geometry/oriented_box.h"
#include "common/ids.h"

namespace tessera {

class BoundsIndex {
 public:
  explicit BoundsIndex(std::span<const std::pair<Bounds, ContainerKey>> entries = {});
  BoundsIndex(const BoundsIndex& other);
  BoundsIndex& operator=(const BoundsIndex&) = delete;
  ~BoundsIndex();

  void Insert(const Bounds& bounds, ContainerKey container);
  // With the very bounds that were inserted.
  void Remove(const Bounds& bounds, ContainerKey container);

  // Looks no further than the first `most`.
  std::size_t CountOverlapping(const Bounds& bounds, std::size_t most) const;

  // In no particular order.
  void VisitOverlapping(const Bounds& bounds, absl::FunctionRef<void(ContainerKey)> visit) const;

  // Nearest first, each with the distance to its bounds, for as long as `visit` returns true.
  void VisitByDistance(const Vec3& position,
                       absl::FunctionRef<bool(ContainerKey, double)> visit) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace tessera
