// A token bucket.
#pragma once

#include <algorithm>

#include "common/time.h"

namespace tessera::gateway {

class Allowance {
 public:
  // It starts full.
  Allowance(double per_second, double most, Instant now)
      : per_second_(per_second), most_(most), left_(most), counted_at_(now) {}

  // False, with nothing spent, if there is too little.
  bool Spend(double cost, Instant now) {
    left_ = LeftAt(now);
    counted_at_ = now;
    if (left_ < cost) return false;
    left_ -= cost;
    return true;
  }

  bool IsFull(Instant now) const { return LeftAt(now) >= most_; }

 private:
  double LeftAt(Instant now) const {
    return std::min(most_, left_ + std::max(0.0, ToSeconds(now - counted_at_)) * per_second_);
  }

  double per_second_;
  double most_;
  double left_;
  Instant counted_at_;
};

}  // namespace tessera::gateway
