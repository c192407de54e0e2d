#include "common/geometry/layout.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/geometry/spec.h"
#include "common/status.h"

namespace tessera {
namespace {

Box BoxAround(const Bounds& bounds) {
  return {.center = (bounds.low + bounds.high) / 2, .size = bounds.high - bounds.low};
}

}  // namespace

absl::StatusOr<std::unique_ptr<const Layout>> Layout::Create(const v1::GridSpec& grid,
                                                             const BoxSpecs& boxes) {
  std::unique_ptr<Layout> layout(new Layout(grid, boxes));
  TESSERA_RETURN_IF_ERROR(layout->LinkBoxes());
  layout->FindIntruders();
  return layout;
}

Layout::Layout(const v1::GridSpec& grid, const BoxSpecs& boxes)
    : grid_(grid),
      whole_grid_(BoxAround(SearchBounds(grid_.bounds()))),
      boxes_(ListBoxes(boxes)),
      index_(ListBounds()) {
  boxes_by_name_.reserve(boxes_.size());
  for (std::size_t index = 0; index < boxes_.size(); ++index) {
    boxes_by_name_.emplace(boxes_[index].name, KeyOfBox(index));
  }
}

std::vector<Layout::FixedBox> Layout::ListBoxes(const BoxSpecs& specs) {
  std::vector<FixedBox> boxes;
  boxes.reserve(specs.size());
  for (const v1::BoxSpec& spec : specs) {
    boxes.push_back({.shape = OrientedBox(ToBox(spec)), .name = spec.id()});
  }
  return boxes;
}

std::vector<std::pair<Bounds, ContainerKey>> Layout::ListBounds() const {
  std::vector<std::pair<Bounds, ContainerKey>> entries;
  entries.reserve(boxes_.size());
  for (std::size_t index = 0; index < boxes_.size(); ++index) {
    entries.emplace_back(SearchBounds(boxes_[index].shape.WorldBounds()), KeyOfBox(index));
  }
  return entries;
}

// Each box links itself to the cells, and to the boxes before it.
absl::Status Layout::LinkBoxes() {
  std::size_t contacts = 0;
  std::vector<ContainerKey> found;
  for (std::size_t index = 0; index < boxes_.size(); ++index) {
    FixedBox& box = boxes_[index];
    found.clear();
    AppendOverlapping(SearchBounds(box.shape.WorldBounds()), found);
    contacts += found.size() - 1;
    if (contacts > kMaxContacts) {
      return absl::InvalidArgumentError(
          absl::StrCat("too many containers overlap; expected at most ", kMaxContacts,
                       " contacts in all, and \"", box.name, "\" alone has ", found.size() - 1));
    }
    for (const ContainerKey other : found) {
      const bool is_box = !grid_.Contains(other);
      if ((is_box && other >= KeyOfBox(index)) || !box.shape.Touches(ShapeOf(other))) continue;
      box.neighbours.push_back(other);
      if (is_box) boxes_[Raw(other) - grid_.size()].neighbours.push_back(KeyOfBox(index));
    }
  }
  return absl::OkStatus();
}

void Layout::FindIntruders() {
  absl::flat_hash_map<ContainerKey, std::vector<const OrientedBox*>> in_cells;
  for (FixedBox& box : boxes_) {
    std::vector<const OrientedBox*> smaller = SmallerAmong(box.neighbours, box.shape);
    if (!smaller.empty()) {
      box.intruders = std::make_unique<const Intruders>(box.shape, std::move(smaller));
    }
    if (box.shape.volume() >= grid_.cell_volume()) continue;
    for (const ContainerKey other : box.neighbours) {
      if (grid_.Contains(other)) in_cells[other].push_back(&box.shape);
    }
  }
  for (auto& [cell, smaller] : in_cells) {
    intruders_of_cells_[cell] =
        std::make_unique<const Intruders>(ShapeOf(cell), std::move(smaller));
  }
}

std::vector<const OrientedBox*> Layout::SmallerAmong(std::span<const ContainerKey> touching,
                                                     const OrientedBox& host) const {
  std::vector<const OrientedBox*> smaller;
  bool touches_grid = false;
  for (const ContainerKey other : touching) {
    if (grid_.Contains(other)) {
      touches_grid = true;
    } else if (BoxAt(other).shape.volume() < host.volume()) {
      smaller.push_back(&BoxAt(other).shape);
    }
  }
  if (touches_grid && grid_.cell_volume() < host.volume()) smaller.push_back(&whole_grid_);
  return smaller;
}

std::optional<ContainerKey> Layout::Find(std::string_view name) const {
  const auto box = boxes_by_name_.find(name);
  return box != boxes_by_name_.end() ? box->second : grid_.Find(name);
}

std::string Layout::NameOf(ContainerKey key) const {
  return grid_.Contains(key) ? Grid::NameOf(grid_.CellOf(key)) : BoxAt(key).name;
}

OrientedBox Layout::ShapeOf(ContainerKey key) const {
  return grid_.Contains(key) ? OrientedBox(grid_.BoxOf(grid_.CellOf(key))) : BoxAt(key).shape;
}

const Intruders* Layout::IntrudersOf(ContainerKey key) const {
  if (!grid_.Contains(key)) return BoxAt(key).intruders.get();
  if (intruders_of_cells_.empty()) return nullptr;
  const auto found = intruders_of_cells_.find(key);
  return found == intruders_of_cells_.end() ? nullptr : found->second.get();
}

Home Layout::FindHome(const Vec3& position) const {
  Home best;
  if (!grid_.empty()) {
    const Cell cell = grid_.NearestCell(position);
    best.rank = {grid_.cell_volume(), true, grid_.KeyOf(cell)};
    // Asking the grid, not the cell, leaves no crack of rounding between two cells.
    best.distance = grid_.Holds(position) ? 0 : OrientedBox(grid_.BoxOf(cell)).DistanceTo(position);
  }
  if (boxes_.empty()) return best;
  const auto shape_of = [&](ContainerKey box) -> const OrientedBox& { return BoxAt(box).shape; };
  ImproveHome(position, index_, shape_of, best);
  return best;
}

std::uint64_t Layout::CountOverlapping(const Bounds& bounds, std::size_t most) const {
  return grid_.CountOverlapping(bounds) + index_.CountOverlapping(bounds, most);
}

void Layout::AppendOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const {
  grid_.AppendOverlapping(bounds, found);
  index_.VisitOverlapping(bounds, [&](ContainerKey box) { found.push_back(box); });
}

std::vector<ContainerKey> Layout::FindTouching(const OrientedBox& shape) const {
  std::vector<ContainerKey> found;
  AppendOverlapping(SearchBounds(shape.WorldBounds()), found);
  std::erase_if(found, [&](ContainerKey other) { return !shape.Touches(ShapeOf(other)); });
  return found;
}

std::vector<ContainerKey> Layout::NeighboursOf(ContainerKey key) const {
  if (!grid_.Contains(key)) return BoxAt(key).neighbours;
  constexpr std::size_t kCellsAround = 27;
  const OrientedBox cell = ShapeOf(key);
  std::vector<ContainerKey> found;
  found.reserve(kCellsAround);
  AppendOverlapping(SearchBounds(cell.WorldBounds()), found);
  std::erase_if(found, [&](ContainerKey other) {
    return grid_.Contains(other) ? other == key : !BoxAt(other).shape.Touches(cell);
  });
  return found;
}

}  // namespace tessera
