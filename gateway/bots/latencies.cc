#include "gateway/bots/latencies.h"

#include <algorithm>

namespace tessera::bots {
namespace {

using Bucket = std::chrono::duration<std::int64_t, std::ratio<1, 10'000>>;
constexpr Duration kLongestDelay = std::chrono::minutes(1);

}  // namespace

void Latencies::Add(Duration delay) {
  const std::size_t bucket =
      std::chrono::ceil<Bucket>(std::clamp(delay, Duration(), kLongestDelay)).count();
  if (bucket >= counts_.size()) counts_.resize(bucket + 1);
  ++counts_[bucket];
  ++total_;
}

std::optional<Duration> Latencies::Quantile(double share) const {
  std::uint64_t within = 0;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    within += counts_[bucket];
    if (static_cast<double>(within) >= share * static_cast<double>(total_)) return Bucket(bucket);
  }
  return std::nullopt;
}

}  // namespace tessera::bots
