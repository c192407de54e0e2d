// A value whose copies share it until one of them is changed.
#pragma once

#include <atomic>
#include <memory>

namespace tessera {

// Copies may live on different threads. T need only be complete where it is made or changed.
template <typename T>
class CopyOnWrite {
 public:
  explicit CopyOnWrite(std::shared_ptr<T> value) : value_(std::move(value)) {}
  CopyOnWrite(const CopyOnWrite& other) : value_(other.Share()), shared_(true) {}
  CopyOnWrite& operator=(const CopyOnWrite& other) {
    if (this == &other) return *this;
    value_ = other.Share();
    shared_ = true;
    return *this;
  }

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

  T& Edit() {
    if (shared_.exchange(false)) value_ = std::make_shared<T>(*value_);
    return *value_;
  }

 private:
  std::shared_ptr<T> Share() const {
    shared_ = true;
    return value_;
  }

  std::shared_ptr<T> value_;
  // The pointer's use count would not order another thread's reads before a write.
  mutable std::atomic<bool> shared_ = false;
};

}  // namespace tessera
