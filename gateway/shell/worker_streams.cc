#include "gateway/shell/worker_streams.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/log.h"
#include "common/rpc/streams.h"

namespace tessera::gateway {
namespace {

// Of one worker's messages that wait for the loop. None may be skipped, so past it the stream ends.
constexpr std::size_t kMaxUnreadBytes = std::size_t{256} << 20;

}  // namespace

class WorkerStreams::Callee {
 public:
  using Stream = rpc::Stream<v1::ServeRequest>;

  Callee(const WorkerStreams& owner, WorkerId worker, const std::string& address)
      : owner_(owner),
        worker_(worker),
        client_({.addresses = {address},
                 .token = owner.token_,
                 .on_open = [this](const Stream& stream) { OnOpened(stream); },
                 .on_message = [this](v1::ServeResponse message) { OnMessage(std::move(message)); },
                 .on_closed = [this](const absl::Status& /*status*/) { OnClosed(); }}) {}

  const Stream& stream() const { return stream_; }

 private:
  template <typename Task>
  void Post(Task task) {
    owner_.loop_.Post([life = std::weak_ptr(life_), task = std::move(task)] {
      if (!life.expired()) task();
    });
  }

  // These three are on the client's thread.
  void OnOpened(const Stream& stream) {
    unbroken_ = stream;
    Post([this, stream] {
      stream_ = stream;
      owner_.handlers_.on_opened(worker_);
    });
  }

  void OnMessage(v1::ServeResponse message) {
    if (unbroken_ == Stream()) return;
    if (unread_bytes_ > kMaxUnreadBytes) {
      log::Warning("too far behind a worker; starting afresh", {{"worker", worker_}});
      return std::exchange(unbroken_, {}).Cancel();
    }
    const std::size_t bytes = sizeof(message) + message.ByteSizeLong();
    unread_bytes_ += bytes;
    Post([this, bytes, message = std::move(message)] {
      unread_bytes_ -= bytes;
      // It may hang up, and so destroy this.
      owner_.handlers_.on_message(worker_, message);
    });
  }

  void OnClosed() {
    Post([this] {
      stream_ = {};
      owner_.handlers_.on_closed(worker_);
    });
  }

  const WorkerStreams& owner_;
  const WorkerId worker_;
  // Tells the tasks that were posted whether this still exists.
  const std::shared_ptr<bool> life_ = std::make_shared<bool>();
  std::atomic<std::size_t> unread_bytes_ = 0;
  // The stream as the loop knows it, and as the client's thread does until it skips a message.
  Stream stream_;
  Stream unbroken_;
  rpc::StreamClient<v1::ServeRequest, v1::ServeResponse> client_;
};

WorkerStreams::WorkerStreams(EventLoop& loop, std::string token, Handlers handlers)
    : loop_(loop), token_(std::move(token)), handlers_(std::move(handlers)) {}

WorkerStreams::~WorkerStreams() = default;

void WorkerStreams::Dial(WorkerId worker, const std::string& address) {
  callees_[worker] = std::make_unique<Callee>(*this, worker, address);
}

void WorkerStreams::HangUp(WorkerId worker) { callees_.erase(worker); }

void WorkerStreams::Send(WorkerId worker, const v1::ServeRequest& message) {
  const auto callee = callees_.find(worker);
  if (callee != callees_.end()) callee->second->stream().Send(message);
}

bool WorkerStreams::IsFlushed() const {
  return std::ranges::all_of(
      callees_, [](const auto& callee) { return callee.second->stream().queued_bytes() == 0; });
}

}  // namespace tessera::gateway
