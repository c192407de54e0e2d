// A gateway's logic: messages and time go in, messages come out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string_view>

#include "common/diagnostics/recorder.h"
#include "common/time.h"
#include "gateway/interest/counters.h"
#include "gateway/sessions/port.h"
#include "tessera/client/protocol.h"
#include "tessera/sessions.h"

namespace tessera::gateway {

struct CoreOptions {
  v1::GatewayIdentity identity;
  std::size_t max_clients = 10'000;
  // See Interest::Options.
  std::function<Duration()> clock;
  // When the process started, for its diagnostics.
  Instant began;
};

struct CoreStats {
  // Connections, and those of them that have been welcomed.
  std::size_t clients = 0;
  std::size_t playing = 0;
  // The living workers, and those of them whose streams have answered.
  std::size_t workers = 0;
  std::size_t workers_reached = 0;

  // Since the start.
  std::uint64_t logins = 0;
  std::uint64_t resumes = 0;
  std::uint64_t commands = 0;
  std::uint64_t commands_resent = 0;
  std::uint64_t rollbacks = 0;
  std::uint64_t frames = 0;
  std::uint64_t frames_skipped = 0;
  std::uint64_t frame_bytes = 0;
  std::uint64_t events_dropped = 0;
  std::map<CloseReason, std::uint64_t> closes;
  // All of the game's reasons count as GameRejection(0).
  std::map<Rejection, std::uint64_t> rejections;
  // Of the latest build of the game that a worker has shown.
  InterestCounters interest;
};

// It has no I/O, threads or clock of its own, and keeps nothing durable.
class Core {
 public:
  // The shell need read no more of a message than this before it closes with kOversized.
  static constexpr std::size_t kMaxMessageBytes = client::kMaxClientMessageBytes;

  Core(CoreOptions options, Port& port);
  ~Core();

  void OnGuide(const v1::GuideResponse& guide, Instant now);

  // The stream that Port::Dial asked for.
  void OnWorkerOpened(WorkerId worker, Instant now);
  void OnWorker(WorkerId worker, const v1::ServeResponse& message, Instant now);
  void OnWorkerClosed(WorkerId worker, Instant now);

  // Calls about a client that has been closed are ignored.
  void OnClientOpened(ClientId client, Instant now);
  void OnClient(ClientId client, std::string_view message, Instant now);
  // The connection has ended by itself.
  void OnClientClosed(ClientId client, Instant now);
  // For what only the shell can see, such as a text message or an oversized one.
  void Close(ClientId client, CloseReason reason, Instant now);

  // Closes every client, and any that comes later, with a reason that has it resume elsewhere.
  void Drain(Instant now);

  // Sends the commands that have come, in one message to each worker, and the frames that are due.
  // It is cheap when there is nothing to do. Call it after each round of messages, and again at the
  // time that it returns.
  Instant Advance(Instant now);

  // It has heard from the orchestrator and from a worker, and takes clients.
  bool is_ready() const;
  CoreStats Stats() const;
  diagnostics::Recorder& diagnostics();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tessera::gateway
