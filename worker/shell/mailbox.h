// Carries what the network's threads receive to the thread that runs the game.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>
#include <variant>
#include <vector>

#include "common/process/clock.h"
#include "common/time.h"
#include "worker/core/core.h"

namespace tessera::worker {

struct SaveStreamOpened {};
struct DrainAsked {};

struct GatewayMessage {
  GatewayStream stream;
  v1::ServeRequest request;

  std::size_t ByteSizeLong() const { return request.ByteSizeLong(); }
};

struct GatewayLeft {
  GatewayStream stream;
};

using Input = std::variant<v1::AttendResponse, v1::CrossRequest, v1::PersistResponse,
                           GatewayMessage, GatewayLeft, SaveStreamOpened, DrainAsked, Exit>;

struct Letter {
  Input input;
  Instant received;
};

// Thread-safe.
class Mailbox {
 public:
  void Post(Input input) {
    if (closed_) return;
    const std::lock_guard lock(mutex_);
    letters_.push_back({std::move(input), Now()});
    urgent_ = true;
    arrived_.notify_one();
  }

  // For what is sent again if it is lost: it is dropped while the game's thread has left too much
  // unread, and the result is then false. Unless it is urgent, it waits for the next tick.
  template <typename Message>
  bool Offer(Message message, bool urgent = false) {
    const std::size_t bytes = sizeof(Letter) + message.ByteSizeLong();
    const std::lock_guard lock(mutex_);
    if (closed_ || offered_bytes_ > kMaxOfferedBytes) return false;
    offered_bytes_ += bytes;
    letters_.push_back({std::move(message), Now()});
    urgent_ |= urgent;
    if (urgent) arrived_.notify_one();
    return true;
  }

  std::vector<Letter> Take() {
    const std::lock_guard lock(mutex_);
    urgent_ = false;
    offered_bytes_ = 0;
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
  static constexpr std::size_t kMaxOfferedBytes = std::size_t{256} << 20;

  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Letter> letters_;
  bool urgent_ = false;
  std::size_t offered_bytes_ = 0;
};

}  // namespace tessera::worker
