// One container's chain of saved batches: a whole one, then deltas.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "worker/sim/contents.h"
#include "worker/sim/simulation.h"

namespace tessera::worker {

class SaveHistory {
 public:
  // Replays a chain into empty contents, so that later snapshots continue it.
  absl::Status Restore(std::span<const std::string> saved, Contents& contents);

  // The chain's next batch, if anything has changed. `age_seconds` is the time for which the
  // container has been simulated, by which the kinds saved less often fall due.
  std::optional<ContainerChanges> Snapshot(ContainerKey container, Contents& contents,
                                           double age_seconds, bool everything);

 private:
  struct Delta;

  Delta TakeDelta(Contents& contents, double age_seconds, bool everything);
  void TakeChangedRows(Table& table, double age_seconds, std::vector<std::uint32_t>& rows);
  bool IsDue(const Table& table, double age_seconds) const;
  bool PrefersWhole(const Delta& delta) const;

  bool has_whole_ = false;
  // The chain holds entities in a form that the game has since changed.
  bool outdated_ = false;
  // Of all deltas since the whole batch.
  std::size_t delta_bytes_ = 0;
  // By layout slot: the age at which a table's changes were last looked for.
  std::vector<double> compared_at_;
};

}  // namespace tessera::worker
