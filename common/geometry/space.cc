#include "common/geometry/space.h"

#include <algorithm>

namespace tessera {

Vec3 WithinReach(const Vec3& position) {
  static constexpr double kReachMetres = 1e12;
  const auto limit = [](double coordinate) {
    return std::isnan(coordinate) ? 0 : std::clamp(coordinate, -kReachMetres, kReachMetres);
  };
  return {limit(position.x), limit(position.y), limit(position.z)};
}

std::string Space::NameOf(ContainerKey container) const {
  const RuntimeBoxes::Entry* box = RuntimeBoxOf(container);
  return box != nullptr ? box->name : layout_->NameOf(InLayout(container));
}

OrientedBox Space::ShapeOf(ContainerKey container) const {
  const RuntimeBoxes::Entry* box = RuntimeBoxOf(container);
  return box != nullptr ? box->shape : layout_->ShapeOf(InLayout(container));
}

Rank Space::RankOf(ContainerKey container) const {
  if (grid().Contains(container)) return {grid().cell_volume(), true, container};
  return {ShapeOf(container).volume(), false, container};
}

// A parent comes later in the order, so identical boxes form a chain and never a cycle.
std::optional<ContainerKey> Space::ParentOf(ContainerKey container) const {
  const OrientedBox shape = ShapeOf(container);
  const Rank own = RankOf(container);
  std::optional<Rank> parent;
  for (const ContainerKey other : NeighboursOf(container)) {
    const Rank rank = RankOf(other);
    if (own.is_cell && rank.is_cell) continue;
    const bool closer = own < rank && (!parent || rank < *parent);
    if (closer && ShapeOf(other).Encloses(shape)) parent = rank;
  }
  return parent ? std::optional(parent->container) : std::nullopt;
}

void Space::Present(std::span<ContainerKey> keys) const {
  for (ContainerKey& key : keys) key = InScope(key);
  if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
}

std::vector<ContainerKey> Space::NeighboursOf(ContainerKey container) const {
  const RuntimeBoxes::Entry* box = RuntimeBoxOf(container);
  std::vector<ContainerKey> found = box != nullptr ? layout_->FindTouching(box->shape)
                                                   : layout_->NeighboursOf(InLayout(container));
  if (runtime_ != nullptr) {
    runtime_->AppendTouching(ShapeOf(container), found);
    std::erase(found, container);
  }
  Present(found);
  return found;
}

void Space::FindOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const {
  const std::size_t before = found.size();
  layout_->AppendOverlapping(bounds, found);
  if (runtime_ != nullptr) runtime_->AppendOverlapping(bounds, found);
  Present(std::span(found).subspan(before));
}

Home Space::FindHome(const Vec3& position) const {
  Home home = layout_->FindHome(position);
  home.rank.container = InScope(home.rank.container);
  if (runtime_ != nullptr) runtime_->ImproveHome(position, home);
  return home;
}

ContainerKey Space::HomeOf(const Vec3& position) const {
  return FindHome(WithinReach(position)).rank.container;
}

ContainerKey Space::Rehome(ContainerKey current, const Vec3& position) const {
  return Contains(current) ? Rehome(current, ShapeOf(current), position) : HomeOf(position);
}

ContainerKey Space::Rehome(ContainerKey current, const OrientedBox& shape,
                           const Vec3& position) const {
  if (!IsFinite(position)) return current;
  const Vec3 reachable = WithinReach(position);
  const Home home = FindHome(reachable);
  if (home.rank.container == current) return current;
  const bool enters_smaller = home.distance == 0 && home.rank.volume < shape.volume();
  const double gain = shape.DistanceTo(reachable) - home.distance;
  return enters_smaller || gain > hysteresis_ ? home.rank.container : current;
}

void Space::FindLeavers(ContainerKey current, std::span<const Vec3> positions,
                        std::vector<Leaver>& leavers) const {
  if (!Contains(current)) {
    for (std::uint32_t row = 0; row < positions.size(); ++row) {
      leavers.push_back({row, HomeOf(positions[row])});
    }
    return;
  }
  const OrientedBox shape = ShapeOf(current);
  const bool fixed = TypeOf(current) != ContainerType::kRuntime;
  const Intruders* authored = fixed ? layout_->IntrudersOf(InLayout(current)) : nullptr;
  const Intruders* added = runtime_ != nullptr ? runtime_->IntrudersOf(current) : nullptr;
  for (std::size_t row = 0;; ++row) {
    row = SkipStayers(shape, authored, added, positions, row);
    if (row == positions.size()) return;
    const ContainerKey destination = Rehome(current, shape, positions[row]);
    if (destination != current) leavers.push_back({static_cast<std::uint32_t>(row), destination});
  }
}

}  // namespace tessera
