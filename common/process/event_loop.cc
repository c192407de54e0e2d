#include "common/process/event_loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <future>
#include <list>
#include <mutex>
#include <thread>
#include "common/process/clock.h"

namespace tessera {

namespace asio = boost::asio;

class EventLoop::Impl {
 public:
  // False if the loop has stopped.
  bool Post(Task task) {
    const std::lock_guard lock(posting_);
    if (!stopped_) asio::post(io_, std::move(task));
    return !stopped_;
  }

  void Every(Duration period, Task task) {
    Post([this, period, task = std::move(task)] {
      Schedule(repeats_.emplace_back(Repeat{asio::steady_timer(io_, Duration(0)), period, task}));
    });
  }

  void RunAndWait(const Task& task) {
    if (io_.get_executor().running_in_this_thread()) {
      task();
      return;
    }
    const auto done = std::make_shared<std::promise<void>>();
    const std::future<void> finished = done->get_future();
    const bool posted = Post([&task, done] {
      task();
      done->set_value();
    });
    if (posted) {
      finished.wait();
      return;
    }
    const std::lock_guard lock(joining_);
    Stop();
    task();
  }

  void Stop() {
    {
      const std::lock_guard lock(posting_);
      if (!std::exchange(stopped_, true)) asio::post(io_, [this] { io_.stop(); });
    }
    const std::lock_guard lock(joining_);
    if (thread_.joinable()) thread_.join();
  }

  asio::io_context& io() { return io_; }

 private:
  struct Repeat {
    asio::steady_timer timer;
    Duration period;
    Task task;
  };

  // Turns are counted from the last one's due time, so that the period does not drift.
  static void Schedule(Repeat& repeat) {
    const Instant now = Now();
    const Instant due = repeat.timer.expiry() + repeat.period;
    repeat.timer.expires_at(due > now ? due : now + repeat.period);
    repeat.timer.async_wait([&repeat](const boost::system::error_code& error) {
      if (error) return;
      repeat.task();
      Schedule(repeat);
    });
  }

  asio::io_context io_{1};
  asio::executor_work_guard<asio::io_context::executor_type> work_{io_.get_executor()};
  std::list<Repeat> repeats_;
  std::mutex posting_;  // Guards stopped_.
  bool stopped_ = false;
  std::recursive_mutex joining_;  // Guards thread_, and serialises the calls made after Stop.
  std::thread thread_{[this] { io_.run(); }};
};

EventLoop::EventLoop() : impl_(std::make_unique<Impl>()) {}
EventLoop::~EventLoop() { Stop(); }

void EventLoop::Post(Task task) { impl_->Post(std::move(task)); }
void EventLoop::Every(Duration period, Task task) { impl_->Every(period, std::move(task)); }
void EventLoop::RunAndWait(const Task& task) { impl_->RunAndWait(task); }
void EventLoop::Stop() { impl_->Stop(); }
asio::io_context& EventLoop::io() { return impl_->io(); }

}  // namespace tessera
