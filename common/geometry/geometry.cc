#include "common/geometry/geometry.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/geometry/container_id.h"
#include "common/geometry/layout.h"
#include "common/geometry/runtime_boxes.h"
#include "common/geometry/scopes.h"
#include "common/geometry/space.h"
#include "common/geometry/spec.h"
#include "common/status.h"
#include "tessera/v1/world.pb.h"

namespace tessera {
namespace {

absl::Status ToStatus(const SpecProblem& problem) {
  if (problem.table.empty()) return absl::InvalidArgumentError(problem.message);
  const std::string scope = problem.scope ? absl::StrCat("scope[", *problem.scope, "].") : "";
  const std::string box = problem.table == "container" ? absl::StrCat("[", problem.box, "]") : "";
  return absl::InvalidArgumentError(
      absl::StrCat(scope, problem.table, box, ".", problem.key, ": ", problem.message));
}

RuntimeBoxes::Entry ToEntry(const v1::BoxSpec& box) { return {OrientedBox(ToBox(box)), box.id()}; }

bool AreAlike(const RuntimeBoxes& a, const RuntimeBoxes& b) {
  const std::vector<ContainerKey> keys = a.Keys();
  return keys == b.Keys() && std::ranges::all_of(keys, [&](ContainerKey key) {
           return a.Find(key)->shape.box() == b.Find(key)->shape.box();
         });
}

}  // namespace

struct Geometry::Authored {
  v1::GeometrySpec spec;
  std::unique_ptr<const Layout> world;
  Scopes scopes;
};

absl::StatusOr<Geometry> Geometry::Create(const v1::GeometrySpec& spec) {
  if (const std::optional<SpecProblem> problem = FindProblem(spec)) return ToStatus(*problem);
  TESSERA_ASSIGN_OR_RETURN(std::unique_ptr<const Layout> world,
                           Layout::Create(spec.grid(), spec.boxes()));
  TESSERA_ASSIGN_OR_RETURN(Scopes scopes, Scopes::Create(spec));
  return Geometry(
      std::make_shared<const Authored>(Authored{spec, std::move(world), std::move(scopes)}));
}

Geometry::Geometry(std::shared_ptr<const Authored> authored)
    : authored_(std::move(authored)), runtime_(std::make_shared<RuntimeBoxes>(*authored_->world)) {}

const v1::GeometrySpec& Geometry::spec() const { return authored_->spec; }

std::size_t Geometry::size() const { return authored_->world->size(); }

std::optional<Space> Geometry::SpaceOf(ScopeKey scope) const {
  const double hysteresis = authored_->spec.handover_hysteresis();
  if (scope == kPublicScope) {
    return Space(scope, *authored_->world, runtime_->empty() ? nullptr : &*runtime_, hysteresis);
  }
  const Layout* layout = authored_->scopes.LayoutOf(scope);
  if (layout == nullptr) return std::nullopt;
  return Space(scope, *layout, nullptr, hysteresis);
}

std::optional<Space> Geometry::SpaceWith(ContainerKey container) const {
  const std::optional<Space> space = SpaceOf(ScopeOf(container));
  return space && space->Contains(container) ? space : std::nullopt;
}

bool Geometry::Contains(ContainerKey container) const {
  const std::uint64_t placeless = Raw(container) - Raw(KeyOf(ContainerType::kPlaceless, 0));
  return placeless < kPlacelessContainers || SpaceWith(container).has_value();
}

std::optional<ContainerKey> Geometry::FindFixed(std::string_view name) const {
  const std::optional<ContainerKey> found = authored_->world->Find(name);
  return found ? found : authored_->scopes.FindContainer(name);
}

std::optional<ContainerKey> Geometry::Find(std::string_view id) const {
  if (const std::optional<ContainerKey> fixed = FindFixed(id)) return fixed;
  if (runtime_->Find(id) != nullptr) return RuntimeKeyOf(id);
  const std::optional<ContainerKey> key = KeyFromId(id);
  return key && Raw(*key) >= size() && Contains(*key) ? key : std::nullopt;
}

std::string Geometry::IdOf(ContainerKey container) const {
  if (Raw(container) < size()) return authored_->world->NameOf(container);
  return IdFromKey(container);
}

std::string Geometry::NameOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  return space ? space->NameOf(container) : "";
}

Box Geometry::BoxOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  return space ? space->ShapeOf(container).box() : Box{};
}

std::optional<ScopeKey> Geometry::FindScope(std::string_view name, std::uint64_t instance) const {
  return name.empty() ? kPublicScope : authored_->scopes.Find(name, instance);
}

Geometry::Instance Geometry::InstanceOf(ScopeKey scope) const {
  return authored_->scopes.InstanceOf(scope);
}

std::string Geometry::LabelOf(ScopeKey scope) const {
  const Instance instance = InstanceOf(scope);
  return instance.scope.empty() ? "" : absl::StrCat(instance.scope, "/", instance.number);
}

std::vector<ContainerKey> Geometry::ContainersOf(ScopeKey scope) const {
  const Layout* layout = authored_->scopes.LayoutOf(scope);
  std::vector<ContainerKey> containers(layout == nullptr ? 0 : layout->size());
  for (std::size_t box = 0; box < containers.size(); ++box) {
    containers[box] = ContainerKey{Raw(scope) + box};
  }
  return containers;
}

absl::Status Geometry::Check(const v1::ContainerEdit& edit) const {
  const std::string& name = edit.box().id();
  if (FindFixed(name)) {
    return absl::InvalidArgumentError("the world file has a container of that name");
  }
  if (edit.remove()) {
    if (runtime_->Find(name) != nullptr) return absl::OkStatus();
    return absl::NotFoundError("there is no runtime container of that name");
  }
  if (const std::optional<SpecProblem> problem = FindProblem(edit.box())) {
    return absl::InvalidArgumentError(absl::StrCat(problem->key, ": ", problem->message));
  }
  return runtime_->CheckRoom(ToEntry(edit.box()));
}

void Geometry::Apply(std::span<const v1::ContainerEdit* const> edits, bool whole) {
  if (whole) {
    Geometry fresh(authored_);
    fresh.Apply(edits, false);
    if (AreAlike(*fresh.runtime_, *runtime_)) return;
    runtime_ = fresh.runtime_;
    ++revision_;
    return;
  }
  bool changed = false;
  for (const v1::ContainerEdit* edit : edits) {
    if (!Check(*edit).ok()) continue;
    const RuntimeBoxes::Entry* old = runtime_->Find(edit->box().id());
    if (edit->remove()) {
      runtime_.Edit().Remove(RuntimeKeyOf(edit->box().id()));
    } else if (old == nullptr || old->shape.box() != ToBox(edit->box())) {
      runtime_.Edit().Put(ToEntry(edit->box()));
    } else {
      continue;
    }
    changed = true;
  }
  if (!changed) return;
  runtime_.Edit().Settle();
  ++revision_;
}

std::vector<ContainerKey> Geometry::RuntimeContainers() const { return runtime_->Keys(); }

std::uint64_t Geometry::revision() const { return revision_; }

std::optional<Cell> Geometry::CellOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  if (!space) return std::nullopt;
  const Vec3 center = space->ShapeOf(container).box().center;
  if (!space->grid().Holds(center)) return std::nullopt;
  return space->grid().NearestCell(center);
}

bool Geometry::IsCell(ContainerKey container) const {
  return authored_->world->grid().Contains(container);
}

std::optional<ContainerKey> Geometry::ParentOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  return space ? space->ParentOf(container) : std::nullopt;
}

std::vector<ContainerKey> Geometry::NeighboursOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  return space ? space->NeighboursOf(container) : std::vector<ContainerKey>();
}

double Geometry::DistanceTo(ContainerKey container, const Vec3& position) const {
  const std::optional<Space> space = SpaceWith(container);
  return space ? space->DistanceTo(container, position) : std::numeric_limits<double>::infinity();
}

ContainerKey Geometry::HomeOf(const Vec3& position, ScopeKey scope) const {
  const std::optional<Space> space = SpaceOf(scope);
  return space ? space->HomeOf(position) : ContainerKey{Raw(scope)};
}

ContainerKey Geometry::Rehome(ContainerKey current, const Vec3& position) const {
  const std::optional<Space> space = SpaceOf(ScopeOf(current));
  return space ? space->Rehome(current, position) : current;
}

void Geometry::FindLeavers(ContainerKey current, std::span<const Vec3> positions,
                           std::vector<Leaver>& leavers) const {
  const std::optional<Space> space = SpaceOf(ScopeOf(current));
  if (space) space->FindLeavers(current, positions, leavers);
}

void Geometry::FindNear(const Vec3& low, const Vec3& high, double distance,
                        std::vector<ContainerKey>& found, ScopeKey scope) const {
  const std::optional<Space> space = SpaceOf(scope);
  if (space) space->FindOverlapping(SearchBounds(Bounds{low, high}.GrownBy(distance)), found);
}

}  // namespace tessera
