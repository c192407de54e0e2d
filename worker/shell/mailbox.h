// Carries what the network's threads receive to the thread that runs the game.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <variant>
#include <vector>

#include "common/time.h"
#include "worker/core/core.h"

namespace tessera::worker {

struct SaveStreamOpened {};
struct DrainAsked {};

using Input = std::variant<v1::AttendResponse, v1::CrossRequest, v1::PersistResponse,
                           SaveStreamOpened, DrainAsked, Exit>;

struct Letter {
  Input input;
  Instant received;
};

// Thread-safe.
class Mailbox {
 public:
  // Unless it is `urgent`, the input waits for the next tick without waking anybody.
  void Post(Input input, bool urgent = true) {
    const std::lock_guard lock(mutex_);
    if (closed_) return;
    letters_.push_back({std::move(input), std::chrono::steady_clock::now()});
    urgent_ |= urgent;
    if (urgent) arrived_.notify_one();
  }

  std::vector<Letter> Take() {
    const std::lock_guard lock(mutex_);
    urgent_ = false;
    return std::exchange(letters_, {});
  }

  void WaitUntil(Instant deadline) {
    std::unique_lock lock(mutex_);
    arrived_.wait_until(lock, deadline, [this] { return urgent_; });
  }

  // The worker has ended, and what is posted from now on is dropped.
  void Close() { closed_ = true; }
  bool closed() const { return closed_; }

 private:
  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Letter> letters_;
  bool urgent_ = false;
};

}  // namespace tessera::worker
