#include "common/rpc/completion_loop.h"

#include <memory>
#include <utility>

namespace tessera::rpc {

using OnDone = std::function<void(bool)>;

CompletionLoop::CompletionLoop(grpc::CompletionQueue& queue)
    : queue_(queue), thread_([this] { Run(); }) {}

CompletionLoop::~CompletionLoop() {
  Post([this] { stopping_ = true; });
  thread_.join();
}

void CompletionLoop::Post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  if (shut_down_) return;
  posted_.push_back(std::move(task));
  if (posted_.size() == 1) wake_.Set(&queue_, gpr_inf_past(GPR_CLOCK_MONOTONIC), &wake_);
}

void* CompletionLoop::Tag(OnDone on_done) {
  ++open_tags_;
  return new OnDone(std::move(on_done));
}

void CompletionLoop::Run() {
  void* tag = nullptr;
  bool ok = false;
  while ((!stopping_ || open_tags_ > 0) && queue_.Next(&tag, &ok)) {
    if (tag == &wake_) {
      RunPosted();
    } else {
      const std::unique_ptr<OnDone> on_done(static_cast<OnDone*>(tag));
      --open_tags_;
      (*on_done)(ok);
    }
  }
  {
    const std::lock_guard lock(mutex_);
    shut_down_ = true;
  }
  queue_.Shutdown();
  while (queue_.Next(&tag, &ok)) {
    // Only the alarm can be left.
  }
}

void CompletionLoop::RunPosted() {
  std::vector<std::function<void()>> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(posted_);
  }
  for (const auto& task : tasks) task();
}

}  // namespace tessera::rpc
