#include "common/geometry/geometry.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "common/geometry/bounds_index.h"
#include "common/geometry/grid.h"
#include "common/geometry/oriented_box.h"
#include "common/geometry/spec.h"
#include "common/geometry/stayers.h"
#include "common/status.h"
#include "tessera/v1/world.pb.h"

namespace tessera {
namespace {

struct Container {
  OrientedBox shape;
  std::string id;
  std::vector<ContainerKey> neighbours;
  std::optional<ContainerKey> parent;
  std::unique_ptr<const Intruders> intruders;  // Null if there are none.
};

// A possible home for a position.
struct Candidate {
  ContainerKey container{};
  double distance = std::numeric_limits<double>::infinity();
};

// Farther out, rounding in a distance would outgrow the hysteresis, and at last overflow.
Vec3 WithinReach(const Vec3& position) {
  static constexpr double kReachMetres = 1e12;
  const auto limit = [](double coordinate) {
    return std::isnan(coordinate) ? 0 : std::clamp(coordinate, -kReachMetres, kReachMetres);
  };
  return {limit(position.x), limit(position.y), limit(position.z)};
}

// Wide enough that no rounding hides a contact from the exact test that follows a search.
Bounds SearchBounds(const Bounds& bounds) { return bounds.GrownBy(2 * kContactToleranceMetres); }

std::vector<Container> ListContainers(const v1::GeometrySpec& spec, const Grid& grid) {
  std::vector<Container> containers;
  containers.reserve(grid.size() + spec.boxes_size());
  for (std::uint32_t index = 0; index < grid.size(); ++index) {
    const Cell cell = grid.CellOf(ContainerKey{index});
    containers.push_back({.shape = OrientedBox(grid.BoxOf(cell)), .id = Grid::IdOf(cell)});
  }
  for (const v1::BoxSpec& box : spec.boxes()) {
    containers.push_back({.shape = OrientedBox(ToBox(box)), .id = box.id()});
  }
  return containers;
}

BoundsIndex IndexBoxes(std::span<const Container> containers, std::uint32_t first_box) {
  std::vector<std::pair<Bounds, ContainerKey>> entries;
  for (std::uint32_t index = first_box; index < containers.size(); ++index) {
    entries.emplace_back(SearchBounds(containers[index].shape.WorldBounds()), ContainerKey{index});
  }
  return BoundsIndex(entries);
}

}  // namespace

struct Geometry::Data {
  explicit Data(const v1::GeometrySpec& checked_spec)
      : spec(checked_spec),
        grid(spec.grid()),
        containers(ListContainers(spec, grid)),
        boxes(IndexBoxes(containers, grid.size())) {
    boxes_by_id.reserve(spec.boxes_size());
    for (std::uint32_t index = grid.size(); index < containers.size(); ++index) {
      boxes_by_id.emplace(containers[index].id, ContainerKey{index});
    }
  }

  const OrientedBox& ShapeOf(ContainerKey index) const { return containers[Raw(index)].shape; }
  double VolumeOf(ContainerKey index) const { return ShapeOf(index).volume(); }
  bool IsCell(ContainerKey index) const { return Raw(index) < grid.size(); }

  // The order that settles every tie: the smaller, then a box before a cell, then the earlier.
  bool Precedes(ContainerKey a, ContainerKey b) const {
    return std::tuple(VolumeOf(a), IsCell(a), a) < std::tuple(VolumeOf(b), IsCell(b), b);
  }

  void FindOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const;
  Candidate FindHome(const Vec3& position) const;

  // The steps of construction, in order.
  void LinkCells();
  absl::Status LinkBoxes();
  void FindParentAndIntruders(ContainerKey index);

  v1::GeometrySpec spec;
  Grid grid;
  std::vector<Container> containers;
  BoundsIndex boxes;
  absl::flat_hash_map<std::string_view, ContainerKey> boxes_by_id;
};

// Appends in ascending order.
void Geometry::Data::FindOverlapping(const Bounds& bounds, std::vector<ContainerKey>& found) const {
  grid.AppendOverlapping(bounds, found);
  const std::ptrdiff_t first_box = std::ssize(found);
  boxes.VisitOverlapping(bounds, [&](ContainerKey box) { found.push_back(box); });
  std::sort(found.begin() + first_box, found.end());
}

Candidate Geometry::Data::FindHome(const Vec3& position) const {
  Candidate best;
  if (grid.size() > 0) {
    best.container = grid.IndexOf(grid.NearestCell(position));
    // Asking the grid, not the cell, leaves no crack of rounding between two cells.
    best.distance = grid.Holds(position) ? 0 : ShapeOf(best.container).DistanceTo(position);
  }
  const auto consider = [&](ContainerKey box) {
    const double distance = ShapeOf(box).DistanceTo(position);
    if (distance < best.distance || (distance == best.distance && Precedes(box, best.container))) {
      best = {box, distance};
    }
  };
  boxes.VisitOverlapping({position, position}, consider);
  if (best.distance == 0) return best;
  boxes.VisitByDistance(position, [&](ContainerKey box, double least_distance) {
    consider(box);
    return least_distance <= best.distance;
  });
  return best;
}

void Geometry::Data::LinkCells() {
  std::vector<ContainerKey> found;
  for (std::uint32_t index = 0; index < grid.size(); ++index) {
    found.clear();
    grid.AppendOverlapping(SearchBounds(containers[index].shape.WorldBounds()), found);
    std::erase(found, ContainerKey{index});
    containers[index].neighbours = found;
  }
}

// Each box links itself to the containers before it, which keeps every list ascending.
absl::Status Geometry::Data::LinkBoxes() {
  std::size_t contacts = 0;
  std::vector<ContainerKey> found;
  for (std::uint32_t index = grid.size(); index < containers.size(); ++index) {
    Container& box = containers[index];
    found.clear();
    FindOverlapping(SearchBounds(box.shape.WorldBounds()), found);
    contacts += found.size() - 1;
    if (contacts > kMaxContacts) {
      return absl::InvalidArgumentError(
          absl::StrCat("too many containers overlap; expected at most ", kMaxContacts,
                       " contacts in all, and \"", box.id, "\" alone has ", found.size() - 1));
    }
    for (const ContainerKey other : found) {
      if (Raw(other) >= index) break;
      if (!box.shape.Touches(ShapeOf(other))) continue;
      box.neighbours.push_back(other);
      containers[Raw(other)].neighbours.push_back(ContainerKey{index});
    }
  }
  return absl::OkStatus();
}

void Geometry::Data::FindParentAndIntruders(ContainerKey index) {
  Container& container = containers[Raw(index)];
  std::vector<const OrientedBox*> smaller;
  for (const ContainerKey other : container.neighbours) {
    if (IsCell(index) && IsCell(other)) continue;
    if (VolumeOf(other) < VolumeOf(index)) smaller.push_back(&ShapeOf(other));
    // A parent comes later in the order, so identical boxes form a chain and never a cycle.
    const bool closer =
        Precedes(index, other) && (!container.parent || Precedes(other, *container.parent));
    if (closer && ShapeOf(other).Encloses(container.shape)) container.parent = other;
  }
  if (!smaller.empty()) {
    container.intruders = std::make_unique<const Intruders>(container.shape, std::move(smaller));
  }
}

absl::StatusOr<Geometry> Geometry::Create(const v1::GeometrySpec& spec) {
  if (const std::optional<SpecProblem> problem = FindProblem(spec)) {
    if (problem->table.empty()) return absl::InvalidArgumentError(problem->message);
    const std::string box =
        problem->table == "container" ? absl::StrCat("[", problem->box, "]") : "";
    return absl::InvalidArgumentError(
        absl::StrCat(problem->table, box, ".", problem->key, ": ", problem->message));
  }
  auto data = std::make_shared<Data>(spec);
  data->LinkCells();
  TESSERA_RETURN_IF_ERROR(data->LinkBoxes());
  for (std::uint32_t index = 0; index < data->containers.size(); ++index) {
    data->FindParentAndIntruders(ContainerKey{index});
  }
  return Geometry(std::move(data));
}

const v1::GeometrySpec& Geometry::spec() const { return data_->spec; }

std::size_t Geometry::size() const { return data_->containers.size(); }

std::optional<ContainerKey> Geometry::Find(std::string_view id) const {
  const auto box = data_->boxes_by_id.find(id);
  if (box != data_->boxes_by_id.end()) return box->second;
  return data_->grid.Find(id);
}

std::string Geometry::IdOf(ContainerKey container) const {
  return data_->containers[Raw(container)].id;
}

Box Geometry::BoxOf(ContainerKey container) const { return data_->ShapeOf(container).box(); }

std::optional<Cell> Geometry::CellOf(ContainerKey container) const {
  const Vec3 center = BoxOf(container).center;
  if (!data_->grid.Holds(center)) return std::nullopt;
  return data_->grid.NearestCell(center);
}

bool Geometry::IsCell(ContainerKey container) const { return data_->IsCell(container); }

std::optional<ContainerKey> Geometry::ParentOf(ContainerKey container) const {
  return data_->containers[Raw(container)].parent;
}

std::vector<ContainerKey> Geometry::NeighboursOf(ContainerKey container) const {
  return data_->containers[Raw(container)].neighbours;
}

double Geometry::DistanceTo(ContainerKey container, const Vec3& position) const {
  return data_->ShapeOf(container).DistanceTo(WithinReach(position));
}

ContainerKey Geometry::HomeOf(const Vec3& position, ScopeKey /*scope*/) const {
  return data_->FindHome(WithinReach(position)).container;
}

ContainerKey Geometry::Rehome(ContainerKey current, const Vec3& position) const {
  if (!IsFinite(position)) return current;
  const Candidate home = data_->FindHome(WithinReach(position));
  if (home.container == current) return current;
  const bool enters_smaller =
      home.distance == 0 && data_->VolumeOf(home.container) < data_->VolumeOf(current);
  const double gain = DistanceTo(current, position) - home.distance;
  return enters_smaller || gain > data_->spec.handover_hysteresis() ? home.container : current;
}

void Geometry::FindLeavers(ContainerKey current, std::span<const Vec3> positions,
                           std::vector<Leaver>& leavers) const {
  const Container& container = data_->containers[Raw(current)];
  for (std::size_t row = 0;; ++row) {
    row = SkipStayers(container.shape, container.intruders.get(), positions, row);
    if (row == positions.size()) return;
    const ContainerKey destination = Rehome(current, positions[row]);
    if (destination != current) leavers.push_back({static_cast<std::uint32_t>(row), destination});
  }
}

void Geometry::FindNear(const Vec3& low, const Vec3& high, double distance,
                        std::vector<ContainerKey>& found, ScopeKey /*scope*/) const {
  data_->FindOverlapping(SearchBounds(Bounds{low, high}.GrownBy(distance)), found);
}

}  // namespace tessera
