// The moving ghosts of one frame, as both ends of a link keep them for the next.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "worker/ghosts/frame.h"
#include "worker/ghosts/steps.h"

namespace tessera::worker {

// The ghosts of one of the sender's tables.
struct Troop {
  Likeness likeness;
  std::size_t state_size = 0;
  // Where they are in the columns.
  std::size_t first = 0;
  std::size_t first_state_byte = 0;
  std::size_t size = 0;

  std::size_t weight() const { return size * WeightOf(state_size); }
};

// A whole tick runs between two frames, so none of this is in the cache. Each frame's columns are
// therefore made from the last one's in a single pass, in which memory is read in order.
class Troops {
 public:
  // One troop's part of each column.
  struct Columns {
    EntityId* ids;
    Vec3* positions;
    Bits* strides;
    std::byte* states;
    std::size_t state_size;

    std::span<std::byte> StateAt(std::size_t index) const {
      return {states + index * state_size, state_size};
    }
  };

  std::span<const Troop> all() const { return troops_; }
  // Of all together.
  std::size_t ghost_count() const { return end_.first; }
  std::size_t weight() const { return weight_; }

  // Good until Add.
  Columns ColumnsOf(const Troop& troop) {
    return {ids_.data() + troop.first, positions_.data() + troop.first,
            strides_.data() + troop.first, states_.data() + troop.first_state_byte,
            troop.state_size};
  }

  // The caller fills in its columns.
  const Troop& Add(const Likeness& likeness, std::size_t state_size, std::size_t size) {
    const Troop& troop =
        troops_.emplace_back(Troop{likeness, state_size, end_.first, end_.first_state_byte, size});
    end_.first += size;
    // Game code may read a state where it lies.
    constexpr std::size_t kAlignment = alignof(std::max_align_t);
    end_.first_state_byte += (size * state_size + kAlignment - 1) / kAlignment * kAlignment;
    weight_ += troop.weight();
    if (end_.first > ids_.size()) {
      ids_.resize(end_.first);
      positions_.resize(end_.first);
      strides_.resize(end_.first);
    }
    if (end_.first_state_byte > states_.size()) states_.resize(end_.first_state_byte);
    return troop;
  }

  // The columns keep their lengths, so that they need not be zeroed again.
  void Clear() {
    troops_.clear();
    end_ = {};
    weight_ = 0;
  }

 private:
  std::vector<Troop> troops_;
  // Where the next would begin.
  Troop end_;
  std::size_t weight_ = 0;
  std::vector<EntityId> ids_;
  std::vector<Vec3> positions_;
  std::vector<Bits> strides_;
  std::vector<std::byte> states_;
};

}  // namespace tessera::worker
