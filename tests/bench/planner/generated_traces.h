// Makes up traces: crowds that wander over worlds of several shapes.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "orchestrator/planner/trace.h"

namespace tessera::planner {

struct Scenario {
  std::string name;
  std::array<int, 3> cells;
  // Cells are joined at random into boxes of different sizes, and some are left out.
  bool irregular = false;
  // The fleet goes from the first to the second and back.
  std::uint32_t least_workers = 0;
  std::uint32_t most_workers = 0;
  int steps = 0;

  // Crowds drift, swell and fade over an uneven background.
  int crowds = 0;
  // In cells, and in cells a step.
  double crowd_radius = 0;
  double crowd_speed = 0;
  // Entities in an average cell of the background, and the spread of their logarithm.
  double background = 0;
  double roughness = 0;
  std::uint32_t seed = 1;
};

struct Trace {
  TraceHeader header;
  std::vector<TraceStep> steps;
};

Trace Generate(const Scenario& scenario);

}  // namespace tessera::planner
