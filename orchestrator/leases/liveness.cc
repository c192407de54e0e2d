#include "orchestrator/leases/liveness.h"

#include <algorithm>

namespace tessera::orchestrator {
namespace {

using namespace std::chrono_literals;

constexpr Duration kProbePause = 50ms;
constexpr int kSeedingAllowance = 30;

Duration BusyTimeOf(const v1::Heartbeat& heartbeat) {
  return std::chrono::milliseconds(std::min<std::uint64_t>(heartbeat.busy_ms(), INT32_MAX));
}

std::optional<ContainerKey> BusyContainerOf(const v1::Heartbeat& heartbeat) {
  if (!heartbeat.has_busy_container()) return std::nullopt;
  return ContainerKey{heartbeat.busy_container()};
}

}  // namespace

Liveness::Vitals* Liveness::Find(WorkerId worker) {
  const auto found = vitals_.find(worker);
  return found == vitals_.end() ? nullptr : &found->second;
}

void Liveness::Add(WorkerId worker, Instant now) {
  vitals_.try_emplace(worker, Vitals{.heard = now, .saved = now, .answered = now, .troubled = now});
}

void Liveness::OnHeard(WorkerId worker, Instant now) {
  // When everybody was silent at once, it was the orchestrator that stalled or was cut off. Silence
  // counts only from the moment that contact returns.
  if (IsIsolated(now)) in_contact_since_ = now;
  last_contact_ = now;
  Vitals* vitals = Find(worker);
  if (vitals == nullptr) return;
  if (now - vitals->heard > timeouts_.silence / 4) vitals->troubled = now;
  vitals->heard = now;
  vitals->has_spoken = true;
  vitals->refused = false;
}

void Liveness::OnHeartbeat(WorkerId worker, const v1::Heartbeat& heartbeat, Instant now) {
  Vitals* vitals = Find(worker);
  if (vitals == nullptr) return;
  vitals->heartbeat = heartbeat;
  if (BusyTimeOf(heartbeat) > timeouts_.silence / 4) vitals->troubled = now;
  absl::btree_map<WorkerId, Instant> unreachable;
  for (const std::uint64_t peer : heartbeat.unreachable_peers()) {
    const auto earlier = vitals->unreachable.find(WorkerId{peer});
    unreachable[WorkerId{peer}] = earlier == vitals->unreachable.end() ? now : earlier->second;
  }
  vitals->unreachable = std::move(unreachable);
}

void Liveness::OnCrash(WorkerId worker, ContainerKey container) {
  if (Vitals* vitals = Find(worker)) vitals->crashed_in = container;
}

void Liveness::OnSaved(WorkerId worker, Instant now) {
  if (Vitals* vitals = Find(worker)) vitals->saved = vitals->answered = now;
}

void Liveness::OnSaveReceived(WorkerId worker, Instant received) {
  if (Vitals* vitals = Find(worker)) vitals->waiting_save = received;
}

void Liveness::OnSaveAnswered(WorkerId worker, Instant received, bool accepted, Instant now) {
  if (Vitals* vitals = Find(worker)) {
    if (vitals->waiting_save == received) vitals->waiting_save.reset();
    if (accepted) vitals->answered = now;
  }
}

bool Liveness::IsSilent(WorkerId worker, Instant now) const {
  const auto found = vitals_.find(worker);
  return found != vitals_.end() && now - found->second.heard > timeouts_.silence;
}

bool Liveness::StartProbe(WorkerId worker, Instant now) {
  Vitals* vitals = Find(worker);
  if (vitals == nullptr || vitals->refused || now < vitals->next_probe) return false;
  vitals->next_probe = Instant::max();
  return true;
}

void Liveness::OnProbed(WorkerId worker, bool refused, Instant now) {
  if (Vitals* vitals = Find(worker)) {
    vitals->refused = refused;
    vitals->next_probe = now + kProbePause;
  }
}

std::vector<Verdict> Liveness::Judge(Instant now, Duration store_well_for, WorkerId seeder) const {
  const Duration in_contact_for = IsIsolated(now) ? Duration::zero() : now - in_contact_since_;
  std::vector<Verdict> verdicts;
  for (const auto& [worker, vitals] : vitals_) {
    const int allowance = worker == seeder ? kSeedingAllowance : 1;
    const Duration unsaved_for = std::min({now - vitals.answered, store_well_for, in_contact_for});
    // It may be with a deposed leader, which takes most of a timeout to doubt itself.
    const Duration silence = timeouts_.silence * (vitals.has_spoken ? 1 : 2);
    if (vitals.crashed_in) {
      verdicts.push_back({worker, Cause::kCrashed, vitals.crashed_in});
    } else if (vitals.refused) {
      verdicts.push_back({worker, Cause::kExited});
    } else if (std::min(now - vitals.heard, in_contact_for) > silence) {
      verdicts.push_back({worker, Cause::kSilent});
    } else if (BusyTimeOf(vitals.heartbeat) / allowance > timeouts_.hang) {
      verdicts.push_back({worker, Cause::kHung, BusyContainerOf(vitals.heartbeat)});
    } else if (!vitals.waiting_save && unsaved_for / allowance > timeouts_.save) {
      verdicts.push_back({worker, Cause::kNotSaving});
    }
  }
  return verdicts;
}

bool Liveness::IsResponsive(const Vitals& vitals, Instant now) const {
  return now - vitals.heard < timeouts_.silence / 4 && now - vitals.troubled > timeouts_.silence;
}

std::optional<WorkerId> Liveness::FindCutOff(Instant now) const {
  absl::btree_map<WorkerId, int> breaks;
  for (const auto& [worker, vitals] : vitals_) {
    for (const auto& [peer, since] : vitals.unreachable) {
      const auto other = vitals_.find(peer);
      if (other == vitals_.end() || now - since <= timeouts_.silence) continue;
      if (!IsResponsive(vitals, now) || !IsResponsive(other->second, now)) continue;
      ++breaks[worker];
      ++breaks[peer];
    }
  }
  if (breaks.empty()) return std::nullopt;
  // The one in the most breaks; of equals, the newest.
  const auto by_count = [](const auto& a, const auto& b) { return a.second < b.second; };
  return std::max_element(breaks.rbegin(), breaks.rend(), by_count)->first;
}

const v1::Heartbeat& Liveness::LatestHeartbeat(WorkerId worker) const {
  const auto found = vitals_.find(worker);
  return found == vitals_.end() ? v1::Heartbeat::default_instance() : found->second.heartbeat;
}

Duration Liveness::SaveAge(WorkerId worker, Instant now) const {
  const auto found = vitals_.find(worker);
  return found == vitals_.end() ? Duration::zero() : now - found->second.saved;
}

}  // namespace tessera::orchestrator
