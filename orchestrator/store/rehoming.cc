#include "orchestrator/store/rehoming.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/strings/str_cat.h"
#include "common/entity_block.h"
#include "common/status.h"
#include "orchestrator/store/characters.h"
#include "orchestrator/store/resting.h"

namespace tessera::store {
namespace {

// Finds the position that decides where each entity of an image belongs.
class Anchors {
 public:
  explicit Anchors(const v1::Batch& image) {
    if (std::ranges::none_of(image.blocks(), &v1::EntityBlock::has_ride)) return;
    ForEachRow(image, [&](const v1::EntityBlock& block, std::size_t row) {
      rows_[IdAt(block, row)] = {&block, row};
    });
  }

  // Its own, or its outermost carrier's.
  Vec3 Of(const v1::EntityBlock& start, std::size_t row) const {
    const v1::EntityBlock* block = &start;
    // Only a damaged image has a cycle of carriers.
    for (std::size_t depth = 0; block->has_ride(); ++depth) {
      const auto carrier = rows_.find(EntityId{block->ride().carrier()});
      if (carrier == rows_.end() || depth == rows_.size()) return FrameOf(*block).position;
      std::tie(block, row) = carrier->second;
    }
    return PositionAt(*block, row);
  }

 private:
  absl::flat_hash_map<EntityId, std::pair<const v1::EntityBlock*, std::size_t>> rows_;
};

// Takes the block with its mark of creation out of an image.
std::optional<v1::EntityBlock> TakeMark(v1::Batch& image) {
  auto& blocks = *image.mutable_blocks();
  const auto found = std::ranges::find(blocks, kCreationMarkKind, &v1::EntityBlock::kind);
  if (found == blocks.end() || RowCount(*found) == 0) return std::nullopt;
  v1::EntityBlock mark = std::move(*found);
  blocks.erase(found);
  return mark;
}

// Tells which containers a change of geometry concerns. It need not be exact about an entity near
// a container's edge, since whoever opens a container sends its strays on.
class Change {
 public:
  Change(const Geometry& before, const Geometry& after)
      : before_(before), after_(after), keeps_world_(WorldOf(before) == WorldOf(after)) {}

  bool Spares(ContainerKey container) const {
    const ContainerType type = TypeOf(container);
    if (IsBoxless(container)) return true;
    if (!after_.Contains(container)) return false;
    if (type == ContainerType::kInstance) return SparesInstance(ScopeOf(container));
    if (keeps_world_) return true;
    return type == ContainerType::kOpenCell && Keeps(container) &&
           AuthoredAround(before_, container) == AuthoredAround(after_, container);
  }

 private:
  // What decides the containers of the public world.
  static std::string WorldOf(const Geometry& geometry) {
    v1::GeometrySpec world;
    *world.mutable_grid() = geometry.spec().grid();
    *world.mutable_boxes() = geometry.spec().boxes();
    return world.SerializeAsString();
  }

  static std::vector<Box> AuthoredAround(const Geometry& geometry, ContainerKey cell) {
    std::vector<Box> boxes;
    for (const ContainerKey other : geometry.NeighboursOf(cell)) {
      if (TypeOf(other) == ContainerType::kAuthored) boxes.push_back(geometry.BoxOf(other));
    }
    return boxes;
  }

  bool Keeps(ContainerKey container) const {
    return before_.Contains(container) && before_.NameOf(container) == after_.NameOf(container) &&
           before_.BoxOf(container) == after_.BoxOf(container);
  }

  bool SparesInstance(ScopeKey scope) const {
    const std::vector<ContainerKey> boxes = before_.ContainersOf(scope);
    return before_.LabelOf(scope) == after_.LabelOf(scope) && boxes == after_.ContainersOf(scope) &&
           std::ranges::all_of(boxes, [&](ContainerKey box) { return Keeps(box); });
  }

  const Geometry& before_;
  const Geometry& after_;
  const bool keeps_world_;
};

class Rehoming {
 public:
  Rehoming(Transaction& transaction, const Geometry& before, const Geometry& after)
      : transaction_(transaction), before_(before), after_(after) {}

  absl::Status Run() {
    const Change change(before_, after_);
    absl::btree_map<Epoch, v1::LeaseRecord> displaced;
    for (const auto& [epoch, lease] : transaction_.ledger().leases()) {
      if (!change.Spares(ContainerKey{lease.container()})) displaced[epoch] = lease;
    }
    for (const auto& [epoch, lease] : displaced) {
      TESSERA_RETURN_IF_ERROR(Empty(lease, /*stays=*/false));
    }
    // A container has one image, so those that were spared take in what has come to them.
    std::vector<v1::LeaseRecord> hosts;
    for (const auto& [container, home] : homes_) {
      const v1::LeaseRecord* lease = transaction_.ledger().TenureOf(container).lease;
      if (lease != nullptr) hosts.push_back(*lease);
    }
    for (const v1::LeaseRecord& lease : hosts)
      TESSERA_RETURN_IF_ERROR(Empty(lease, /*stays=*/true));
    for (auto& [container, home] : homes_) TESSERA_RETURN_IF_ERROR(Settle(container, home));
    return absl::OkStatus();
  }

 private:
  struct Home {
    v1::Batch image;
    // All that it has came from idle containers, the first of which was due to wake at this tick.
    bool idle = true;
    std::uint64_t wake_tick = 0;
    bool marked = false;
  };

  // Ends the lease.
  absl::StatusOr<v1::Batch> TakeImage(const v1::LeaseRecord& lease) {
    const ContainerKey container{lease.container()};
    // Not ReadImage: a statement that fails is worth trying again, whatever its code.
    TESSERA_ASSIGN_OR_RETURN(
        const std::vector<std::string> batches,
        ReadShelf(transaction_.database(), Shelf::Image(Epoch{lease.epoch()})));
    absl::StatusOr<v1::Batch> image = FoldImage(batches);
    if (!image.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the world file changes the container ", NameOf(container),
          ", whose entities cannot be moved because its save is damaged; undo that change, or "
          "restore the store from a backup (",
          image.status().message(), ")"));
    }
    TESSERA_RETURN_IF_ERROR(transaction_.Remove(Epoch{lease.epoch()}));
    if (IsOnDemand(container)) {
      TESSERA_RETURN_IF_ERROR(IndexResting(transaction_.database(), container, {}));
    }
    return image;
  }

  // As operators knew it.
  std::string NameOf(ContainerKey container) const {
    if (!before_.Contains(container)) return before_.IdOf(container);
    const std::string scope = before_.LabelOf(ScopeOf(container));
    return absl::StrCat(scope, scope.empty() ? "" : "/", before_.NameOf(container));
  }

  // Takes its entities to their homes. If it `stays`, it is the home of them all.
  absl::Status Empty(const v1::LeaseRecord& lease, bool stays) {
    TESSERA_ASSIGN_OR_RETURN(v1::Batch image, TakeImage(lease));
    const std::optional<v1::EntityBlock> mark = TakeMark(image);
    const ContainerKey container{lease.container()};
    const Geometry::Instance instance = before_.InstanceOf(ScopeOf(container));
    const std::optional<ScopeKey> scope = after_.FindScope(instance.scope, instance.number);
    if (!scope) {
      if (EntityCount(image) == 0) return absl::OkStatus();
      return absl::InvalidArgumentError(absl::StrCat(
          "the world file has no scope \"", instance.scope, "\", but entities are saved in ",
          before_.LabelOf(ScopeOf(container)), "; put a [[container]] with that scope back"));
    }
    absl::btree_set<ContainerKey> heirs;
    const Anchors anchors(image);
    ForEachRow(image, [&](const v1::EntityBlock& block, std::size_t row) {
      const ContainerKey home = stays ? container : after_.HomeOf(anchors.Of(block, row), *scope);
      AppendRow(block, row, homes_[home].image);
      heirs.insert(home);
    });
    if (mark) {
      for (const ContainerKey heir : HeirsOfMark(container, *scope, heirs)) {
        if (!IsOnDemand(heir)) continue;
        Mark(*mark, homes_[heir]);
        heirs.insert(heir);
      }
    }
    for (const ContainerKey heir : heirs) {
      Home& home = homes_[heir];
      home.idle &= lease.idle();
      if (lease.wake_tick() != 0 && (home.wake_tick == 0 || lease.wake_tick() < home.wake_tick)) {
        home.wake_tick = lease.wake_tick();
      }
    }
    return absl::OkStatus();
  }

  // The same container if there still is one, and otherwise those that took its place.
  absl::btree_set<ContainerKey> HeirsOfMark(ContainerKey container, ScopeKey scope,
                                            absl::btree_set<ContainerKey> heirs) const {
    const Box box = before_.BoxOf(container);
    const std::string name = before_.NameOf(container);
    const bool is_cell = scope == kPublicScope;
    const std::optional<ContainerKey> namesake =
        after_.Find(is_cell ? name : absl::StrCat(after_.LabelOf(scope), "/", name));
    if (namesake && (!is_cell || after_.BoxOf(*namesake) == box)) return {*namesake};
    if (is_cell) heirs.insert(after_.HomeOf(box.center));
    return heirs;
  }

  // One mark may have several heirs, so each gets a new one.
  void Mark(v1::EntityBlock mark, Home& home) {
    if (std::exchange(home.marked, true)) return;
    if (marks_made_ % kIdsInBlock == 0) id_block_ = transaction_.NewIdBlock();
    const EntityId id = MintedId(kNoWorker, id_block_, marks_made_++ % kIdsInBlock);
    mark.set_ids(&id, sizeof(id));
    AppendRow(mark, 0, home.image);
  }

  absl::Status Settle(ContainerKey container, Home& home) {
    home.image.set_container(Raw(container));
    TESSERA_ASSIGN_OR_RETURN(const BlobId blob,
                             transaction_.shelves().Stage(home.image.SerializeAsString()));
    TESSERA_RETURN_IF_ERROR(transaction_.Rest(container, blob, EntityCount(home.image)));
    v1::LeaseRecord lease = *transaction_.ledger().TenureOf(container).lease;
    TESSERA_RETURN_IF_ERROR(
        IndexCharacters(transaction_.database(), home.image, Shelf::Image(Epoch{lease.epoch()})));
    if (!home.idle || !IsOnDemand(container)) return absl::OkStatus();
    lease.set_idle(true);
    lease.set_wake_tick(home.wake_tick);
    transaction_.Put(lease);
    std::vector<EntityId> ids;
    ForEachRow(home.image, [&](const v1::EntityBlock& block, std::size_t row) {
      ids.push_back(IdAt(block, row));
    });
    return IndexResting(transaction_.database(), container, std::move(ids));
  }

  Transaction& transaction_;
  const Geometry& before_;
  const Geometry& after_;
  absl::btree_map<ContainerKey, Home> homes_;
  std::uint64_t id_block_ = 0;
  std::uint64_t marks_made_ = 0;
};

}  // namespace

absl::Status RehomeAll(Transaction& transaction, const Geometry& before, const Geometry& after) {
  return Rehoming(transaction, before, after).Run();
}

}  // namespace tessera::store
