// Turns the signals that ask a process to end into calls on an ordinary thread.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace tessera {

// Whether to watch SIGHUP beside SIGINT and SIGTERM. If it is ignored, as under nohup, it stays so.
enum class Hangups : std::uint8_t { kLeaveAlone, kWatch };

// While it lives, each signal calls `on_signal` with its number, on the watcher's own thread.
// It changes no signal mask, so it can be made in a process that has threads already.
class SignalWatcher {
 public:
  explicit SignalWatcher(std::function<void(int)> on_signal,
                         Hangups hangups = Hangups::kLeaveAlone);

  // Waits for a call in progress. The signals get their default action back.
  ~SignalWatcher();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tessera
