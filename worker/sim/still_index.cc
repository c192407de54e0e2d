#include "worker/sim/still_index.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"

namespace tessera::worker {

class StillIndex::Grid {
 public:
  explicit Grid(Lattice lattice) : lattice_(lattice) {}

  void Add(Slot slot, const Entry& entry) {
    Cell& cell = cells_[KeyOf(entry.position)];
    if (slot >= places_.size()) places_.resize(slot + 1);
    places_[slot] = cell.slots.size();
    cell.slots.push_back(slot);
    cell.candidates.push_back({entry.position, entry.id, entry.state.get()});
  }

  void Remove(Slot slot, const Entry& entry) {
    const auto found = cells_.find(KeyOf(entry.position));
    Cell& cell = found->second;
    const std::uint32_t place = places_[slot];
    places_[cell.slots.back()] = place;
    cell.slots[place] = cell.slots.back();
    cell.candidates[place] = cell.candidates.back();
    cell.slots.pop_back();
    cell.candidates.pop_back();
    if (cell.slots.empty()) cells_.erase(found);
  }

  std::size_t Find(const Vec3& center, double radius,
                   std::span<internal::CandidateCell> cells) const {
    const Lattice::Reach x = lattice_.ReachOf(center.x, radius);
    const Lattice::Reach y = lattice_.ReachOf(center.y, radius);
    const Lattice::Reach z = lattice_.ReachOf(center.z, radius);
    std::size_t count = 0;
    const auto add = [&](std::uint64_t key) {
      const auto found = cells_.find(key);
      if (found == cells_.end()) return;
      const std::vector<internal::Candidate>& candidates = found->second.candidates;
      cells[count++] = {candidates.data(), candidates.data() + candidates.size()};
    };
    const auto add_layer = [&](std::uint64_t layer) {
      add(KeyOf(x.own, layer, z.own));
      if (x.has_other()) add(KeyOf(x.other, layer, z.own));
      if (z.has_other()) add(KeyOf(x.own, layer, z.other));
      if (x.has_other() && z.has_other()) add(KeyOf(x.other, layer, z.other));
    };
    add_layer(y.own);
    if (y.has_other()) add_layer(y.other);
    return count;
  }

 private:
  struct Cell {
    std::vector<internal::Candidate> candidates;
    absl::InlinedVector<Slot, 4> slots;
  };

  // Only cells that are very far apart share a key.
  static std::uint64_t KeyOf(std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    return (x << 40) + (z << 16) + y;
  }

  std::uint64_t KeyOf(const Vec3& position) const {
    return KeyOf(lattice_.CellOf(position.x), lattice_.CellOf(position.y),
                 lattice_.CellOf(position.z));
  }

  Lattice lattice_;
  absl::flat_hash_map<std::uint64_t, Cell> cells_;
  // Of each slot, in its cell.
  std::vector<std::uint32_t> places_;
};

StillIndex::StillIndex(std::function<Duration()> clock) : clock_(std::move(clock)) {}
StillIndex::~StillIndex() = default;

StillIndex::Slot StillIndex::Add(EntityId id, const Vec3& position,
                                 std::span<const std::byte> state) {
  if (free_.empty()) {
    free_.push_back(entries_.size());
    entries_.emplace_back();
  }
  const Slot slot = free_.back();
  free_.pop_back();
  Entry& entry = entries_[slot];
  entry = {position, id, std::make_unique<std::byte[]>(state.size())};
  std::ranges::copy(state, entry.state.get());
  for (const std::unique_ptr<Grid>& grid : grids_) {
    if (grid != nullptr) grid->Add(slot, entry);
  }
  return slot;
}

void StillIndex::Remove(Slot slot) {
  for (const std::unique_ptr<Grid>& grid : grids_) {
    if (grid != nullptr) grid->Remove(slot, entries_[slot]);
  }
  entries_[slot].state.reset();
  free_.push_back(slot);
}

std::size_t StillIndex::FindCandidates(const Vec3& center, double radius,
                                       std::span<internal::CandidateCell> cells) {
  if (last_grid_ == nullptr || radius != last_radius_) {
    last_grid_ = &GridFor(radius);
    last_radius_ = radius;
  }
  return last_grid_->Find(center, radius, cells);
}

const StillIndex::Grid& StillIndex::GridFor(double radius) {
  const int level = LevelFor(radius);
  std::unique_ptr<Grid>& grid = grids_[level];
  if (grid != nullptr) return *grid;
  const Duration start = clock_();
  grid = std::make_unique<Grid>(Lattice(level));
  for (Slot slot = 0; slot < entries_.size(); ++slot) {
    if (entries_[slot].state != nullptr) grid->Add(slot, entries_[slot]);
  }
  build_time_ += clock_() - start;
  return *grid;
}

}  // namespace tessera::worker
