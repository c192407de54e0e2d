// Quantiles of any number of delays, in constant memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/time.h"

namespace tessera::bots {

class Latencies {
 public:
  // Each is rounded up to a tenth of a millisecond, and one of over a minute counts as a minute.
  void Add(Duration delay);
  // The least delay that `share` of them do not exceed. Nothing if there are none.
  std::optional<Duration> Quantile(double share) const;

 private:
  std::vector<std::uint64_t> counts_;
  std::uint64_t total_ = 0;
};

}  // namespace tessera::bots
