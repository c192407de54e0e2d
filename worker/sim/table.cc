#include "worker/sim/table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>

namespace tessera::worker {
namespace {

// Odd, and so never that of a row that has not been saved.
[[gnu::always_inline]] inline std::uint64_t FingerprintOf(const Vec3& position,
                                                          const std::byte* state,
                                                          std::size_t state_size) {
  return XXH3_64bits_withSeed(state, state_size, XXH3_64bits(&position, sizeof(position))) | 1;
}

// Gives memory back once a crowd has passed.
template <typename T>
void Shorten(std::vector<T>& column, std::size_t size) {
  constexpr std::size_t kKeptBytes = 4096;
  column.resize(size);
  if (column.capacity() * sizeof(T) > kKeptBytes && size < column.capacity() / 4) {
    column.shrink_to_fit();
  }
}

template <typename T>
void CopyColumn(const std::vector<T>& column, std::string& bytes) {
  bytes.assign(reinterpret_cast<const char*>(column.data()), column.size() * sizeof(T));
}

}  // namespace

v1::EntityBlock Table::ToBlock() const {
  v1::EntityBlock block = layout_->header;
  CopyColumn(ids_, *block.mutable_ids());
  CopyColumn(hops_, *block.mutable_hops());
  CopyColumn(positions_, *block.mutable_positions());
  CopyColumn(states_, *block.mutable_states());
  return block;
}

void Table::Add(EntityId id, Hops hops, const Vec3& position, const void* state) {
  const auto* bytes = static_cast<const std::byte*>(state);
  ids_.push_back(id);
  hops_.push_back(hops);
  positions_.push_back(position);
  states_.insert(states_.end(), bytes, bytes + state_size_);
  saved_.push_back(kNeverSaved);
}

void Table::AddRowOf(const Table& other, std::size_t row) {
  Add(other.ids_[row], other.hops_[row], other.positions_[row], other.StateAt(row));
}

void Table::Remove(std::size_t row) {
  if (saved_[row] != kNeverSaved) removed_.push_back(ids_[row]);
  const std::size_t last = size() - 1;
  if (row != last) CopyRow(*this, last, row);
  Truncate(last);
}

void Table::TakeNewRows(std::vector<std::uint32_t>& rows) {
  for (std::uint32_t row = 0; row < size(); ++row) {
    if (saved_[row] != kNeverSaved) continue;
    saved_[row] = FingerprintOf(positions_[row], StateAt(row), state_size_);
    rows.push_back(row);
  }
}

// Flattened, since the compiler otherwise leaves XXH3 as two calls a row.
[[gnu::flatten]] void Table::TakeChangedRows(std::vector<std::uint32_t>& rows) {
  const std::size_t state_size = state_size_;
  const std::size_t count = size();
  std::size_t found = rows.size();
  rows.resize(found + count);
  for (std::uint32_t row = 0; row < count; ++row) {
    const Fingerprint fingerprint =
        FingerprintOf(positions_[row], states_.data() + row * state_size, state_size);
    rows[found] = row;
    found += fingerprint != saved_[row] ? 1 : 0;
    saved_[row] = fingerprint;
  }
  rows.resize(found);
}

void Table::SortFrom(std::size_t first) {
  if (std::ranges::is_sorted(ids().subspan(first))) return;
  std::vector<std::size_t> order(size() - first);
  std::iota(order.begin(), order.end(), first);
  std::ranges::sort(order, {}, [this](std::size_t row) { return ids_[row]; });

  Table sorted(*layout_);
  for (const std::size_t row : order) {
    sorted.AddRowOf(*this, row);
    sorted.saved_.back() = saved_[row];
  }
  for (std::size_t row = 0; row < sorted.size(); ++row) CopyRow(sorted, row, first + row);
}

void Table::CopyRow(const Table& from, std::size_t from_row, std::size_t to_row) {
  ids_[to_row] = from.ids_[from_row];
  hops_[to_row] = from.hops_[from_row];
  positions_[to_row] = from.positions_[from_row];
  std::copy_n(from.StateAt(from_row), state_size_, states_.data() + to_row * state_size_);
  saved_[to_row] = from.saved_[from_row];
}

void Table::Truncate(std::size_t rows) {
  Shorten(ids_, rows);
  Shorten(hops_, rows);
  Shorten(positions_, rows);
  Shorten(states_, rows * state_size_);
  Shorten(saved_, rows);
  settled_ = rows;
}

}  // namespace tessera::worker
