// A file that workers share as memory with a benchmark, in which the game notes what it measures.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tests/e2e/game/shared_file.h"

namespace tessera::bench {

// Each scene says what its series mean.
enum class Series : std::uint8_t { kMain, kNewInstance, kRestingInstance, kCount };

struct Score {
  float count = 0;
  float milliseconds = 0;
};

class Scoreboard {
 public:
  explicit Scoreboard(const std::string& path) : file_(path, sizeof(Rings)) {}

  void Note(Series series, Score score) {
    Ring& ring = RingOf(series);
    ring.scores[ring.noted++ % kCapacity] = score;
  }

  std::uint64_t noted(Series series) const { return RingOf(series).noted; }

  // Those from the `first` to be noted until before the `last`, unless they have been overwritten.
  std::vector<Score> Read(Series series, std::uint64_t first, std::uint64_t last) const {
    const std::uint64_t oldest = std::max(noted(series), kCapacity) - kCapacity;
    std::vector<Score> scores;
    for (std::uint64_t index = std::max(first, oldest); index < last; ++index) {
      scores.push_back(RingOf(series).scores[index % kCapacity]);
    }
    return scores;
  }

 private:
  static constexpr std::uint64_t kCapacity = 1 << 22;

  struct Ring {
    std::atomic<std::uint64_t> noted;
    std::array<Score, kCapacity> scores;
  };
  using Rings = std::array<Ring, static_cast<std::size_t>(Series::kCount)>;

  Ring& RingOf(Series series) const {
    return (*static_cast<Rings*>(file_.memory()))[static_cast<std::size_t>(series)];
  }

  e2e::SharedFile file_;
};

}  // namespace tessera::bench
