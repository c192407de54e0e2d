#include "orchestrator/map/numbering.h"

#include <algorithm>
#include <iterator>

#include "common/geometry/display_name.h"
#include "common/vectors.h"
#include "orchestrator/map/column.h"

namespace tessera::orchestrator {
namespace {

v1::BoxSpec NamedBox(const std::string& name, const Box& box) {
  v1::BoxSpec spec;
  spec.set_id(name);
  Assign(box.center, *spec.mutable_center());
  Assign(box.size, *spec.mutable_size());
  if (box.rotation != Quaternion()) Assign(box.rotation, *spec.mutable_rotation());
  return spec;
}

}  // namespace

MapNumbering::MapNumbering(const Geometry& geometry, std::span<const ContainerKey> live)
    : geometry_(geometry), authored_(geometry.size()), others_(geometry.RuntimeContainers()) {
  for (const ContainerKey container : live) {
    if (!IsOnDemand(container) || IsBoxless(container)) continue;
    if (!others_.empty() && container <= others_.back()) continue;
    if (!geometry.Contains(container)) continue;
    if (TypeOf(container) == ContainerType::kInstance) {
      std::ranges::copy(geometry.ContainersOf(ScopeOf(container)), std::back_inserter(others_));
    } else {
      others_.push_back(container);
    }
  }
  AddParts();
}

void MapNumbering::AddParts() {
  std::vector<ContainerKey> parts;
  for (const ContainerKey whole : geometry_.Wholes()) {
    if (!NumberOf(whole)) continue;
    std::ranges::remove_copy(geometry_.PiecesOf(whole), std::back_inserter(parts), whole);
  }
  std::ranges::sort(parts);
  others_.insert(others_.end(), parts.begin(), parts.end());
}

std::optional<std::uint32_t> MapNumbering::NumberOf(ContainerKey container) const {
  if (Raw(container) < authored_) return Raw(container);
  const auto found = std::ranges::lower_bound(others_, container);
  if (found == others_.end() || *found != container) return std::nullopt;
  return authored_ + (found - others_.begin());
}

std::optional<std::uint32_t> MapNumbering::NumberOf(std::string_view id) const {
  const std::optional<ContainerKey> container = geometry_.Find(id);
  return container ? NumberOf(*container) : std::nullopt;
}

v1::MapPiece MapNumbering::PieceOf(ContainerKey container) const {
  v1::MapPiece piece;
  piece.set_whole(NumberOf(geometry_.WholeOf(container)).value_or(0));
  *piece.mutable_box() = NamedBox(DisplayNameOf(geometry_, container), geometry_.BoxOf(container));
  return piece;
}

void MapNumbering::Describe(ContainerKey container, v1::MapLayout& layout) const {
  const ContainerType type = TypeOf(container);
  if (type == ContainerType::kRuntime) {
    *layout.add_runtime() = NamedBox(geometry_.NameOf(container), geometry_.WholeBoxOf(container));
  } else if (type == ContainerType::kOpenCell) {
    const Cell cell = geometry_.CellOf(container).value_or(Cell());
    for (const std::int32_t step : {cell.x, cell.y, cell.z}) {
      AppendTo<std::int32_t>(layout.mutable_cells(), step);
    }
  } else if (type == ContainerType::kPart) {
    *layout.add_parts() = PieceOf(container);
  } else if (Raw(ScopeOf(container)) == Raw(container)) {
    const Geometry::Instance instance = geometry_.InstanceOf(ScopeOf(container));
    v1::MapInstance& shown = *layout.add_instances();
    shown.set_scope(instance.scope);
    shown.set_number(instance.number);
  }
}

v1::MapLayout MapNumbering::Layout() const {
  v1::MapLayout layout;
  for (const ContainerKey container : others_) Describe(container, layout);
  for (const ContainerKey whole : geometry_.Wholes()) {
    if (geometry_.IsSplit(whole) && NumberOf(whole)) *layout.add_remainders() = PieceOf(whole);
  }
  return layout;
}

}  // namespace tessera::orchestrator
