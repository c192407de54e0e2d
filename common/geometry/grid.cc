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

// These shares of a key's 60 bits are stored. Worlds are wider than they are high.
constexpr Cell kUnboundedCounts{1 << 21, 1 << 18, 1 << 21};

Cell CountsOf(const v1::GridSpec& spec) {
  if (spec.unbounded()) return kUnboundedCounts;
  return {static_cast<std::int32_t>(spec.cells_x()), static_cast<std::int32_t>(spec.cells_y()),
          static_cast<std::int32_t>(spec.cells_z())};
}

std::int32_t NearestStep(double offset, double step, std::int32_t first, std::int32_t count) {
  const double steps = offset / step;
  if (!(steps > first)) return first;
  return static_cast<std::int32_t>(std::floor(std::min(steps, first + count - 1.0)));
}

bool ParseStep(const std::string& text, std::int32_t first, std::int32_t count,
               std::int32_t& step) {
  return absl::SimpleAtoi(text, &step) && step >= first && step < first + count;
}

// A block of cells, both corners included.
struct Block {
  Cell first;
  Cell last;

  std::uint64_t LengthAlong(std::int32_t Cell::* axis) const {
    return std::max(last.*axis - first.*axis + 1, 0);
  }
  std::uint64_t size() const {
    return LengthAlong(&Cell::x) * LengthAlong(&Cell::y) * LengthAlong(&Cell::z);
  }

  // Trims both ends of the longest side.
  void Shrink() {
    const auto axis = std::ranges::max({&Cell::x, &Cell::y, &Cell::z}, {},
                                       [&](auto candidate) { return LengthAlong(candidate); });
    const auto trim = static_cast<std::int32_t>(LengthAlong(axis) / 16 + 1);
    first.*axis += trim;
    last.*axis -= trim;
  }
};

}  // namespace

Grid::Grid(const v1::GridSpec& spec)
    : unbounded_(spec.unbounded()),
      origin_(ToVec3(spec.origin())),
      cell_size_(ToVec3(spec.cell_size())),
      counts_(CountsOf(spec)),
      first_(unbounded_ ? Cell{-counts_.x / 2, -counts_.y / 2, -counts_.z / 2} : Cell{}),
      cells_(static_cast<std::uint64_t>(counts_.x) * counts_.y * counts_.z),
      first_key_(unbounded_ ? Raw(tessera::KeyOf(ContainerType::kOpenCell, 0)) : 0) {
  const auto corner = [&](double x, double y, double z) {
    return origin_ + Vec3{cell_size_.x * x, cell_size_.y * y, cell_size_.z * z};
  };
  bounds_.low = corner(first_.x, first_.y, first_.z);
  bounds_.high = corner(first_.x + counts_.x, first_.y + counts_.y, first_.z + counts_.z);
}

std::string Grid::NameOf(const Cell& cell) {
  return absl::StrCat("cell_", cell.x, "_", cell.y, "_", cell.z);
}

Cell Grid::CellOf(ContainerKey key) const {
  const std::uint64_t number = Raw(key) - first_key_;
  const std::uint64_t row = number / counts_.x;
  return {first_.x + static_cast<std::int32_t>(number % counts_.x),
          first_.y + static_cast<std::int32_t>(row % counts_.y),
          first_.z + static_cast<std::int32_t>(row / counts_.y)};
}

ContainerKey Grid::KeyOf(const Cell& cell) const {
  const std::uint64_t layer = cell.z - first_.z;
  const std::uint64_t row = layer * counts_.y + (cell.y - first_.y);
  return ContainerKey{first_key_ + row * counts_.x + (cell.x - first_.x)};
}

Box Grid::BoxOf(const Cell& cell) const {
  const Vec3 offset{(cell.x + 0.5) * cell_size_.x, (cell.y + 0.5) * cell_size_.y,
                    (cell.z + 0.5) * cell_size_.z};
  return {.center = origin_ + offset, .size = cell_size_};
}

std::optional<ContainerKey> Grid::Find(std::string_view name) const {
  if (!name.starts_with("cell_")) return std::nullopt;
  const std::vector<std::string> parts =
      absl::StrSplit(absl::string_view(name.data(), name.size()), absl::MaxSplits('_', 3));
  Cell cell;
  const bool in_grid = parts.size() == 4 && ParseStep(parts[1], first_.x, counts_.x, cell.x) &&
                       ParseStep(parts[2], first_.y, counts_.y, cell.y) &&
                       ParseStep(parts[3], first_.z, counts_.z, cell.z);
  // Only the exact spelling names a cell: "cell_01_0_0" is free for an authored box.
  if (!in_grid || NameOf(cell) != name) return std::nullopt;
  return KeyOf(cell);
}

Cell Grid::NearestCell(const Vec3& position) const {
  const Vec3 offset = position - origin_;
  return {NearestStep(offset.x, cell_size_.x, first_.x, counts_.x),
          NearestStep(offset.y, cell_size_.y, first_.y, counts_.y),
          NearestStep(offset.z, cell_size_.z, first_.z, counts_.z)};
}

std::uint64_t Grid::CountOverlapping(const Bounds& bounds) const {
  return Overlaps(bounds) ? Block{NearestCell(bounds.low), NearestCell(bounds.high)}.size() : 0;
}

void Grid::AppendOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const {
  if (!Overlaps(bounds)) return;
  Block block{NearestCell(bounds.low), NearestCell(bounds.high)};
  if (block.size() == 0) return;
  while (unbounded_ && block.size() > kMostCellsFound) block.Shrink();
  for (std::int32_t z = block.first.z; z <= block.last.z; ++z) {
    for (std::int32_t y = block.first.y; y <= block.last.y; ++y) {
      for (std::int32_t x = block.first.x; x <= block.last.x; ++x) {
        found.push_back(KeyOf({x, y, z}));
      }
    }
  }
}

bool Grid::Overlaps(const Bounds& bounds) const {
  return !empty() && bounds.low.x <= bounds_.high.x && bounds.high.x >= bounds_.low.x &&
         bounds.low.y <= bounds_.high.y && bounds.high.y >= bounds_.low.y &&
         bounds.low.z <= bounds_.high.z && bounds.high.z >= bounds_.low.z;
}

}  // namespace tessera
