// One container's entities of one layout, as columns that know what has been saved of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "common/entity_block.h"
#include "tessera/internal/runtime.h"
#include "worker/sim/layouts.h"

namespace tessera::worker {

class Table {
 public:
  explicit Table(const Layout& layout)
      : layout_(&layout), state_size_(layout.header.state_size()) {}

  const Layout& layout() const { return *layout_; }
  std::size_t size() const { return ids_.size(); }
  bool empty() const { return ids_.empty(); }
  std::size_t state_size() const { return state_size_; }
  // What one entity takes in a batch.
  std::size_t row_bytes() const {
    return sizeof(EntityId) + sizeof(Hops) + sizeof(Vec3) + state_size_;
  }

  std::span<const EntityId> ids() const { return ids_; }
  std::span<const Hops> hops() const { return hops_; }
  std::span<const Vec3> positions() const { return positions_; }
  std::span<const std::byte> states() const { return states_; }
  const std::byte* StateAt(std::size_t row) const { return states_.data() + row * state_size_; }

  internal::Columns ColumnsForGame() {
    return {size(), ids_.data(), positions_.data(), states_.data()};
  }
  v1::EntityBlock ToBlock() const;

  // Rows are added at the end, as unsaved arrivals.
  void Add(EntityId id, Hops hops, const Vec3& position, const void* state);
  void AddRowOf(const Table& other, std::size_t row);

  // Settles the arrivals by id, so that the order of rows does not depend on who sent what when.
  void SortArrivals() {
    if (settled_ != size()) SortFrom(settled_);
    SettleArrivals();
  }
  // Settles them as they lie.
  void SettleArrivals() { settled_ = size(); }

  // The last row takes its place, so remove several from the back. All rows must be settled.
  void Remove(std::size_t row);

  // Each of these appends the rows that a save lacks to `rows`, and counts them as saved.
  // Rows that no save holds at all.
  void TakeNewRows(std::vector<std::uint32_t>& rows);
  // Those, and the rows that differ from what was saved.
  void TakeChangedRows(std::vector<std::uint32_t>& rows);

  // The entities that a save holds and that have gone since; never more than were saved.
  std::vector<EntityId> TakeRemoved() { return std::exchange(removed_, {}); }

 private:
  // A hash of a row's position and state. Its id and hops cannot change while it is in the table.
  using Fingerprint = std::uint64_t;
  static constexpr Fingerprint kNeverSaved = 0;

  void SortFrom(std::size_t first);
  void CopyRow(const Table& from, std::size_t from_row, std::size_t to_row);
  void Truncate(std::size_t rows);

  const Layout* layout_;
  std::size_t state_size_;
  std::size_t settled_ = 0;
  std::vector<EntityId> ids_;
  std::vector<Hops> hops_;
  std::vector<Vec3> positions_;
  std::vector<std::byte> states_;
  std::vector<Fingerprint> saved_;
  std::vector<EntityId> removed_;
};

}  // namespace tessera::worker
