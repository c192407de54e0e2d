// The inner loop of a neighbour query, which is compiled into the game. Not for games.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "tessera/ids.h"
#include "tessera/vec3.h"

namespace tessera::internal {

struct Candidate {
  Vec3 position;  // In the world's frame.
  EntityId id{};
  const void* state = nullptr;
};

// Unlike a span, it costs nothing to make an array of these.
struct CandidateCell {
  const Candidate* first;
  const Candidate* last;

  const Candidate* begin() const { return first; }
  const Candidate* end() const { return last; }
};

// A query's sphere touches at most two cells along each axis, in each of two indexes.
using CandidateCells = std::array<CandidateCell, 16>;

class NeighbourSource {
 public:
  virtual ~NeighbourSource() = default;

  // Returns how many of `cells` it filled. They hold each entity within the radius exactly once,
  // among others that are further off.
  virtual std::size_t FindCandidates(std::size_t kind, const Vec3& center, double radius,
                                     CandidateCells& cells) = 0;
};

// Calls `visit` for each entity whose position is within the radius, until it returns false.
template <typename Visit>
void ForEachWithin(NeighbourSource& source, std::size_t kind, const Vec3& center, double radius,
                   Visit visit) {
  CandidateCells cells;
  const std::size_t count = source.FindCandidates(kind, center, radius, cells);
  for (const CandidateCell& cell : std::span(cells).first(count)) {
    for (const Candidate& candidate : cell) {
      if (LengthSquared(candidate.position - center) > radius * radius) continue;
      if (!visit(candidate)) return;
    }
  }
}

}  // namespace tessera::internal
