// Tells a gateway's diagnostics what becomes of one connection and its commands.
#pragma once

#include <cstdint>
#include <deque>
#include <string_view>

#include "common/diagnostics/recorder.h"

namespace tessera::gateway {

class Trail {
 public:
  // `gateway` is its incarnation. The connection opens now.
  Trail(diagnostics::Recorder& recorder, std::uint64_t gateway, std::uint64_t link, Instant now);

  void OnAttached(Instant now);
  void OnRolledBack(Instant now);
  void OnClosed(CloseReason reason, Instant now);

  // In order. `type` is from the schema, and lasts until OnClosed.
  void OnCommand(std::uint64_t sequence, std::string_view type, Instant now);
  void OnForwarded(std::uint64_t sequence, Instant now);
  // In order, and each before the OnSettled that covers it.
  void OnRejected(std::uint64_t sequence, Rejection reason, Instant now);
  void OnSettled(std::uint64_t sequence, Instant now);

 private:
  struct Unsettled {
    std::uint64_t sequence = 0;
    diagnostics::Subject type;
    Instant received_at;
    std::uint32_t times_sent = 0;
  };

  // Each fills in what the trail knows.
  diagnostics::Event OfSession(diagnostics::Event event, Instant now) const;
  diagnostics::Event OfCommand(diagnostics::Event event, const Unsettled& command,
                               Instant now) const;

  diagnostics::Recorder& recorder_;
  const std::uint64_t gateway_;
  const std::uint64_t link_;
  const Instant opened_at_;
  bool is_attached_ = false;
  // Their numbers have no gaps.
  std::deque<Unsettled> unsettled_;
};

}  // namespace tessera::gateway
