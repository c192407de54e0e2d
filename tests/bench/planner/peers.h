// METIS and Scotch, driven as a mesh would have to drive them.
#pragma once

#include <cstdint>
#include <vector>

#include "orchestrator/planner/trace.h"

namespace tessera::planner {

// Plans again when the fleet changes, or the busiest worker passes 1.1 times the mean.
class Peer {
 public:
  enum class Library : std::uint8_t {
    // K-way from scratch. The new parts go to the workers that hold most of them.
    kMetis,
    // Repartitioning, with a migration cost of 0.1.
    kScotch,
  };

  Peer(Library library, const TraceHeader& header);

  std::vector<Slot> Step(const TraceStep& step);

  // The CPU time of the last plan, inside the library alone.
  double library_ms() const { return library_ms_; }

 private:
  void Weigh(const TraceStep& step);
  std::vector<int> RunMetis(int parts);
  std::vector<int> RunScotch(int parts);
  void MatchToWorkers(std::vector<int>& parts, const TraceStep& step) const;

  Library library_;
  // The graph in compressed rows, as both libraries take it, and the trace's link for each edge.
  std::vector<int> starts_;
  std::vector<int> neighbours_;
  std::vector<std::size_t> links_;
  std::vector<int> vertex_weights_;
  std::vector<int> edge_weights_;

  std::vector<int> owners_;
  std::uint32_t workers_ = 0;
  double library_ms_ = 0;
};

}  // namespace tessera::planner
