// A thread that runs tasks one at a time, so that the state they touch needs no lock.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "common/time.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}  // namespace boost::asio

namespace tessera {

// Every method is thread-safe.
class EventLoop {
 public:
  using Task = std::function<void()>;

  // Starts the thread.
  EventLoop();
  ~EventLoop();

  // Tasks run in the order posted. Those posted after Stop are dropped.
  void Post(Task task);

  // Runs `task` one `period` from now and each period after. Missed turns are not made up.
  void Every(Duration period, Task task);

  // Runs `function` after the tasks posted so far, and returns its result. From the loop's own
  // thread it runs at once. After Stop it runs on the caller's thread, still one at a time.
  template <typename Function>
  std::invoke_result_t<Function> Call(Function function) {
    using Result = std::invoke_result_t<Function>;
    if constexpr (std::is_void_v<Result>) {
      RunAndWait([&] { function(); });
    } else {
      std::optional<Result> result;
      RunAndWait([&] { result.emplace(function()); });
      return *std::move(result);
    }
  }

  // Runs the tasks posted so far and ends the thread. It may be repeated, but not from a task.
  void Stop();

  // For sockets and timers whose handlers are to run on the loop's thread.
  boost::asio::io_context& io();

 private:
  void RunAndWait(const Task& task);

  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace tessera
