// Prints a benchmark's figures, each beside its target if it has one.
#pragma once

#include <string>

#include "absl/strings/str_format.h"

namespace tessera::replication {

inline void Print(const std::string& figure, double value, const std::string& remark = "") {
  absl::PrintF("  %-58s %9.2f  %s\n", figure, value, remark);
}

inline std::string AtMost(double target, double value) {
  return absl::StrFormat("target: at most %g, %s", target, value <= target ? "met" : "MISSED");
}

inline std::string AtLeast(double target, double value) {
  return absl::StrFormat("target: at least %g, %s", target, value >= target ? "met" : "MISSED");
}

}  // namespace tessera::replication
