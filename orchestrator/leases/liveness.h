// Decides which workers are dead, hung or cut off.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/btree_map.h"
#include "common/ids.h"
#include "common/time.h"
#include "tessera/v1/control.pb.h"

namespace tessera::orchestrator {

struct Timeouts {
  Duration silence;
  Duration hang;
  // For a worker whose saves do not arrive though the store is well. It would hold up recovery.
  Duration save;
};

enum class Cause : std::uint8_t { kCrashed, kExited, kSilent, kHung, kNotSaving };
inline constexpr auto kCauseNames =
    std::to_array<std::string_view>({"crashed", "exited", "silent", "hung", "not-saving"});

struct Verdict {
  WorkerId worker = kNoWorker;
  Cause cause = Cause::kExited;
  // The container whose game code was running, if that is what went wrong.
  std::optional<ContainerKey> culprit;
};

// A wrong verdict costs a rollback but never safety, which rests on fencing alone.
class Liveness {
 public:
  explicit Liveness(Timeouts timeouts) : timeouts_(timeouts) {}

  void Add(WorkerId worker, Instant now);
  void Remove(WorkerId worker) { vitals_.erase(worker); }

  // For any message from any worker, even one that is not yet registered.
  void OnHeard(WorkerId worker, Instant now);
  void OnHeartbeat(WorkerId worker, const v1::Heartbeat& heartbeat, Instant now);
  void OnCrash(WorkerId worker, ContainerKey container);
  void OnSaved(WorkerId worker, Instant now);
  // The time that a save waits for the store is not its worker's fault. Only the answer to the
  // request that was received last ends the wait.
  void OnSaveReceived(WorkerId worker, Instant received);
  void OnSaveAnswered(WorkerId worker, Instant received, bool accepted, Instant now);

  // Whether to probe a worker that has no stream. If so, OnProbed must follow.
  bool StartProbe(WorkerId worker, Instant now);
  void OnProbed(WorkerId worker, bool refused, Instant now);

  // `seeder` may take much longer over one step than the others.
  std::vector<Verdict> Judge(Instant now, Duration store_well_for, WorkerId seeder) const;
  bool IsSilent(WorkerId worker, Instant now) const;

  // Of two responsive workers that have long been unable to reach each other, the one to replace.
  std::optional<WorkerId> FindCutOff(Instant now) const;

  // Empty before its first.
  const v1::Heartbeat& LatestHeartbeat(WorkerId worker) const;
  Duration SaveAge(WorkerId worker, Instant now) const;

 private:
  struct Vitals {
    Instant heard;
    Instant saved;
    // Later than `saved` if the answer to that save had to be repeated.
    Instant answered;
    // When it last showed that it is slow for a reason of its own.
    Instant troubled;
    v1::Heartbeat heartbeat;
    std::optional<ContainerKey> crashed_in;
    // Since when it has been complaining of each peer.
    absl::btree_map<WorkerId, Instant> unreachable;
    Instant next_probe{};
    // To this orchestrator.
    bool has_spoken = false;
    bool refused = false;
    std::optional<Instant> waiting_save;
  };

  Vitals* Find(WorkerId worker);
  bool IsIsolated(Instant now) const { return now - last_contact_ > timeouts_.silence / 2; }
  bool IsResponsive(const Vitals& vitals, Instant now) const;

  const Timeouts timeouts_;
  absl::btree_map<WorkerId, Vitals> vitals_;
  Instant last_contact_{};
  Instant in_contact_since_{};
};

}  // namespace tessera::orchestrator
