// Delivers parcels to each peer in order and exactly once, over streams that may lose messages.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/functional/function_ref.h"
#include "common/diagnostics/recorder.h"
#include "common/time.h"
#include "worker/core/port.h"

namespace tessera::worker {

// A link ends only when its peer is fenced. What was in flight is then the store's to recover.
class Links {
 public:
  Links(WorkerId self, Duration tick_period, Port& port, diagnostics::Recorder& recorder);

  void AddPeer(WorkerId peer, const std::string& address);
  void RemovePeer(WorkerId peer, Instant now);
  std::vector<WorkerId> Peers() const;
  bool HasPeer(WorkerId peer) const { return links_.contains(peer); }
  bool HasPeers() const { return !links_.empty(); }

  // Whether the peer is keeping up. If not, entities do better to wait on this side, and tick.
  bool IsClear(WorkerId peer, Instant now) const;
  std::vector<WorkerId> Unreachable(Instant now) const;

  // The parcel that the next Flush sends to a known peer.
  v1::Parcel& Outgoing(WorkerId peer);
  // At the end of a tick: at most one message to each peer.
  void Flush(Tick tick, Instant now);
  // After that, and until the next tick: sends on only the parcels that have been filled since.
  void Relay(Tick tick, Instant now);

  // False, and the message is dropped, unless it is from a known peer to this worker.
  bool Receive(v1::CrossRequest message);
  // Takes in the messages that were sent before `tick`, and passes on their new parcels.
  void Deliver(Tick tick, Instant now, absl::FunctionRef<void(WorkerId from, v1::Parcel&)> take);

  // The parcels that no peer has acknowledged yet.
  void VisitUnacknowledged(absl::FunctionRef<void(const v1::Parcel&)> visit) const;
  // Those that have been received, and that Deliver has yet to pass on.
  void VisitUndelivered(absl::FunctionRef<void(const v1::Parcel&)> visit) const;

 private:
  struct Sent {
    v1::Parcel parcel;
    Instant time;
    std::size_t bytes = 0;
    std::uint32_t retries = 0;
  };

  struct Link {
    Duration OldestAge(Instant now) const;

    std::string address;
    v1::Parcel outgoing;
    std::deque<Sent> unacknowledged;
    std::size_t unacknowledged_bytes = 0;
    std::uint64_t last_sent = 0;
    Instant resend_at{};
    std::uint64_t redialled_for = 0;
    std::deque<v1::CrossRequest> inbox;
    std::uint64_t last_taken = 0;
    bool owes_acknowledgement = false;
  };

  void Flush(WorkerId peer, Link& link, Tick tick, Instant now);
  void OnAcknowledged(WorkerId peer, Link& link, std::uint64_t sequence, Instant now);
  // Only a parcel with entities that cross a seam is told of. A deferral or a loss is a warning.
  void Note(WorkerId peer, const Sent& sent, diagnostics::Event event, Instant now);

  const WorkerId self_;
  const Duration resend_after_;
  const Duration stalled_after_;
  Port& port_;
  diagnostics::Recorder& recorder_;
  absl::btree_map<WorkerId, Link> links_;
};

}  // namespace tessera::worker
