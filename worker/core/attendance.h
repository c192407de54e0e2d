// Keeps a worker known to the orchestrator: greetings, heartbeats, and when to try another stream.
#pragma once

#include <chrono>
#include <optional>

#include "tessera/v1/control.pb.h"
#include "worker/core/vitals.h"

namespace tessera::worker {

// It runs apart from the game, so that a heartbeat never waits for a tick.
class Attendance {
 public:
  // How often to call Advance.
  static constexpr Duration kAdvancePeriod = std::chrono::milliseconds(100);

  struct Action {
    std::optional<v1::AttendRequest> send;
    // Abandon the stream, and try the next address.
    bool reset = false;
  };

  // `has_alternatives`: the worker knows more than one orchestrator.
  Attendance(v1::Hello hello, bool has_alternatives, const Vitals& vitals, Instant now);

  // The first message of a new stream.
  v1::AttendRequest Greet(Instant now);
  // Sees each message before the core does.
  void OnMessage(const v1::AttendResponse& message, Instant now);
  Action Advance(Instant now);

  bool has_joined() const { return hello_.worker() != 0; }

 private:
  Duration Patience() const;
  v1::AttendRequest Heartbeat(Instant now) const;

  v1::Hello hello_;
  const bool has_alternatives_;
  const Vitals& vitals_;
  Instant opened_;
  Instant heard_;
  Instant next_heartbeat_{};
  bool in_doubt_ = false;
  bool told_name_taken_ = false;
};

}  // namespace tessera::worker
