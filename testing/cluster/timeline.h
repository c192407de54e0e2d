// Simulated time, and the processes that live in it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common/time.h"
#include "tessera/random.h"

namespace tessera::sim {

using Task = std::function<void()>;

enum class Pace : std::uint8_t {
  // Messages, commits and timers each take a time of their own.
  kLifelike,
  // They take none. All that is due at an instant runs before any message sent at that instant.
  kLockstep,
};

// The one source of time and chance in a run.
class Timeline {
 public:
  // More than this is taken for processes that answer each other for ever.
  static constexpr std::uint64_t kMaxTasksInAnInstant = 10'000'000;

  Timeline(std::uint64_t seed, Pace pace) : pace_(pace), random_(seed) {}

  Duration now() const { return now_; }
  Random& random() { return random_; }
  Duration Between(Duration least, Duration most) {
    return least + Duration(random_.Below((most - least).count() + 1));
  }
  // The same, but nothing in lockstep.
  Duration Lag(Duration least, Duration most) {
    return pace_ == Pace::kLockstep ? Duration::zero() : Between(least, most);
  }

  // Tasks that are due together run in the order of these calls.
  void After(Duration delay, Task task) { tasks_.emplace(Turn{now_ + delay}, std::move(task)); }
  // Tasks that are due together run after those of After, in an order that the seed chooses.
  void Deliver(Duration delay, Task task) {
    tasks_.emplace(Turn{now_ + delay, random_.Bits() | 1}, std::move(task));
  }
  // Returns false, short of that time, at kMaxTasksInAnInstant.
  bool RunUntil(Duration time);

 private:
  struct Turn {
    Duration time{};
    std::uint64_t rank = 0;

    friend auto operator<=>(const Turn&, const Turn&) = default;
  };

  const Pace pace_;
  Duration now_{};
  Random random_;
  std::multimap<Turn, Task> tasks_;
};

// It has a clock of its own, which is offset and drifts, and it can be paused and killed.
class Process {
 public:
  Process(Timeline& timeline, std::string address);
  virtual ~Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  const std::string& address() const { return address_; }
  bool is_alive() const { return alive_; }
  bool is_paused() const { return paused_; }
  Instant Now() const;

  // Now, or on waking if it is paused, or never if it is dead.
  void Run(Task task);
  // By its own clock.
  void After(Duration delay, Task task);
  void Every(Duration period, Task task);

  void Pause(Duration length);
  // Changes the clock's rate from now on.
  void Skew(double rate);

 protected:
  void MarkDead() { alive_ = false; }

 private:
  Timeline& timeline_;
  const std::string address_;
  bool alive_ = true;
  bool paused_ = false;
  std::vector<Task> backlog_;
  Duration skewed_at_;
  Instant clock_when_skewed_;
  double rate_ = 1;
};

}  // namespace tessera::sim
