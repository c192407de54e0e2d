#include "common/geometry/grid.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/vectors.h"
#include "tessera/v1/world.pb.h"

namespace tessera {
namespace {

std::int32_t NearestStep(double offset, double step, std::int32_t count) {
  const double steps = offset / step;
  return steps > 0 ? static_cast<std::int32_t>(std::min(steps, count - 1.0)) : 0;
}

bool ParseStep(const std::string& text, std::int32_t count, std::int32_t& step) {
  return absl::SimpleAtoi(text, &step) && step >= 0 && step < count;
}

}  // namespace

Grid::Grid(const v1::GridSpec& spec)
    : cell_size_(ToVec3(spec.cell_size())),
      counts_{static_cast<std::int32_t>(spec.cells_x()), static_cast<std::int32_t>(spec.cells_y()),
              static_cast<std::int32_t>(spec.cells_z())},
      size_(std::size_t{spec.cells_x()} * spec.cells_y() * spec.cells_z()) {
  const Vec3 extent{cell_size_.x * counts_.x, cell_size_.y * counts_.y, cell_size_.z * counts_.z};
  bounds_.low = ToVec3(spec.origin());
  bounds_.high = bounds_.low + extent;
}

std::string Grid::IdOf(const Cell& cell) {
  return absl::StrCat("cell_", cell.x, "_", cell.y, "_", cell.z);
}

Cell Grid::CellOf(ContainerKey index) const {
  const auto number = static_cast<std::int32_t>(index);
  const std::int32_t row = number / counts_.x;
  return {number % counts_.x, row % counts_.y, row / counts_.y};
}

ContainerKey Grid::IndexOf(const Cell& cell) const {
  return static_cast<ContainerKey>(cell.x + counts_.x * (cell.y + counts_.y * cell.z));
}

Box Grid::BoxOf(const Cell& cell) const {
  const Vec3 offset{(cell.x + 0.5) * cell_size_.x, (cell.y + 0.5) * cell_size_.y,
                    (cell.z + 0.5) * cell_size_.z};
  return {.center = bounds_.low + offset, .size = cell_size_};
}

std::optional<ContainerKey> Grid::Find(std::string_view id) const {
  if (!id.starts_with("cell_")) return std::nullopt;
  const std::vector<std::string> parts =
      absl::StrSplit(absl::string_view(id.data(), id.size()), absl::MaxSplits('_', 3));
  Cell cell;
  const bool in_grid = parts.size() == 4 && ParseStep(parts[1], counts_.x, cell.x) &&
                       ParseStep(parts[2], counts_.y, cell.y) &&
                       ParseStep(parts[3], counts_.z, cell.z);
  // Only the exact spelling names a cell: "cell_01_0_0" is free for an authored box.
  if (!in_grid || IdOf(cell) != id) return std::nullopt;
  return IndexOf(cell);
}

Cell Grid::NearestCell(const Vec3& position) const {
  const Vec3 offset = position - bounds_.low;
  return {NearestStep(offset.x, cell_size_.x, counts_.x),
          NearestStep(offset.y, cell_size_.y, counts_.y),
          NearestStep(offset.z, cell_size_.z, counts_.z)};
}

void Grid::AppendOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const {
  if (!Overlaps(bounds)) return;
  const Cell first = NearestCell(bounds.low);
  const Cell last = NearestCell(bounds.high);
  for (std::int32_t z = first.z; z <= last.z; ++z) {
    for (std::int32_t y = first.y; y <= last.y; ++y) {
      for (std::int32_t x = first.x; x <= last.x; ++x) found.push_back(IndexOf({x, y, z}));
    }
  }
}

bool Grid::Overlaps(const Bounds& bounds) const {
  return size_ > 0 && bounds.low.x <= bounds_.high.x && bounds.high.x >= bounds_.low.x &&
         bounds.low.y <= bounds_.high.y && bounds.high.y >= bounds_.low.y &&
         bounds.low.z <= bounds_.high.z && bounds.high.z >= bounds_.low.z;
}

}  // namespace tessera
