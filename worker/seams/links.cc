#include "worker/seams/links.h"

#include <algorithm>
#include <utility>

namespace tessera::worker {
namespace {

using namespace std::chrono_literals;
using diagnostics::Outcome;
using diagnostics::Reason;
using diagnostics::Stage;

constexpr std::size_t kMaxUnacknowledgedBytes = std::size_t{64} << 20;

bool IsEmpty(const v1::Parcel& parcel) {
  return parcel.handovers().empty() && parcel.transfers().empty() && parcel.posts().empty() &&
         parcel.ghosts().empty();
}

}  // namespace

Links::Links(WorkerId self, Duration tick_period, Port& port, diagnostics::Recorder& recorder)
    : self_(self),
      resend_after_(std::max<Duration>(100ms, 3 * tick_period)),
      stalled_after_(std::max<Duration>(500ms, 8 * tick_period)),
      port_(port),
      recorder_(recorder) {}

Duration Links::Link::OldestAge(Instant now) const {
  return unacknowledged.empty() ? Duration::zero() : now - unacknowledged.front().time;
}

void Links::AddPeer(WorkerId peer, const std::string& address) { links_[peer].address = address; }

void Links::RemovePeer(WorkerId peer, Instant now) {
  const auto removed = links_.extract(peer);
  if (!removed) return;
  port_.HangUp(peer);
  for (const Sent& sent : removed.mapped().unacknowledged) {
    Note(peer, sent,
         {.stage = Stage::kClosed, .outcome = Outcome::kCancelled, .reason = Reason::kFenced}, now);
  }
}

void Links::Note(WorkerId peer, const Sent& sent, diagnostics::Event event, Instant now) {
  if (sent.parcel.handovers().empty()) return;
  event.channel = diagnostics::Channel::kHandover;
  event.correlation = diagnostics::Correlation::OfParcel(self_, peer, sent.parcel.sequence());
  event.subject = diagnostics::Subject::Worker(peer);
  event.retries = sent.retries;
  event.elapsed = now - sent.time;
  const bool is_well = event.outcome == Outcome::kPending || event.outcome == Outcome::kExecuted;
  is_well ? recorder_.Record(event, now) : recorder_.Warn(event, now);
}

std::vector<WorkerId> Links::Peers() const {
  std::vector<WorkerId> peers;
  for (const auto& [peer, link] : links_) peers.push_back(peer);
  return peers;
}

bool Links::IsClear(WorkerId peer, Instant now) const {
  const auto found = links_.find(peer);
  return found != links_.end() && found->second.OldestAge(now) <= stalled_after_ &&
         found->second.unacknowledged_bytes < kMaxUnacknowledgedBytes;
}

std::vector<WorkerId> Links::Unreachable(Instant now) const {
  std::vector<WorkerId> peers;
  for (const auto& [peer, link] : links_) {
    if (link.OldestAge(now) > 2 * stalled_after_) peers.push_back(peer);
  }
  return peers;
}

v1::Parcel& Links::Outgoing(WorkerId peer) { return links_.at(peer).outgoing; }

void Links::Flush(Tick tick, Instant now) {
  for (auto& [peer, link] : links_) Flush(peer, link, tick, now);
}

void Links::Relay(Tick tick, Instant now) {
  for (auto& [peer, link] : links_) {
    if (!IsEmpty(link.outgoing)) Flush(peer, link, tick, now);
  }
}

void Links::Flush(WorkerId peer, Link& link, Tick tick, Instant now) {
  const bool has_new = !IsEmpty(link.outgoing);
  const bool resend = link.OldestAge(now) >= resend_after_ && now >= link.resend_at;
  if (!has_new && !resend && !link.owes_acknowledgement) return;

  v1::CrossRequest message;
  message.set_from_worker(Raw(self_));
  message.set_to_worker(Raw(peer));
  message.set_tick(Raw(tick));
  message.set_acknowledged(link.last_taken);
  link.owes_acknowledgement = false;
  if (resend) {
    // Once for each stall, in case it is only the connection that has died.
    const std::uint64_t oldest = link.unacknowledged.front().parcel.sequence();
    if (link.OldestAge(now) > stalled_after_ &&
        std::exchange(link.redialled_for, oldest) != oldest) {
      port_.HangUp(peer);
    }
    for (Sent& sent : link.unacknowledged) {
      *message.add_parcels() = sent.parcel;
      ++sent.retries;
      Note(peer, sent,
           {.stage = Stage::kRetried, .outcome = Outcome::kDeferred, .reason = Reason::kNoAnswer},
           now);
    }
    link.resend_at = now + std::min(link.OldestAge(now), stalled_after_);
  }
  if (has_new) {
    link.outgoing.set_sequence(++link.last_sent);
    const std::size_t bytes = link.outgoing.ByteSizeLong();
    *message.add_parcels() = link.outgoing;
    link.unacknowledged.push_back({std::exchange(link.outgoing, {}), now, bytes});
    link.unacknowledged_bytes += bytes;
    Note(peer, link.unacknowledged.back(), {.stage = Stage::kSent, .outcome = Outcome::kPending},
         now);
  }
  port_.SendSeam(link.address, message);
}

bool Links::Receive(v1::CrossRequest message) {
  const auto found = links_.find(WorkerId{message.from_worker()});
  if (found == links_.end() || message.to_worker() != Raw(self_)) return false;
  found->second.inbox.push_back(std::move(message));
  return true;
}

void Links::OnAcknowledged(WorkerId peer, Link& link, std::uint64_t sequence, Instant now) {
  for (; !link.unacknowledged.empty(); link.unacknowledged.pop_front()) {
    const Sent& sent = link.unacknowledged.front();
    if (sent.parcel.sequence() > sequence) return;
    link.unacknowledged_bytes -= sent.bytes;
    Note(peer, sent, {.stage = Stage::kAcknowledged, .outcome = Outcome::kExecuted}, now);
  }
}

void Links::Deliver(Tick tick, Instant now, absl::FunctionRef<void(WorkerId, v1::Parcel&)> take) {
  for (auto& [peer, link] : links_) {
    for (; !link.inbox.empty() && link.inbox.front().tick() < Raw(tick); link.inbox.pop_front()) {
      v1::CrossRequest& message = link.inbox.front();
      OnAcknowledged(peer, link, message.acknowledged(), now);
      for (v1::Parcel& parcel : *message.mutable_parcels()) {
        link.owes_acknowledgement = true;
        if (parcel.sequence() != link.last_taken + 1) continue;
        ++link.last_taken;
        take(peer, parcel);
      }
    }
  }
}

void Links::VisitUndelivered(absl::FunctionRef<void(const v1::Parcel&)> visit) const {
  for (const auto& [peer, link] : links_) {
    for (const v1::CrossRequest& message : link.inbox) {
      for (const v1::Parcel& parcel : message.parcels()) {
        if (parcel.sequence() > link.last_taken) visit(parcel);
      }
    }
  }
}

void Links::VisitUnacknowledged(absl::FunctionRef<void(const v1::Parcel&)> visit) const {
  for (const auto& [peer, link] : links_) {
    visit(link.outgoing);
    for (const Sent& sent : link.unacknowledged) visit(sent.parcel);
  }
}

}  // namespace tessera::worker
