// Entities that share a floor, a layout and a presence, as columns that know what has been saved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/entity_block.h"
#include "tessera/internal/runtime.h"
#include "tessera/v1/traits.pb.h"
#include "worker/sim/directory.h"
#include "worker/sim/layouts.h"

namespace tessera::worker {

class Floor;

// What one entity takes in a batch, without its traits.
constexpr std::size_t RowBytes(std::size_t state_size) {
  return sizeof(EntityId) + sizeof(Hops) + sizeof(Vec3) + state_size;
}

// What sets a table apart from the others on its floor.
struct TableKey {
  std::size_t slot = 0;
  v1::Presence presence = v1::PRESENCE_AWAKE;
  // For awake entities of a kind with a tick interval: the turn that they take.
  std::uint32_t turn = 0;

  friend auto operator<=>(const TableKey&, const TableKey&) = default;
};

// The rows are in two parts. The settled ones come first, in an order that does not depend on where
// the container is. The arrivals follow, until they are sorted by id and join them.
class Table {
 public:
  Table(const Layout& layout, TableKey key, Floor& floor);
  ~Table();

  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  const Layout& layout() const { return layout_; }
  const TableKey& key() const { return key_; }
  v1::Presence presence() const { return key_.presence; }
  Floor& floor() const { return floor_; }
  // The game's tick may change any row. Other tables change only by the calls below.
  bool is_awake() const { return presence() == v1::PRESENCE_AWAKE && layout_.kind != nullptr; }
  // Rises when a row comes, goes, changes its place or is edited, but not when the tick writes.
  std::uint64_t version() const { return version_; }

  std::size_t size() const { return ids_.size(); }
  bool empty() const { return ids_.empty(); }
  std::size_t settled() const { return settled_; }
  std::size_t state_size() const { return state_size_; }
  std::size_t row_bytes() const { return RowBytes(state_size_); }

  std::span<const EntityId> ids() const { return ids_; }
  std::span<const Hops> hops() const { return hops_; }
  // In the floor's frame.
  std::span<const Vec3> positions() const { return positions_; }
  std::span<const std::byte> states() const { return states_; }
  const std::byte* StateAt(std::size_t row) const { return states_.data() + row * state_size_; }
  // Null for most.
  const v1::Traits* TraitsAt(std::size_t row) const { return traits_[row].get(); }

  // `count` rows from `first`, for game code.
  internal::Columns ColumnsForGame(std::size_t first, std::size_t count);

  // An edited row is in the next save, even if its kind is saved less often.
  v1::Traits& EditTraits(std::size_t row);
  Vec3& EditPosition(std::size_t row);
  std::byte* EditState(std::size_t row);

  // Rows are added at the end, as unsaved arrivals.
  void Add(EntityId id, Hops hops, const Vec3& position, const void* state,
           std::unique_ptr<v1::Traits> traits = nullptr);
  // Other rows change their places.
  void Remove(std::size_t row);
  // Both at once, between tables of one layout.
  void MoveRow(std::size_t row, Table& to);
  void MoveAll(Table& to);

  void SortArrivals() {
    if (settled_ != size()) SortFrom(settled_);
    SettleArrivals();
  }
  // Settles them as they lie.
  void SettleArrivals() { settled_ = size(); }

  // From now, notes the rows that are edited or that get another entity.
  void WatchRows() {
    touched_.clear();
    watched_ = true;
  }
  // Those rows, perhaps repeated or past the end. Nothing if any row may have changed.
  std::optional<std::span<const std::uint32_t>> touched_rows() const {
    return watched_ ? std::optional(std::span(touched_)) : std::nullopt;
  }

  // Each of these appends the rows that a save lacks to `rows`, and counts them as saved.
  // Rows that are new or edited.
  void TakeEditedRows(std::vector<std::uint32_t>& rows);
  // Those, and the rows that the tick has changed or that their floor has carried elsewhere.
  void TakeChangedRows(std::vector<std::uint32_t>& rows);

  // For SaveHistory: its container's age, in seconds, at the latest TakeChangedRows.
  double compared_at = 0;

 private:
  // A hash of a row's position and state, which is odd, or one of two even marks.
  using Fingerprint = std::uint64_t;
  static constexpr Fingerprint kNeverSaved = 0;
  static constexpr Fingerprint kEdited = 2;

  void MarkEdited(std::size_t row);
  void Touch(std::size_t row);
  // Adds them to the container's sums, or with a sign of -1 takes them off.
  void Count(const v1::Traits& traits, int sign);
  std::unique_ptr<v1::Traits> TakeTraits(std::size_t row);
  void Enlist(std::size_t row);
  // Tells the directory and the next save that a row is going.
  void Strike(std::size_t row);
  void SortFrom(std::size_t first);
  void ShiftRow(std::size_t from, std::size_t to);
  void Truncate(std::size_t rows);

  const Layout& layout_;
  const TableKey key_;
  Floor& floor_;
  Directory* const directory_;
  const std::size_t state_size_;
  std::size_t settled_ = 0;
  std::vector<EntityId> ids_;
  std::vector<Hops> hops_;
  std::vector<Vec3> positions_;
  std::vector<std::byte> states_;
  std::vector<std::unique_ptr<v1::Traits>> traits_;
  std::vector<Fingerprint> saved_;
  bool watched_ = false;
  std::vector<std::uint32_t> touched_;
  std::uint64_t version_ = 0;
  std::uint64_t saved_version_ = 0;
  Pose saved_frame_;
};

}  // namespace tessera::worker
