// Compares a census of the live entities with the saves on either side of it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tessera/ids.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::cli {

// Every list ascends and holds each id once.
struct AuditReport {
  Tick tick{};
  std::vector<EntityId> live;
  // How many entities the later save holds.
  std::size_t saved = 0;
  // How many of the live ones the game cannot read. They are kept, so they are no fault.
  std::uint64_t dormant = 0;
  // Live in two places, or twice in one save.
  std::vector<EntityId> doubled;
  // Saved both before and after the census, yet not in it. An entity that is in one save only was
  // spawned or despawned meanwhile.
  std::vector<EntityId> missing;

  bool clean() const { return doubled.empty() && missing.empty(); }
};

// The ids in a save export, by container.
using SavedIds = std::map<std::string, std::vector<EntityId>>;

// Adds the ids in whole lines of a save export.
absl::Status AppendExportedIds(const std::string& lines, SavedIds& ids);

// Takes off the report's missing entities those that `saved` has in a container that need not have
// been simulated between the two states: one that is quarantined, or one that may come and go and
// was not active under one lease throughout.
void Excuse(const SavedIds& saved, const v1::GetStateResponse& first,
            const v1::GetStateResponse& last, AuditReport& report);

std::vector<EntityId> AllOf(const SavedIds& saved);

AuditReport Reconcile(std::vector<EntityId> saved_before, const v1::TakeCensusResponse& census,
                      std::vector<EntityId> saved_after);

std::string AuditText(const AuditReport& report, bool with_live_ids);
std::string AuditJson(const AuditReport& report, bool with_live_ids);

}  // namespace tessera::cli
