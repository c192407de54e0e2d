// The gateway's gRPC stream to each worker.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "common/ids.h"
#include "common/process/event_loop.h"
#include "tessera/v1/gateways.pb.h"

namespace tessera::gateway {

// For the loop's thread, on which the handlers run too. None runs for a worker after HangUp.
class WorkerStreams {
 public:
  struct Handlers {
    std::function<void(WorkerId)> on_opened;
    std::function<void(WorkerId, const v1::ServeResponse&)> on_message;
    std::function<void(WorkerId)> on_closed;
  };

  WorkerStreams(EventLoop& loop, std::string token, Handlers handlers);
  ~WorkerStreams();

  // As in Port.
  void Dial(WorkerId worker, const std::string& address);
  void HangUp(WorkerId worker);
  void Send(WorkerId worker, const v1::ServeRequest& message);

  // Whether gRPC has taken all that was sent.
  bool IsFlushed() const;

 private:
  class Callee;

  EventLoop& loop_;
  const std::string token_;
  const Handlers handlers_;
  absl::flat_hash_map<WorkerId, std::unique_ptr<Callee>> callees_;
};

}  // namespace tessera::gateway
