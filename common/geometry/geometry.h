// The world's containers, and which of them a position belongs to.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/geometry/box.h"
#include "common/ids.h"

namespace tessera {

namespace v1 {
class GeometrySpec;
}

struct Cell {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t z = 0;

  friend auto operator<=>(const Cell&, const Cell&) = default;
};

// A position that has left its container.
struct Leaver {
  std::uint32_t row;
  ContainerIndex destination;
};

// Immutable, cheap to copy and safe to share between threads. It has at least one container, and
// every ContainerIndex passed in must be below size().
class Geometry {
 public:
  static absl::StatusOr<Geometry> Create(const v1::GeometrySpec& spec);

  const v1::GeometrySpec& spec() const;
  std::size_t size() const;

  std::optional<ContainerIndex> Find(std::string_view id) const;
  const std::string& IdOf(ContainerIndex container) const;
  const Box& BoxOf(ContainerIndex container) const;

  // In a world with a grid: the cell that the container is, or that its centre lies in.
  std::optional<Cell> CellOf(ContainerIndex container) const;
  bool IsCell(ContainerIndex container) const;

  // The smallest other container that encloses this one.
  std::optional<ContainerIndex> ParentOf(ContainerIndex container) const;

  // The containers that touch or overlap this one, in ascending order.
  std::span<const ContainerIndex> NeighboursOf(ContainerIndex container) const;

  // Zero inside the container.
  double DistanceTo(ContainerIndex container, const Vec3& position) const;

  // The smallest container that holds the position, or else the nearest. Of two that tie, a box
  // wins over a cell, and then the earlier. A coordinate that is not a number counts as zero.
  ContainerIndex HomeOf(const Vec3& position) const;

  // Where an entity that is now in `current` belongs. It enters a smaller container at that
  // container's surface, but leaves its own only once its home is nearer by more than the
  // hysteresis. A position that is not finite stays.
  ContainerIndex Rehome(ContainerIndex current, const Vec3& position) const;

  // Rehome for all of a container's entities: appends those that leave, in row order.
  void FindLeavers(ContainerIndex current, std::span<const Vec3> positions,
                   std::vector<Leaver>& leavers) const;

  // Appends, in ascending order, at least every container that comes within `distance` of the
  // axis-aligned box from `low` to `high`.
  void FindNear(const Vec3& low, const Vec3& high, double distance,
                std::vector<ContainerIndex>& found) const;

 private:
  struct Data;
  explicit Geometry(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace tessera
