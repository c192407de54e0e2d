// A thread that drives one gRPC completion queue.
//
// Streams run on this and not on gRPC's callback API, whose shared threads sleep for 100 ms after
// each idle second, and would delay the next message by as much.
#pragma once

#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>

#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tessera::rpc {

class CompletionLoop {
 public:
  explicit CompletionLoop(grpc::CompletionQueue& queue);

  // Waits until every tag has completed, so first cancel what would not. Shuts the queue down.
  ~CompletionLoop();

  // Runs `task` on the loop's thread. Thread-safe.
  void Post(std::function<void()> task);

  // The tag for an operation, whose outcome goes to `on_done`. Only on the loop's thread.
  void* Tag(std::function<void(bool ok)> on_done);

 private:
  void Run();
  void RunPosted();

  grpc::CompletionQueue& queue_;
  std::size_t open_tags_ = 0;
  bool stopping_ = false;

  std::mutex mutex_;  // Guards the next three.
  std::vector<std::function<void()>> posted_;
  grpc::Alarm wake_;  // Set whenever posted_ is not empty.
  bool shut_down_ = false;

  std::thread thread_;
};

}  // namespace tessera::rpc
