// Turns SIGINT and SIGTERM into calls on an ordinary thread.
#pragma once

#include <functional>
#include <memory>

namespace tessera {

// While it lives, each signal calls `on_signal` with its number, on the watcher's own thread.
// It changes no signal mask, so it can be made in a process that has threads already.
class SignalWatcher {
 public:
  explicit SignalWatcher(std::function<void(int)> on_signal);

  // Waits for a call in progress. The signals get their default action back.
  ~SignalWatcher();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tessera
