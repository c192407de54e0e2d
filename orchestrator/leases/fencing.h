// Turns verdicts into fences, and quarantines a container whose game code keeps causing them.
#pragma once

#include <array>
#include <chrono>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "common/geometry/geometry.h"
#include "orchestrator/leases/mesh.h"
#include "orchestrator/leases/store_link.h"

namespace tessera::orchestrator {

class Fencing {
 public:
  // Two deaths in one container's code within this time convict it.
  static constexpr Duration kEvidenceLifetime = std::chrono::minutes(10);

  Fencing(const Mesh& mesh, Geometry geometry) : mesh_(mesh), geometry_(std::move(geometry)) {}

  // Verdicts are repeated until their fences are in the ledger, and count only then.
  void AddCommands(std::span<const Verdict> verdicts, Instant now, Commands& commands);
  void OnDeparted(const v1::WorkerRecord& worker, Instant now);

  void Acquit(ContainerIndex container) { last_deaths_.erase(container); }

  std::uint64_t CountOf(Cause cause) const { return counts_[Raw(cause)]; }

 private:
  bool HasKilledLately(ContainerIndex container, Instant now) const;

  const Mesh& mesh_;
  const Geometry geometry_;
  absl::flat_hash_map<WorkerId, Verdict> submitted_;
  absl::flat_hash_map<ContainerIndex, Instant> last_deaths_;
  std::array<std::uint64_t, kCauseNames.size()> counts_{};
};

}  // namespace tessera::orchestrator
