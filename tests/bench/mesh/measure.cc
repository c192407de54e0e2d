#include "tests/bench/mesh/measure.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/e2e/harness/sandbox.h"

namespace tessera::bench {

double CpuSeconds(pid_t pid) {
  // Counted from the state, which follows the name: that may hold spaces.
  constexpr std::size_t kUserField = 11;
  constexpr std::size_t kSystemField = 12;
  const std::string stat = e2e::ReadFile(absl::StrCat("/proc/", pid, "/stat"));
  const std::vector<std::string> fields = absl::StrSplit(stat.substr(stat.rfind(')') + 2), ' ');
  const double ticks = std::stod(fields.at(kUserField)) + std::stod(fields.at(kSystemField));
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

double PeakMegabytes(pid_t pid) {
  const std::string key = "VmHWM:";
  for (const std::string& line :
       e2e::Lines(e2e::ReadFile(absl::StrCat("/proc/", pid, "/status")))) {
    if (line.starts_with(key)) return std::stod(line.substr(key.size())) * 1024 / 1e6;
  }
  throw std::runtime_error(absl::StrCat("/proc gives no peak memory for process ", pid));
}

double Quantile(std::vector<double> samples, double share) {
  std::ranges::sort(samples);
  const double rank = std::ceil(share * static_cast<double>(samples.size()));
  return samples.at(static_cast<std::size_t>(rank) - 1);
}

Interval::Interval(e2e::Metrics first, e2e::Metrics last)
    : first_(std::move(first)), last_(std::move(last)) {}

double Interval::Increase(const std::string& sample) const {
  return ValueOf(last_, sample) - ValueOf(first_, sample);
}

double Interval::Mean(const std::string& histogram) const {
  return Increase(histogram + "_sum") / Increase(histogram + "_count");
}

double Interval::QuantileBound(const std::string& histogram, double share) const {
  const std::string bucket = histogram + "_bucket{le=\"";
  const double wanted = share * Increase(histogram + "_count");
  double bound = std::numeric_limits<double>::infinity();
  for (const auto& [sample, value] : last_) {
    if (sample.starts_with(bucket) && Increase(sample) >= wanted) {
      bound = std::min(bound, std::stod(sample.substr(bucket.size())));
    }
  }
  return bound;
}

double ValueOf(const e2e::Metrics& metrics, const std::string& sample) {
  const auto found = metrics.find(sample);
  if (found == metrics.end()) throw std::runtime_error("/metrics has no " + sample);
  return found->second;
}

}  // namespace tessera::bench
