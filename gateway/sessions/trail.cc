#include "gateway/sessions/trail.h"

#include <algorithm>

namespace tessera::gateway {

using diagnostics::Correlation;
using diagnostics::Outcome;
using diagnostics::Reason;

Trail::Trail(diagnostics::Recorder& recorder, std::uint64_t gateway, std::uint64_t link,
             Instant now)
    : recorder_(recorder), gateway_(gateway), link_(link), opened_at_(now) {
  recorder_.Record(
      OfSession({.stage = diagnostics::Stage::kReceived, .outcome = Outcome::kPending}, now), now);
}

diagnostics::Event Trail::OfSession(diagnostics::Event event, Instant now) const {
  event.channel = diagnostics::Channel::kSession;
  event.correlation = Correlation::OfSession(gateway_, link_);
  event.owner = diagnostics::OwnerOf(link_);
  event.elapsed = now - opened_at_;
  return event;
}

diagnostics::Event Trail::OfCommand(diagnostics::Event event, const Unsettled& command,
                                    Instant now) const {
  event.channel = diagnostics::Channel::kCommand;
  event.correlation = Correlation::OfCommand(gateway_, link_, command.sequence);
  event.owner = diagnostics::OwnerOf(link_);
  event.subject = command.type;
  event.retries = std::max(command.times_sent, 1U) - 1;
  event.elapsed = now - command.received_at;
  return event;
}

void Trail::OnAttached(Instant now) {
  is_attached_ = true;
  recorder_.Record(
      OfSession({.stage = diagnostics::Stage::kAttached, .outcome = Outcome::kExecuted}, now), now);
}

void Trail::OnRolledBack(Instant now) {
  recorder_.Warn(
      OfSession({.stage = diagnostics::Stage::kAttached, .reason = Reason::kRolledBack}, now), now);
}

void Trail::OnClosed(CloseReason reason, Instant now) {
  diagnostics::Event event{.stage = diagnostics::Stage::kClosed,
                           .outcome = Outcome::kCancelled,
                           .reason = diagnostics::ReasonFor(reason)};
  for (const Unsettled& command : unsettled_) recorder_.Record(OfCommand(event, command, now), now);
  unsettled_.clear();
  // A request to join has had its outcome once it is attached.
  event.outcome = is_attached_ ? Outcome::kAccepted : Outcome::kRejected;
  const bool is_refusal = reason >= CloseReason::kWrongVersion && !IsResumable(reason);
  is_refusal ? recorder_.Warn(OfSession(event, now), now)
             : recorder_.Record(OfSession(event, now), now);
}

void Trail::OnCommand(std::uint64_t sequence, std::string_view type, Instant now) {
  unsettled_.push_back({sequence, diagnostics::Subject::Declared(type), now});
  const diagnostics::Event event{.stage = diagnostics::Stage::kReceived,
                                 .outcome = Outcome::kPending};
  recorder_.Record(OfCommand(event, unsettled_.back(), now), now);
}

void Trail::OnForwarded(std::uint64_t sequence, Instant now) {
  if (unsettled_.empty() || sequence - unsettled_.front().sequence >= unsettled_.size()) return;
  Unsettled& command = unsettled_[sequence - unsettled_.front().sequence];
  const auto stage =
      ++command.times_sent == 1 ? diagnostics::Stage::kSent : diagnostics::Stage::kRetried;
  recorder_.Record(OfCommand({.stage = stage}, command, now), now);
}

void Trail::OnRejected(std::uint64_t sequence, Rejection reason, Instant now) {
  OnSettled(sequence - 1, now);
  if (unsettled_.empty() || unsettled_.front().sequence != sequence) return;
  const diagnostics::Event event = OfCommand({.stage = diagnostics::Stage::kSettled,
                                              .outcome = Outcome::kRejected,
                                              .reason = diagnostics::ReasonFor(reason)},
                                             unsettled_.front(), now);
  unsettled_.pop_front();
  // What the game rejects is ordinary play.
  reason < GameRejection(0) ? recorder_.Warn(event, now) : recorder_.Record(event, now);
}

void Trail::OnSettled(std::uint64_t sequence, Instant now) {
  const diagnostics::Event event{.stage = diagnostics::Stage::kSettled,
                                 .outcome = Outcome::kExecuted};
  for (; !unsettled_.empty() && unsettled_.front().sequence <= sequence; unsettled_.pop_front()) {
    recorder_.Record(OfCommand(event, unsettled_.front(), now), now);
  }
}

}  // namespace tessera::gateway
