#include "worker/sim/sleepers.h"

#include <algorithm>
#include <cmath>

namespace tessera::worker {
namespace {

// About 300 years.
constexpr double kLongestSleepSeconds = 1e10;

}  // namespace

void Sleepers::Sleep(const Resident& resident, const WakeOn& wake, Tick now) {
  if (resident.traits().has_alarm()) resident.EditTraits().clear_alarm();
  if (wake.seconds > 0) {
    // Less a little, so that rounding does not make 0.1 s at 30 Hz four ticks.
    const double ticks = std::ceil(std::min(wake.seconds, kLongestSleepSeconds) * tick_hz_ - 1e-6);
    resident.EditTraits().mutable_alarm()->set_tick(
        Raw(now) + std::max<std::uint64_t>(1, static_cast<std::uint64_t>(ticks)));
  }
  if (wake.visitor_within > 0) {
    resident.EditTraits().mutable_alarm()->set_radius(
        std::min(wake.visitor_within, kMaxExtentMetres));
  }
  OnArrived(resident);
  residents_.SetPresence(resident, v1::PRESENCE_ASLEEP);
}

void Sleepers::Wake(EntityId id) {
  const std::optional<Resident> resident = residents_.FindLiving(id);
  if (!resident || resident->presence() != v1::PRESENCE_ASLEEP) return;
  if (resident->traits().has_alarm()) resident->EditTraits().clear_alarm();
  residents_.SetPresence(*resident, v1::PRESENCE_AWAKE);
}

void Sleepers::OnArrived(const Resident& resident) {
  const Tick due{resident.traits().alarm().tick()};
  if (due != Tick{0}) timers_.emplace(due, resident.id());
}

void Sleepers::WakeThoseDue(Tick tick) {
  for (; !timers_.empty() && timers_.begin()->first <= tick; timers_.erase(timers_.begin())) {
    if (IsSet(*timers_.begin())) Wake(timers_.begin()->second);
  }
  constexpr std::size_t kSpareTimers = 1024;
  if (timers_.size() <= 2 * timers_when_weeded_ + kSpareTimers) return;
  absl::erase_if(timers_, [&](const Timer& timer) { return !IsSet(timer); });
  timers_when_weeded_ = timers_.size();
}

bool Sleepers::IsSet(const Timer& timer) const {
  const std::optional<Resident> resident = residents_.FindLiving(timer.second);
  return resident && Tick{resident->traits().alarm().tick()} == timer.first;
}

}  // namespace tessera::worker
