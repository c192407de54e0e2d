// Chooses the planes that divide a crowd's cost evenly.
#pragma once

#include <cstddef>
#include <vector>

#include "common/geometry/oriented_box.h"

namespace tessera::planner {

// The pieces are numbered: 0 is what is being cut, and n is the higher side of the nth cut.
struct Cutting {
  struct Cut {
    std::size_t piece = 0;
    int axis = 0;
    double offset = 0;
  };
  struct Piece {
    std::size_t number = 0;
    // Of the points.
    double share = 0;
  };

  std::vector<Cut> cuts;
  // Neighbours tend to be next to each other here. Piece 0 is first.
  std::vector<Piece> pieces;
};

// Into at most `pieces`, each with some of the points, and none made thinner than `thickness`.
// Points that span less than that are not parted. There must be at least one point.
Cutting CutCrowd(std::vector<Vec3> points, const Bounds& bounds, std::size_t pieces,
                 double thickness);

}  // namespace tessera::planner
