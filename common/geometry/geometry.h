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
#include "common/geometry/copy_on_write.h"
#include "common/geometry/keys.h"
#include "common/ids.h"

namespace tessera {

namespace v1 {
class ContainerEdit;
class Cuts;
class GeometrySpec;
}  // namespace v1

class Partition;
class Partitions;
class RuntimeBoxes;
class Space;

struct Cell {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t z = 0;

  friend auto operator<=>(const Cell&, const Cell&) = default;
};

// A position that has left its container.
struct Leaver {
  std::uint32_t row;
  ContainerKey destination;
};

// The world file's containers, those that follow from it (the cells of an unbounded grid, and the
// instances of scopes), the runtime containers, and the parts of those that are split. A copy is
// cheap, and is a snapshot that later edits do not reach; so whatever must follow the edits holds a
// reference.
//
// Any key may be asked about. One that it does not contain has an id, but no box or neighbours.
class Geometry {
 public:
  static absl::StatusOr<Geometry> Create(const v1::GeometrySpec& spec);

  const v1::GeometrySpec& spec() const;
  // How many containers are authored. Their keys are the numbers below this.
  std::size_t size() const;

  // Whether the container exists, or would if it were wanted.
  bool Contains(ContainerKey container) const;
  // By id or by name, which for a box of an instance is like "cellar/42/hall".
  std::optional<ContainerKey> Find(std::string_view id) const;
  // Unique. For all but authored containers, "rt_" and the key in decimal.
  std::string IdOf(ContainerKey container) const;
  // What its maker called it: "harbour", "cell_-3_0_7", or "hall" in each instance of a scope.
  // Empty if it has no box.
  std::string NameOf(ContainerKey container) const;
  Box BoxOf(ContainerKey container) const;

  // Scopes. The empty name is the public world's. Only an instance's low kInstanceBits count.
  struct Instance {
    std::string scope;
    std::uint64_t number = 0;
  };
  std::optional<ScopeKey> FindScope(std::string_view name, std::uint64_t instance) const;
  Instance InstanceOf(ScopeKey scope) const;
  // "cellar/42", or empty for the public world.
  std::string LabelOf(ScopeKey scope) const;
  // Of an instance of a scope, in ascending order.
  std::vector<ContainerKey> ContainersOf(ScopeKey scope) const;

  // Runtime containers. Check says why an edit would be refused, and Apply skips such edits.
  absl::Status Check(const v1::ContainerEdit& edit) const;
  // With `whole`, the edits replace all the runtime containers and cuts that there were.
  void Apply(std::span<const v1::ContainerEdit* const> edits, bool whole);
  // In ascending order.
  std::vector<ContainerKey> RuntimeContainers() const;
  // Rises whenever Apply changes anything.
  std::uint64_t revision() const;

  // Splitting. A container that is split, a whole, has pieces: one keeps its key, and the others
  // are parts. Every other method takes a key to mean the piece, but a part has its whole's name.

  // The container itself, unless it is a part or a former part.
  ContainerKey WholeOf(ContainerKey container) const;
  Box WholeBoxOf(ContainerKey container) const;
  // All the pieces of its whole in ascending order, so the whole's key first.
  std::vector<ContainerKey> PiecesOf(ContainerKey container) const;
  // It is one of several pieces.
  bool IsSplit(ContainerKey container) const;
  // Of its whole. Null if that has neither parts nor former parts. It lasts until the next Apply.
  const v1::Cuts* CutsOf(ContainerKey container) const;
  // Those that have a CutsOf, in ascending order.
  std::vector<ContainerKey> Wholes() const;

  // In a world with a grid: the cell that the container is, or that its centre lies in.
  std::optional<Cell> CellOf(ContainerKey container) const;
  bool IsCell(ContainerKey container) const;

  // The smallest other container that encloses this one.
  std::optional<ContainerKey> ParentOf(ContainerKey container) const;

  // The containers of its scope that touch or overlap this one, in ascending order.
  std::vector<ContainerKey> NeighboursOf(ContainerKey container) const;

  // Zero inside the container, and infinite if it has no box.
  double DistanceTo(ContainerKey container, const Vec3& position) const;

  // The smallest container that holds the position, or else the nearest. Of two that tie, a box
  // wins over a cell, and then the earlier. A coordinate that is not a number counts as zero.
  ContainerKey HomeOf(const Vec3& position, ScopeKey scope = kPublicScope) const;

  // Where an entity that is now in `current` belongs. It enters a smaller container at that
  // container's surface, but leaves its own only once its home is nearer by more than the
  // hysteresis. It keeps to its scope, and always leaves a container that has been removed.
  // Otherwise, a position that is not finite stays, as does a placeless entity.
  ContainerKey Rehome(ContainerKey current, const Vec3& position) const;

  // Rehome for all of a container's entities: appends those that leave, in row order.
  void FindLeavers(ContainerKey current, std::span<const Vec3> positions,
                   std::vector<Leaver>& leavers) const;

  // Appends, in ascending order, at least every container of the scope that comes within `distance`
  // of the axis-aligned box from `low` to `high`. Of an unbounded grid it appends at most 65,536
  // cells, which are those around the middle of the box.
  void FindNear(const Vec3& low, const Vec3& high, double distance,
                std::vector<ContainerKey>& found, ScopeKey scope = kPublicScope) const;

 private:
  struct Authored;
  explicit Geometry(std::shared_ptr<const Authored> authored);

  // Nothing for the scope of placeless entities, or for one that the world file lacks.
  std::optional<Space> SpaceOf(ScopeKey scope) const;
  // Nothing if the container has no box. The space knows only its whole.
  std::optional<Space> SpaceWith(ContainerKey container) const;
  // The container of this name that is not a runtime container.
  std::optional<ContainerKey> FindFixed(std::string_view name) const;
  absl::StatusOr<Partition> PartitionFor(const v1::Cuts& cuts) const;
  // These return whether they changed anything.
  bool ApplyBox(const v1::ContainerEdit& edit);
  bool ApplyCuts(const v1::Cuts& cuts);

  std::shared_ptr<const Authored> authored_;
  CopyOnWrite<RuntimeBoxes> runtime_;
  CopyOnWrite<Partitions> partitions_;
  std::uint64_t revision_ = 0;
};

}  // namespace tessera
