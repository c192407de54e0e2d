#include "worker/sim/neighbour_index.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "worker/sim/floor.h"

namespace tessera::worker {

class NeighbourIndex::Grid {
 public:
  explicit Grid(Lattice lattice) : lattice_(lattice) {}

  bool built() const { return built_; }
  void Invalidate() { built_ = false; }

  // A counting sort by bucket, which keeps the order in which the entities were added.
  void Build(const NeighbourIndex& source) {
    const std::size_t count = source.ids_.size();
    const std::size_t buckets = std::bit_ceil(std::max<std::size_t>(2 * count, 16));
    block_shift_ = 64 - std::countr_zero(buckets / 8);
    starts_.assign(buckets + 1, 0);
    bucket_of_row_.resize(count);
    for (std::size_t row = 0; row < count; ++row) {
      const Vec3& position = source.positions_[row];
      // A position that is not finite goes past the last bucket, where no query looks.
      bucket_of_row_[row] = IsFinite(position)
                                ? BucketOf(lattice_.CellOf(position.x), lattice_.CellOf(position.y),
                                           lattice_.CellOf(position.z))
                                : buckets;
      ++starts_[bucket_of_row_[row]];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    candidates_.resize(count);
    for (std::size_t row = count; row-- > 0;) {
      candidates_[--starts_[bucket_of_row_[row]]] = {
          source.positions_[row], source.ids_[row],
          source.states_.data() + row * source.state_size_};
    }
    built_ = true;
  }

  // The centre's own cell comes first, so that a search that ends early in a crowd ends soon.
  std::size_t Find(const Vec3& center, double radius, internal::CandidateCells& cells) const {
    const Lattice::Reach x = lattice_.ReachOf(center.x, radius);
    const Lattice::Reach y = lattice_.ReachOf(center.y, radius);
    const Lattice::Reach z = lattice_.ReachOf(center.z, radius);
    std::size_t count = 0;
    // All four cells of a layer are written, and only the wanted ones counted, which is quicker
    // than branching on what cannot be predicted.
    const auto add = [&](std::size_t bucket, bool wanted) {
      const std::uint32_t first = starts_[bucket];
      const std::uint32_t last = starts_[bucket + 1];
      cells[count] = {candidates_.data() + first, candidates_.data() + last};
      count += static_cast<std::size_t>(wanted) & static_cast<std::size_t>(first != last);
    };
    const auto add_layer = [&](std::uint64_t layer) {
      add(BucketOf(x.own, layer, z.own), true);
      add(BucketOf(x.other, layer, z.own), x.has_other());
      add(BucketOf(x.own, layer, z.other), z.has_other());
      add(BucketOf(x.other, layer, z.other), x.has_other() && z.has_other());
    };
    add_layer(y.own);
    if (y.has_other()) add_layer(y.other);
    return count;
  }

 private:
  // Blocks of 2 x 2 x 2 cells are hashed, and the coordinates' parities choose within the block.
  // The cells of one query therefore never share a bucket, and nothing is found twice.
  std::size_t BucketOf(std::uint64_t x, std::uint64_t y, std::uint64_t z) const {
    const std::uint64_t block = (x >> 1) * 0x9e3779b97f4a7c15 + (y >> 1) * 0xc2b2ae3d27d4eb4f +
                                (z >> 1) * 0xd6e8feb86659fd93;
    return (block >> block_shift_) << 3 | (y & 1) << 2 | (z & 1) << 1 | (x & 1);
  }

  Lattice lattice_;
  bool built_ = false;
  int block_shift_ = 0;
  std::vector<std::uint32_t> starts_;  // Of each bucket in `candidates_`.
  std::vector<std::uint32_t> bucket_of_row_;
  std::vector<internal::Candidate> candidates_;
};

NeighbourIndex::NeighbourIndex(std::function<Duration()> clock) : clock_(std::move(clock)) {}
NeighbourIndex::NeighbourIndex(NeighbourIndex&&) noexcept = default;
NeighbourIndex::~NeighbourIndex() = default;

void NeighbourIndex::Clear() {
  ids_.clear();
  positions_.clear();
  states_.clear();
  for (std::unique_ptr<Grid>& grid : grids_) {
    // A grid that the last tick used keeps its memory for this one.
    if (grid != nullptr && grid->built()) {
      grid->Invalidate();
    } else {
      grid.reset();
    }
  }
  build_time_ = {};
  last_grid_ = nullptr;
}

void NeighbourIndex::Add(const Table& table) {
  state_size_ = table.state_size();
  ids_.insert(ids_.end(), table.ids().begin(), table.ids().end());
  if (table.floor().is_ground()) {
    positions_.insert(positions_.end(), table.positions().begin(), table.positions().end());
  } else {
    for (const Vec3& local : table.positions()) positions_.push_back(table.floor().ToWorld(local));
  }
  states_.insert(states_.end(), table.states().begin(), table.states().end());
}

void NeighbourIndex::Add(const GhostColumns& ghosts) {
  state_size_ = ghosts.states.size() / ghosts.ids.size();
  ids_.insert(ids_.end(), ghosts.ids.begin(), ghosts.ids.end());
  positions_.insert(positions_.end(), ghosts.positions.begin(), ghosts.positions.end());
  states_.insert(states_.end(), ghosts.states.begin(), ghosts.states.end());
}

std::size_t NeighbourIndex::FindCandidates(const Vec3& center, double radius,
                                           internal::CandidateCells& cells) {
  if (last_grid_ == nullptr || radius != last_radius_) {
    last_grid_ = &GridFor(radius);
    last_radius_ = radius;
  }
  return last_grid_->Find(center, radius, cells);
}

const NeighbourIndex::Grid& NeighbourIndex::GridFor(double radius) {
  const int level = Lattice::LevelFor(radius);
  std::unique_ptr<Grid>& grid = grids_[level];
  if (grid == nullptr) grid = std::make_unique<Grid>(Lattice(level));
  if (!grid->built()) {
    const Duration start = clock_();
    grid->Build(*this);
    build_time_ += clock_() - start;
  }
  return *grid;
}

}  // namespace tessera::worker
