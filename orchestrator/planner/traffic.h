// Smooths the traffic over each seam, and knows the seams that have had none.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/geometry/geometry.h"
#include "orchestrator/planner/graph.h"

namespace tessera::planner {

// Containers that share a face always count as having a trickle between them, which keeps regions
// compact where nothing is measured. Any other pair has a seam while entities cross it.
class Traffic {
 public:
  // `numbers` has each known container's index in `fleet`, or kNoIndex if it has gone. The faces
  // of those that are `reshaped`, by their old indices, are found anew.
  void Renumber(std::span<const Index> numbers, const std::vector<bool>& reshaped,
                const Fleet& fleet, const Geometry& geometry);

  void Observe(std::span<const Seam> seams);

  const Graph& graph() const { return graph_; }
  // Whether any entity has been seen to cross.
  bool measured() const { return samples_ > 0; }

 private:
  // Rebuilds the graph from these seams and the faces, without those that have fallen silent.
  void Rebuild(std::vector<Seam> seams);

  Graph faces_;
  Graph graph_;
  // For each of the graph's links, what it falls to without traffic.
  std::vector<float> floors_;
  std::uint32_t samples_ = 0;
};

}  // namespace tessera::planner
