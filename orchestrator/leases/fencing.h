// Turns verdicts into fences, and quarantines a container that keeps defeating its workers.
#pragma once

#include <array>
#include <chrono>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "common/geometry/geometry.h"
#include "orchestrator/leases/mesh.h"
#include "orchestrator/leases/store_link.h"

namespace tessera::orchestrator {

class Fencing {
 public:
  // Two strikes within this time convict a container: deaths in its code, or failures to open it.
  static constexpr Duration kEvidenceLifetime = std::chrono::minutes(10);

  Fencing(const Mesh& mesh, const Geometry& geometry) : mesh_(mesh), geometry_(geometry) {}

  // Verdicts are repeated until their fences are in the ledger, and count only then.
  void AddCommands(std::span<const Verdict> verdicts, Commands& commands);
  void OnDeparted(const v1::WorkerRecord& worker, Instant now);

  void OnDeclined(ContainerKey container, Instant now);
  void Acquit(ContainerKey container);
  // Forgets the strikes that no longer count.
  void Expire(Instant now);

  std::uint64_t CountOf(Cause cause) const { return counts_[Raw(cause)]; }

 private:
  void Strike(ContainerKey container, Instant now);

  const Mesh& mesh_;
  const Geometry& geometry_;
  absl::flat_hash_map<WorkerId, Verdict> submitted_;
  absl::flat_hash_map<ContainerKey, Instant> last_strikes_;
  // Until the ledger has them quarantined.
  absl::btree_set<ContainerKey> convicted_;
  std::array<std::uint64_t, kCauseNames.size()> counts_{};
};

}  // namespace tessera::orchestrator
