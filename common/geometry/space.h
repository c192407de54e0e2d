// The containers of one scope, and the rules of homes and neighbours among them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/geometry/geometry.h"
#include "common/geometry/layout.h"
#include "common/geometry/runtime_boxes.h"

namespace tessera {

// Farther out, rounding in a distance would outgrow the hysteresis, and at last overflow.
Vec3 WithinReach(const Vec3& position);

// A passing view. Its methods are those of Geometry, but a key must be contained, except where
// Geometry says what becomes of a removed container.
class Space {
 public:
  // `runtime` is null if the scope has no runtime containers.
  Space(ScopeKey scope, const Layout& layout, const RuntimeBoxes* runtime, double hysteresis)
      : scope_(scope), layout_(&layout), runtime_(runtime), hysteresis_(hysteresis) {}

  const Grid& grid() const { return layout_->grid(); }
  double hysteresis() const { return hysteresis_; }

  bool Contains(ContainerKey container) const {
    return layout_->Contains(InLayout(container)) || RuntimeBoxOf(container) != nullptr;
  }
  std::string NameOf(ContainerKey container) const;
  OrientedBox ShapeOf(ContainerKey container) const;
  std::optional<ContainerKey> ParentOf(ContainerKey container) const;
  std::vector<ContainerKey> NeighboursOf(ContainerKey container) const;

  ContainerKey HomeOf(const Vec3& position) const;
  ContainerKey Rehome(ContainerKey current, const Vec3& position) const;
  void FindLeavers(ContainerKey current, std::span<const Vec3> positions,
                   std::vector<Leaver>& leavers) const;
  void FindOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const;

 private:
  // Every instance of a scope shares one layout, which keys its boxes from 0.
  ContainerKey InLayout(ContainerKey key) const { return ContainerKey{Raw(key) - Raw(scope_)}; }
  ContainerKey InScope(ContainerKey key) const { return ContainerKey{Raw(key) + Raw(scope_)}; }
  // Turns the layout's keys into the scope's, and sorts them.
  void Present(std::span<ContainerKey> keys) const;

  const RuntimeBoxes::Entry* RuntimeBoxOf(ContainerKey container) const {
    const bool possible = runtime_ != nullptr && TypeOf(container) == ContainerType::kRuntime;
    return possible ? runtime_->Find(container) : nullptr;
  }
  Rank RankOf(ContainerKey container) const;
  Home FindHome(const Vec3& position) const;
  ContainerKey Rehome(ContainerKey current, const OrientedBox& shape, const Vec3& position) const;

  ScopeKey scope_;
  const Layout* layout_;
  const RuntimeBoxes* runtime_;
  double hysteresis_;
};

}  // namespace tessera
