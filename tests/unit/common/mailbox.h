// Lets a test wait for what another thread reports.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace tessera {

template <typename T>
class Mailbox {
 public:
  void Put(T value) {
    const std::lock_guard lock(mutex_);
    values_.push_back(std::move(value));
    filled_.notify_all();
  }

  std::function<void(T)> Putter() {
    return [this](T value) { Put(std::move(value)); };
  }

  // The oldest value. Fails the test if none comes.
  T Take() {
    std::unique_lock lock(mutex_);
    if (!filled_.wait_for(lock, std::chrono::seconds(30), [this] { return !values_.empty(); })) {
      throw std::runtime_error("nothing arrived in the mailbox");
    }
    T value = std::move(values_.front());
    values_.pop_front();
    return value;
  }

  bool empty() const {
    const std::lock_guard lock(mutex_);
    return values_.empty();
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<T> values_;
};

}  // namespace tessera
