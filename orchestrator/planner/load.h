// What a container or a worker uses of each thing that can run out.
#pragma once

#include <algorithm>
#include <string_view>

namespace tessera::planner {

// Each component is a share of what a worker of capacity 1 has.
struct Load {
  // The component that runs out first.
  float Peak() const { return std::max({simulation, replication, gateway}); }

  std::string_view Dominant() const {
    if (simulation == Peak()) return "simulation";
    return replication == Peak() ? "replication" : "gateway";
  }

  friend Load operator+(const Load& a, const Load& b) {
    return {a.simulation + b.simulation, a.replication + b.replication, a.gateway + b.gateway};
  }
  friend Load operator-(const Load& a, const Load& b) {
    return {a.simulation - b.simulation, a.replication - b.replication, a.gateway - b.gateway};
  }
  friend Load operator*(const Load& load, float factor) {
    return {load.simulation * factor, load.replication * factor, load.gateway * factor};
  }
  Load& operator+=(const Load& other) { return *this = *this + other; }
  Load& operator-=(const Load& other) { return *this = *this - other; }

  float simulation = 0;
  float replication = 0;
  float gateway = 0;
};

}  // namespace tessera::planner
