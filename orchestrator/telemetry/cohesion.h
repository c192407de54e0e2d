// Merges what workers report about containers that belong on one worker.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/telemetry/document.h"

namespace tessera::telemetry {

// A cohesion group across all workers, or one worker's portal link.
struct CohesionEntry {
  // Zero for a portal link.
  std::uint32_t group = 0;
  std::uint64_t members = 0;
  // Only on a portal link.
  std::string label;
  std::string detail;
  // In the order first reported, without repeats.
  std::vector<std::string> containers;
  std::vector<std::string> workers;
  bool split = false;
};

// Groups by number, then portal links by label.
std::vector<CohesionEntry> MergeCohesion(std::span<const Document* const> documents);

}  // namespace tessera::telemetry
