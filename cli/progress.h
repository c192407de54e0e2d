// Shows how far a long command has got.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/time.h"

namespace tessera::cli {

// One line of standard error, which is redrawn at most ten times a second and erased at the end.
// It is silent unless standard error is a terminal.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Erase(); }

  void Show(const std::string& text);
  // "Draining w2  [#####---------------] 12 of 48 containers".
  void Show(const std::string& text, std::uint64_t done, std::uint64_t total,
            const std::string& units);

  // Call it before printing anything else.
  void Erase();

 private:
  bool IsDue() const;

  std::optional<Instant> drawn_;
};

}  // namespace tessera::cli
