#include "common/diagnostics/recorder.h"

#include <algorithm>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "tessera/v1/control.pb.h"

namespace tessera::diagnostics {
namespace {

constexpr std::uint32_t kSchemaVersion = 1;

std::uint64_t WholeMs(Duration duration) {
  return std::chrono::floor<std::chrono::milliseconds>(std::max(duration, Duration{})).count();
}

std::string CounterName(std::size_t counter) {
  const auto channel = static_cast<Channel>(counter / kOutcomeCount / kStageCount);
  const auto stage = static_cast<Stage>(counter / kOutcomeCount % kStageCount);
  const auto outcome = static_cast<Outcome>(counter % kOutcomeCount);
  std::string name(NameOf(channel));
  return name.append("|").append(NameOf(stage)).append("|").append(NameOf(outcome));
}

}  // namespace

Recorder::Recorder(Role role, Instant now) : role_(role), world_began_(now) {
  // With room to spare, the table never grows, however many keys come and go.
  pending_.reserve(4 * kMaxPending);
  suppressions_.reserve(kMaxSuppressions);
}

void Recorder::SetRegistry(std::string_view declarations) {
  // Unlike Abseil's, this hash is the same in every process.
  const std::size_t hash = std::hash<std::string_view>()(declarations);
  registry_ = absl::StrCat(absl::Hex(hash, absl::kZeroPad16));
}

void Recorder::AddCounter(std::uint64_t& count) {
  if (counters_ == kMaxCounters) {
    ++counter_overflow_;
    return;
  }
  ++counters_;
  count = 1;
}

Recorder::PendingKey Recorder::KeyOf(const Event& event) {
  if (!event.correlation.empty()) return {event.correlation};
  return {{.instance = absl::HashOf(event.channel, event.owner, event.subject.Fingerprint())}};
}

void Recorder::Track(const Event& event) {
  if (!IsTerminal(event.outcome)) {
    if (pending_.size() < kMaxPending) {
      pending_.try_emplace(KeyOf(event), Pending{event.channel, event.owner});
    }
    return;
  }
  if (!pending_.empty()) pending_.erase(KeyOf(event));
  const std::uint64_t latency_ms = WholeMs(event.elapsed);
  ++terminals_;
  total_latency_ms_ += latency_ms;
  max_latency_ms_ = std::max(max_latency_ms_, latency_ms);
}

void Recorder::Keep(const Event& event, Instant now) {
  const std::optional<std::uint32_t> suppressed = PassSuppression(event, now);
  if (!suppressed) return;
  MakeRoomFor(event.correlation);
  events_.push_back({event, event.subject.ToToken(), now, *suppressed});
  events_.back().event.subject = {};
}

std::optional<std::uint32_t> Recorder::PassSuppression(const Event& event, Instant now) {
  const std::uint64_t fingerprint =
      absl::HashOf(event.channel, event.owner, event.subject.Fingerprint(), event.stage,
                   event.outcome, event.reason);
  const auto found = std::ranges::find(suppressions_, fingerprint, &Suppression::fingerprint);
  if (found == suppressions_.end()) {
    const Suppression fresh{fingerprint, now};
    if (suppressions_.size() < kMaxSuppressions) {
      suppressions_.push_back(fresh);
    } else {
      *std::ranges::min_element(suppressions_, {}, &Suppression::kept_at) = fresh;
    }
    return 0;
  }
  if (!verbose_ && now - found->kept_at < kSuppressionWindow) {
    ++found->tally;
    return std::nullopt;
  }
  found->kept_at = now;
  return std::exchange(found->tally, 0);
}

void Recorder::MakeRoomFor(const Correlation& correlation) {
  const auto is_related = [&](const Kept& kept) { return kept.event.correlation == correlation; };
  if (!correlation.empty() &&
      std::cmp_equal(std::ranges::count_if(events_, is_related), kMaxEventsOfCorrelation)) {
    events_.erase(std::ranges::find_if(events_, is_related));
  }
  if (events_.size() == kMaxEvents) events_.pop_front();
}

v1::DiagnosticEvent Recorder::Describe(const Kept& kept) const {
  const Event& event = kept.event;
  v1::DiagnosticEvent described;
  described.set_schema_version(kSchemaVersion);
  described.set_monotonic_ms(WholeMs(kept.time - world_began_));
  described.set_world_epoch(world_epoch_);
  described.set_network_role(std::string(NameOf(role_)));
  described.set_side(std::string(SideOf(role_, event.channel, event.stage)));
  described.set_channel(std::string(NameOf(event.channel)));
  described.set_owner(event.owner == Owner::kSystem ? "system"
                                                    : absl::StrCat("player-", Raw(event.owner)));
  described.set_entity(kept.entity);
  described.set_action(std::string(ActionOf(event.channel)));
  described.set_request_revision(event.correlation.revision);
  described.set_correlation_id(event.correlation.ToString());
  described.set_stage(std::string(NameOf(event.stage)));
  described.set_outcome(std::string(NameOf(event.outcome)));
  described.set_reason_code(std::string(NameOf(event.reason)));
  described.set_retry_count(event.retries);
  described.set_elapsed_ms(WholeMs(event.elapsed));
  described.set_suppressed_count(kept.suppressed);
  return described;
}

v1::DiagnosticSnapshot Recorder::Snapshot() const {
  v1::DiagnosticSnapshot snapshot;
  snapshot.set_schema_version(kSchemaVersion);
  snapshot.set_world_epoch(world_epoch_);
  snapshot.set_world_role(std::string(NameOf(role_)));
  snapshot.set_build(TESSERA_VERSION);
  snapshot.set_registry_fingerprint(registry_);
  snapshot.set_mapping_state(registry_.empty() ? "unavailable" : "available");
  snapshot.set_protocol_version(v1::Protocol_MAX);
  snapshot.set_verbose(verbose_);
  for (const Kept& kept : events_) *snapshot.add_events() = Describe(kept);
  for (std::size_t counter = 0; counter < counts_.size(); ++counter) {
    if (counts_[counter] == 0) continue;
    (*snapshot.mutable_counters())[CounterName(counter)] = counts_[counter];
  }
  snapshot.set_counter_overflow(counter_overflow_);
  snapshot.set_active_pending(pending_.size());
  snapshot.set_average_end_to_end_ms(terminals_ == 0 ? 0 : total_latency_ms_ / terminals_);
  snapshot.set_max_end_to_end_ms(max_latency_ms_);
  return snapshot;
}

std::optional<v1::DiagnosticsAnswer> Recorder::Obey(const v1::DiagnosticsOrder& order) {
  verbose_ = order.verbose();
  if (order.inquiry() == 0) return std::nullopt;
  v1::DiagnosticsAnswer answer;
  answer.set_inquiry(order.inquiry());
  *answer.mutable_snapshot() = Snapshot();
  return answer;
}

v1::DiagnosticSnapshot Recorder::CloseWorld(Instant now) {
  std::vector<Event> cancelled;
  for (const auto& [key, pending] : pending_) {
    cancelled.push_back({.channel = pending.channel,
                         .stage = Stage::kWorldReset,
                         .outcome = Outcome::kCancelled,
                         .reason = Reason::kWorldChanged,
                         .correlation = key.correlation.empty() ? Correlation{} : key.correlation,
                         .owner = pending.owner});
  }
  pending_.clear();
  std::ranges::sort(cancelled, {}, &Event::correlation);
  for (const Event& event : cancelled) Warn(event, now);
  v1::DiagnosticSnapshot snapshot = Snapshot();

  Recorder next(role_, now);
  next.verbose_ = verbose_;
  next.registry_ = registry_;
  next.world_epoch_ = world_epoch_ + 1;
  *this = std::move(next);
  return snapshot;
}

}  // namespace tessera::diagnostics
