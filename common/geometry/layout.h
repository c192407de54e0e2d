// The containers that the world file fixes for one scope: a grid, and boxes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "common/geometry/bounds_index.h"
#include "common/geometry/grid.h"
#include "common/geometry/home_search.h"
#include "common/geometry/stayers.h"
#include "tessera/v1/world.pb.h"

namespace tessera {

// Boxes are keyed from the grid's size() on. A key that is asked about must be contained.
class Layout {
 public:
  using BoxSpecs = google::protobuf::RepeatedPtrField<v1::BoxSpec>;

  // The specs must have no problem. Fails past kMaxContacts.
  static absl::StatusOr<std::unique_ptr<const Layout>> Create(const v1::GridSpec& grid,
                                                              const BoxSpecs& boxes);

  const Grid& grid() const { return grid_; }
  // Leaves out the cells of an unbounded grid.
  std::size_t size() const { return grid_.size() + boxes_.size(); }

  bool Contains(ContainerKey key) const { return Raw(key) < size() || grid_.Contains(key); }
  std::optional<ContainerKey> Find(std::string_view name) const;
  std::string NameOf(ContainerKey key) const;
  OrientedBox ShapeOf(ContainerKey key) const;
  // Null if there are none.
  const Intruders* IntrudersOf(ContainerKey key) const;
  Home FindHome(const Vec3& position) const;

  // Stops counting boxes at `most`.
  std::uint64_t CountOverlapping(const Bounds& bounds, std::size_t most) const;
  // These three give no particular order.
  void AppendOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const;
  std::vector<ContainerKey> FindTouching(const OrientedBox& shape) const;
  std::vector<ContainerKey> NeighboursOf(ContainerKey key) const;

  // Shapes that cover those of `touching` that are smaller than `host`. They live as long as this.
  std::vector<const OrientedBox*> SmallerAmong(std::span<const ContainerKey> touching,
                                               const OrientedBox& host) const;

 private:
  struct FixedBox {
    OrientedBox shape;
    std::string name;
    std::vector<ContainerKey> neighbours;
    std::unique_ptr<const Intruders> intruders;
  };

  Layout(const v1::GridSpec& grid, const BoxSpecs& boxes);

  ContainerKey KeyOfBox(std::size_t index) const { return ContainerKey{grid_.size() + index}; }
  const FixedBox& BoxAt(ContainerKey key) const { return boxes_[Raw(key) - grid_.size()]; }
  static std::vector<FixedBox> ListBoxes(const BoxSpecs& specs);
  std::vector<std::pair<Bounds, ContainerKey>> ListBounds() const;
  absl::Status LinkBoxes();
  void FindIntruders();

  Grid grid_;
  // As an intruder, it stands for all the cells at once.
  OrientedBox whole_grid_;
  std::vector<FixedBox> boxes_;
  BoundsIndex index_;
  absl::flat_hash_map<std::string_view, ContainerKey> boxes_by_name_;
  absl::flat_hash_map<ContainerKey, std::unique_ptr<const Intruders>> intruders_of_cells_;
};

}  // namespace tessera
