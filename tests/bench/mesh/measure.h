// Takes readings of other processes, from /proc and from their metrics.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tests/e2e/harness/http.h"

namespace tessera::bench {

// Of all its threads so far, user and system.
double CpuSeconds(pid_t pid);
double PeakMegabytes(pid_t pid);

// The least of `samples` that `share` of them do not exceed.
double Quantile(std::vector<double> samples, double share);

// What was observed between two scrapes.
class Interval {
 public:
  Interval(e2e::Metrics first, e2e::Metrics last);

  double Increase(const std::string& sample) const;
  double Mean(const std::string& histogram) const;

  // The lowest bucket edge that `share` of the observations do not exceed: an upper bound.
  double QuantileBound(const std::string& histogram, double share) const;

 private:
  e2e::Metrics first_;
  e2e::Metrics last_;
};

// Throws if there is no such sample.
double ValueOf(const e2e::Metrics& metrics, const std::string& sample);

}  // namespace tessera::bench
