// Random numbers that come out the same on every worker and with every compiler.
#pragma once

#include <cstdint>

namespace tessera {

// The SplitMix64 generator: cheap enough to make one per entity per tick. Not for secrets.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(seed) {}

  // An unrelated sequence for each `key`. This one does not advance.
  constexpr Random Fork(std::uint64_t key) const { return Random(Random(*this).Bits() ^ key); }

  constexpr std::uint64_t Bits() {
    state_ += 0x9e3779b97f4a7c15;
    std::uint64_t bits = state_;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // At least 0, and less than 1.
  constexpr double Uniform() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }

  constexpr double Uniform(double low, double high) { return low + (high - low) * Uniform(); }

  // One of 0 to count - 1, or 0 if count is 0.
  constexpr std::uint64_t Below(std::uint64_t count) { return count == 0 ? 0 : Bits() % count; }

  constexpr bool Chance(double probability) { return Uniform() < probability; }

 private:
  std::uint64_t state_;
};

}  // namespace tessera
