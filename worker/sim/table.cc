#include "worker/sim/table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "worker/sim/contents.h"

namespace tessera::worker {
namespace {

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

// Puts the rows from `first` on in the given order. A row is `width` elements.
template <typename T>
void Reorder(std::vector<T>& column, std::size_t first, std::span<const std::size_t> order,
             std::size_t width = 1) {
  std::vector<T> sorted(order.size() * width);
  T* next = sorted.data();
  for (const std::size_t row : order) {
    next = std::move(column.data() + row * width, column.data() + (row + 1) * width, next);
  }
  std::ranges::move(sorted, column.data() + first * width);
}

}  // namespace

Table::Table(const Layout& layout, TableKey key, Floor& floor)
    : layout_(layout),
      key_(key),
      floor_(floor),
      directory_(floor.contents().directory()),
      state_size_(layout.header.state_size()) {}

Table::~Table() {
  std::ranges::fill(saved_, kNeverSaved);
  for (std::size_t row = 0; row < size(); ++row) Strike(row);
}

internal::Columns Table::ColumnsForGame(std::size_t first, std::size_t count) {
  watched_ = false;
  return {count, ids_.data() + first, positions_.data() + first,
          states_.data() + first * state_size_, layout_.kind->tick_interval};
}

void Table::Touch(std::size_t row) {
  if (touched_.size() >= size()) watched_ = false;
  if (watched_) touched_.push_back(static_cast<std::uint32_t>(row));
}

void Table::MarkEdited(std::size_t row) {
  Touch(row);
  if (saved_[row] != kNeverSaved) saved_[row] = kEdited;
  ++version_;
  if (directory_ != nullptr && !is_awake()) directory_->stirred.push_back(ids_[row]);
}

v1::Traits& Table::EditTraits(std::size_t row) {
  MarkEdited(row);
  if (traits_[row] == nullptr) {
    traits_[row] = std::make_unique<v1::Traits>();
    Count(*traits_[row], 1);
  }
  return *traits_[row];
}

void Table::Count(const v1::Traits& traits, int sign) {
  // For an alarm, a group and the like, whose edits are not followed.
  constexpr std::ptrdiff_t kSmallTraitsBytes = 64;
  floor_.contents().CountOtherTraits(sign * (kSmallTraitsBytes + std::ssize(traits.name())));
  floor_.contents().CountMail(sign * static_cast<std::ptrdiff_t>(traits.mailbox().weight()));
}

std::unique_ptr<v1::Traits> Table::TakeTraits(std::size_t row) {
  if (traits_[row] != nullptr) Count(*traits_[row], -1);
  return std::move(traits_[row]);
}

Vec3& Table::EditPosition(std::size_t row) {
  MarkEdited(row);
  return positions_[row];
}

std::byte* Table::EditState(std::size_t row) {
  MarkEdited(row);
  return states_.data() + row * state_size_;
}

void Table::Add(EntityId id, Hops hops, const Vec3& position, const void* state,
                std::unique_ptr<v1::Traits> traits) {
  const auto* bytes = static_cast<const std::byte*>(state);
  if (traits != nullptr && traits->ByteSizeLong() == 0) traits.reset();
  if (traits != nullptr) Count(*traits, 1);
  ids_.push_back(id);
  hops_.push_back(hops);
  positions_.push_back(position);
  states_.insert(states_.end(), bytes, bytes + state_size_);
  traits_.push_back(std::move(traits));
  saved_.push_back(kNeverSaved);
  ++version_;
  Enlist(size() - 1);
  if (directory_ != nullptr) directory_->stirred.push_back(id);
  if (directory_ != nullptr && presence() == v1::PRESENCE_ENDED) ++directory_->ended;
}

void Table::Enlist(std::size_t row) {
  Touch(row);
  if (directory_ == nullptr) return;
  directory_->entries[ids_[row]] = {this, static_cast<std::uint32_t>(row)};
}

void Table::Strike(std::size_t row) {
  TakeTraits(row);
  if (saved_[row] != kNeverSaved) floor_.contents().NoteRemoved(ids_[row]);
  if (directory_ == nullptr) return;
  if (presence() == v1::PRESENCE_ENDED) --directory_->ended;
  // A row that has moved is already listed under its new table.
  const auto entry = directory_->entries.find(ids_[row]);
  if (entry != directory_->entries.end() && entry->second.table == this) {
    directory_->entries.erase(entry);
    directory_->stirred.push_back(ids_[row]);
  }
}

void Table::Remove(std::size_t row) {
  Strike(row);
  if (row < settled_) {
    ShiftRow(--settled_, row);
    row = settled_;
  }
  ShiftRow(size() - 1, row);
  Truncate(size() - 1);
}

void Table::MoveRow(std::size_t row, Table& to) {
  if (&to == this) return;
  to.Add(ids_[row], hops_[row], positions_[row], StateAt(row), TakeTraits(row));
  Remove(row);
}

void Table::MoveAll(Table& to) {
  for (std::size_t row = 0; row < size(); ++row) {
    to.Add(ids_[row], hops_[row], positions_[row], StateAt(row), TakeTraits(row));
    Strike(row);
  }
  settled_ = 0;
  Truncate(0);
}

void Table::TakeEditedRows(std::vector<std::uint32_t>& rows) {
  if (std::exchange(saved_version_, version_) == version_) return;
  for (std::uint32_t row = 0; row < size(); ++row) {
    if (saved_[row] != kNeverSaved && saved_[row] != kEdited) continue;
    saved_[row] = FingerprintOf(positions_[row], StateAt(row), state_size_);
    rows.push_back(row);
  }
}

// Flattened, since the compiler otherwise leaves XXH3 as two calls a row.
[[gnu::flatten]] void Table::TakeChangedRows(std::vector<std::uint32_t>& rows) {
  if (std::exchange(saved_frame_, floor_.frame) != floor_.frame) {
    std::ranges::fill(saved_, kEdited);
  } else if (!is_awake()) {
    return TakeEditedRows(rows);
  }
  saved_version_ = version_;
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
  Reorder(ids_, first, order);
  Reorder(hops_, first, order);
  Reorder(positions_, first, order);
  Reorder(states_, first, order, state_size_);
  Reorder(traits_, first, order);
  Reorder(saved_, first, order);
  for (std::size_t row = first; row < size(); ++row) Enlist(row);
  ++version_;
}

void Table::ShiftRow(std::size_t from, std::size_t to) {
  if (from == to) return;
  ids_[to] = ids_[from];
  hops_[to] = hops_[from];
  positions_[to] = positions_[from];
  std::copy_n(StateAt(from), state_size_, states_.data() + to * state_size_);
  traits_[to] = std::move(traits_[from]);
  saved_[to] = saved_[from];
  Enlist(to);
}

void Table::Truncate(std::size_t rows) {
  Shorten(ids_, rows);
  Shorten(hops_, rows);
  Shorten(positions_, rows);
  Shorten(states_, rows * state_size_);
  Shorten(traits_, rows);
  Shorten(saved_, rows);
  ++version_;
}

}  // namespace tessera::worker
