// Works out who is to see each entity of one kind in one container.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "worker/ghosts/frontier.h"
#include "worker/ghosts/hinterland.h"

namespace tessera::worker {

// A row, and another worker that is to see it.
struct Pick {
  std::uint32_t row;
  WorkerId worker;
};

// It holds, in little memory, all that the usual case needs. It is good for as long as the border.
class Sieve {
 public:
  Sieve(Frontier& frontier, const Border& border, std::size_t kind);

  std::size_t kind() const { return kind_; }

  // Both append to `picks`. `buffer` is only for its memory.
  void Sift(const Table& table, std::vector<std::uint32_t>& buffer, std::vector<Pick>& picks) const;
  void SiftRow(const Table& table, std::uint32_t row, std::vector<Pick>& picks) const;

 private:
  // A foreign side, for one of its workers.
  struct Neighbour {
    Bounds bounds;
    WorkerId worker;
  };

  void SiftInside(const Vec3& position, std::uint32_t row, std::vector<Pick>& picks) const;

  Frontier* frontier_;
  const Border* border_;
  std::size_t kind_;
  Hinterland hinterland_;
  // Whether the rest is set. See Borders::ReachesOf.
  bool is_simple_ = false;
  Bounds inside_;
  Borders::Reaches reaches_;
  // In order of worker.
  absl::InlinedVector<Neighbour, 4> neighbours_;
};

}  // namespace tessera::worker
