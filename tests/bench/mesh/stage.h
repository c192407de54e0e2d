// Plays one of the scenes in scenes/ on real processes, and takes its readings.
#pragma once

#include <string>
#include <vector>

#include "tests/bench/mesh/measure.h"
#include "tests/bench/mesh/scenes/scoreboard.h"

namespace tessera::bench {

struct Play {
  // As scenes/main.cc names it.
  std::string scene;
  // The text of its world file.
  std::string world;
  int count = 0;
  // With two, each has one of the world's first two cells.
  int workers = 1;
  int warm_up_saves = 2;
};

// Of the measured time, unless they say otherwise.
struct Readings {
  // Of all the workers together.
  double Increase(const std::string& sample) const;
  double PerSecond(const std::string& sample) const { return Increase(sample) / seconds; }
  // Of the slowest worker.
  double MeanTickMs() const;
  double TickMsBound(double share) const;
  double CpuPercent() const { return 100 * cpu_seconds / seconds; }

  double seconds = 0;
  std::vector<Interval> workers;
  // All threads of all workers.
  double cpu_seconds = 0;
  double peak_megabytes = 0;
  // The main series.
  std::vector<Score> scores;
  // These are of the whole run.
  std::vector<Score> new_instances;
  std::vector<Score> resting_instances;
};

Readings Perform(const Play& play, int seconds);

// Of one field of the scores. Throws if there are none.
double QuantileOf(const std::vector<Score>& scores, float Score::* field, double share);

}  // namespace tessera::bench
