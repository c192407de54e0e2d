#include "testing/cluster/timeline.h"

#include <algorithm>

namespace tessera::sim {

using namespace std::chrono_literals;

bool Timeline::RunUntil(Duration time) {
  std::uint64_t tasks_in_instant = 0;
  while (!tasks_.empty() && tasks_.begin()->first.time <= time) {
    if (tasks_.begin()->first.time > now_) tasks_in_instant = 0;
    if (++tasks_in_instant > kMaxTasksInAnInstant) return false;
    const auto task = tasks_.extract(tasks_.begin());
    now_ = task.key().time;
    task.mapped()();
  }
  now_ = time;
  return true;
}

Process::Process(Timeline& timeline, std::string address)
    : timeline_(timeline),
      address_(std::move(address)),
      skewed_at_(timeline.now()),
      clock_when_skewed_(1h + timeline.Lag(0h, 1000h)) {}

Instant Process::Now() const {
  return clock_when_skewed_ + FromSeconds(ToSeconds(timeline_.now() - skewed_at_) * rate_);
}

void Process::Skew(double rate) {
  clock_when_skewed_ = Now();
  skewed_at_ = timeline_.now();
  rate_ = rate;
}

void Process::Run(Task task) {
  if (!alive_) return;
  if (paused_) {
    backlog_.push_back(std::move(task));
  } else {
    task();
  }
}

void Process::After(Duration delay, Task task) {
  const Duration real = FromSeconds(ToSeconds(std::max(delay, Duration::zero())) / rate_);
  timeline_.After(real + timeline_.Lag(1us, 1us),
                  [this, task = std::move(task)]() mutable { Run(std::move(task)); });
}

void Process::Every(Duration period, Task task) {
  After(period, [this, period, task = std::move(task)]() mutable {
    task();
    Every(period, std::move(task));
  });
}

void Process::Pause(Duration length) {
  if (std::exchange(paused_, true)) return;
  timeline_.After(length, [this] {
    paused_ = false;
    for (Task& task : std::exchange(backlog_, {})) Run(std::move(task));
  });
}

}  // namespace tessera::sim
