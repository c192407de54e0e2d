#include "common/geometry/geometry.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/geometry/container_id.h"
#include "common/geometry/layout.h"
#include "common/geometry/partitions.h"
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

bool AreAlike(const v1::Cuts& a, const v1::Cuts& b) {
  return a.SerializeAsString() == b.SerializeAsString();
}

bool AreAlike(const Partitions& a, const Partitions& b) {
  const std::vector<ContainerKey> wholes = a.Wholes();
  return wholes == b.Wholes() && std::ranges::all_of(wholes, [&](ContainerKey whole) {
           return AreAlike(a.Find(whole)->cuts(), b.Find(whole)->cuts());
         });
}

// The container must have a box.
OrientedBox ShapeOf(const Space& space, const Partitions& partitions, ContainerKey container) {
  const Partition* partition = partitions.Find(container);
  return partition != nullptr ? partition->Find(container)->shape : space.ShapeOf(container);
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
    : authored_(std::move(authored)),
      runtime_(std::make_shared<RuntimeBoxes>(*authored_->world)),
      partitions_(std::make_shared<Partitions>()) {}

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
  if (const Partition* partition = partitions_->Find(container)) {
    if (partition->Find(container) == nullptr) return std::nullopt;
    container = partition->whole();
  }
  return space && space->Contains(container) ? space : std::nullopt;
}

bool Geometry::Contains(ContainerKey container) const {
  const std::uint64_t placeless = Raw(container) - Raw(KeyOf(ContainerType::kPlaceless, 0));
  return placeless < kPlacelessContainers || IsHome(container) || SpaceWith(container).has_value();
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
  return space ? space->NameOf(WholeOf(container)) : "";
}

Box Geometry::BoxOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  return space ? ShapeOf(*space, *partitions_, container).box() : Box{};
}

ContainerKey Geometry::WholeOf(ContainerKey container) const {
  if (TypeOf(container) != ContainerType::kPart) return container;
  const Partition* partition = partitions_->Find(container);
  return partition != nullptr ? partition->whole() : container;
}

Box Geometry::WholeBoxOf(ContainerKey container) const {
  const ContainerKey whole = WholeOf(container);
  const std::optional<Space> space = SpaceWith(whole);
  return space ? space->ShapeOf(whole).box() : Box{};
}

std::vector<ContainerKey> Geometry::PiecesOf(ContainerKey container) const {
  std::vector<ContainerKey> pieces = {WholeOf(container)};
  if (const v1::Cuts* cuts = CutsOf(container)) {
    for (const v1::Cut& cut : cuts->cuts()) pieces.push_back(ContainerKey{cut.part()});
  }
  return pieces;
}

bool Geometry::IsSplit(ContainerKey container) const {
  const Partition* partition = partitions_->Find(container);
  return partition != nullptr && partition->pieces().size() > 1 &&
         partition->Find(container) != nullptr;
}

const v1::Cuts* Geometry::CutsOf(ContainerKey container) const {
  const Partition* partition = partitions_->Find(container);
  return partition != nullptr ? &partition->cuts() : nullptr;
}

std::vector<ContainerKey> Geometry::Wholes() const { return partitions_->Wholes(); }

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

absl::StatusOr<Partition> Geometry::PartitionFor(const v1::Cuts& cuts) const {
  const ContainerKey whole{cuts.whole()};
  // The former parts of a removed container outlive it.
  if (TypeOf(whole) > ContainerType::kOpenCell || !(cuts.cuts().empty() || Contains(whole))) {
    return absl::InvalidArgumentError("only a container of the public world can be split");
  }
  if (CutsOf(whole) == nullptr && partitions_->size() == kMaxPartitions) {
    return absl::ResourceExhaustedError(
        absl::StrCat(kMaxPartitions, " containers are split already"));
  }
  return Partition::Create(cuts, OrientedBox(WholeBoxOf(whole)));
}

absl::Status Geometry::Check(const v1::ContainerEdit& edit) const {
  if (edit.has_cuts()) return PartitionFor(edit.cuts()).status();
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
    if (AreAlike(*fresh.runtime_, *runtime_) && AreAlike(*fresh.partitions_, *partitions_)) return;
    runtime_ = fresh.runtime_;
    partitions_ = fresh.partitions_;
    ++revision_;
    return;
  }
  bool boxes_changed = false;
  bool cuts_changed = false;
  for (const v1::ContainerEdit* edit : edits) {
    if (edit->has_cuts()) {
      cuts_changed |= ApplyCuts(edit->cuts());
    } else {
      boxes_changed |= ApplyBox(*edit);
    }
  }
  if (boxes_changed) runtime_.Edit().Settle();
  if (boxes_changed || cuts_changed) ++revision_;
}

bool Geometry::ApplyBox(const v1::ContainerEdit& edit) {
  if (!Check(edit).ok()) return false;
  const ContainerKey container = RuntimeKeyOf(edit.box().id());
  const RuntimeBoxes::Entry* old = runtime_->Find(edit.box().id());
  if (edit.remove()) {
    runtime_.Edit().Remove(container);
  } else if (old == nullptr || old->shape.box() != ToBox(edit.box())) {
    runtime_.Edit().Put(ToEntry(edit.box()));
  } else {
    return false;
  }
  // Its cuts were made for its old shape.
  if (const v1::Cuts* cuts = CutsOf(container)) {
    absl::StatusOr<Partition> merged = PartitionFor(WithoutAnyPart(*cuts));
    if (merged.ok()) partitions_.Edit().Put(*std::move(merged));
  }
  return true;
}

bool Geometry::ApplyCuts(const v1::Cuts& cuts) {
  const v1::Cuts* old = CutsOf(ContainerKey{cuts.whole()});
  const bool is_blank = cuts.cuts().empty() && cuts.former_parts().empty();
  if (old != nullptr ? AreAlike(*old, cuts) : is_blank) return false;
  absl::StatusOr<Partition> partition = PartitionFor(cuts);
  if (!partition.ok()) return false;
  partitions_.Edit().Put(*std::move(partition));
  return true;
}

std::vector<ContainerKey> Geometry::RuntimeContainers() const { return runtime_->Keys(); }

std::uint64_t Geometry::revision() const { return revision_; }

std::optional<Cell> Geometry::CellOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  if (!space) return std::nullopt;
  const Vec3 center = space->ShapeOf(WholeOf(container)).box().center;
  if (!space->grid().Holds(center)) return std::nullopt;
  return space->grid().NearestCell(center);
}

bool Geometry::IsCell(ContainerKey container) const {
  return authored_->world->grid().Contains(container);
}

std::optional<ContainerKey> Geometry::ParentOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  return space ? space->ParentOf(WholeOf(container)) : std::nullopt;
}

std::vector<ContainerKey> Geometry::NeighboursOf(ContainerKey container) const {
  const std::optional<Space> space = SpaceWith(container);
  if (!space) return {};
  if (partitions_->empty()) return space->NeighboursOf(container);
  return partitions_->NeighboursOf(*space, container);
}

double Geometry::DistanceTo(ContainerKey container, const Vec3& position) const {
  const std::optional<Space> space = SpaceWith(container);
  if (!space) return std::numeric_limits<double>::infinity();
  return ShapeOf(*space, *partitions_, container).DistanceTo(WithinReach(position));
}

ContainerKey Geometry::HomeOf(const Vec3& position, ScopeKey scope) const {
  const std::optional<Space> space = SpaceOf(scope);
  return space ? partitions_->Refine(space->HomeOf(position), position) : ContainerKey{Raw(scope)};
}

ContainerKey Geometry::Rehome(ContainerKey current, const Vec3& position) const {
  const std::optional<Space> space = SpaceOf(ScopeOf(current));
  return space ? partitions_->Rehome(*space, current, position) : current;
}

void Geometry::FindLeavers(ContainerKey current, std::span<const Vec3> positions,
                           std::vector<Leaver>& leavers) const {
  const std::optional<Space> space = SpaceOf(ScopeOf(current));
  if (space) partitions_->FindLeavers(*space, current, positions, leavers);
}

void Geometry::FindNear(const Vec3& low, const Vec3& high, double distance,
                        std::vector<ContainerKey>& found, ScopeKey scope) const {
  const std::optional<Space> space = SpaceOf(scope);
  if (!space) return;
  const Bounds bounds = SearchBounds(Bounds{low, high}.GrownBy(distance));
  const std::size_t first = found.size();
  space->FindOverlapping(bounds, found);
  if (!partitions_->empty()) partitions_->Refine(bounds, first, found);
}

}  // namespace tessera
