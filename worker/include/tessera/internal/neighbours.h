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

// A query's sphere touches at most two of an index's cells along each axis.
using CandidateCells = std::array<std::span<const Candidate>, 8>;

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
  for (const std::span<const Candidate> cell : std::span(cells).first(count)) {
    for (const Candidate& candidate : cell) {
      if (LengthSquared(candidate.position - center) > radius * radius) continue;
      if (!visit(candidate)) return;
    }
  }
}

}  // namespace tessera::internal
