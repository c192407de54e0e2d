// Decides when a policy's proposals are acted on, so that a steady mesh comes to rest.
#pragma once

#include <algorithm>

namespace tessera::planner {

// A mesh at rest is woken only by two proposals in a row that are plainly worth it. Once awake it
// takes every proposal, until several passes have together been worth little.
class Pacer {
 public:
  // Call it once for each pass, with Proposal::worth.
  bool Admits(float worth) {
    const bool is_plain = worth >= 1;
    const bool admits = momentum_ > 0 || (is_plain && suspicious_);
    suspicious_ = is_plain;
    if (admits) momentum_ = std::min(momentum_ + worth - kDrag, 1.0F);
    return admits;
  }

  // The next proposal is taken whatever it is worth.
  void Wake() { momentum_ = std::max(momentum_, kDrag); }

 private:
  // What a pass must be worth, on average, to keep the mesh awake.
  static constexpr float kDrag = 0.2F;

  float momentum_ = 0;
  bool suspicious_ = false;
};

}  // namespace tessera::planner
