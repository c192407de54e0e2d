#include "worker/core/attendance.h"

#include <utility>

#include "common/log.h"

namespace tessera::worker {
namespace {

using namespace std::chrono_literals;

// Every second Advance, whatever the timer's jitter.
constexpr Duration kHeartbeatPause = 150ms;
constexpr Duration kDoubtPatience = 300ms;

}  // namespace

Attendance::Attendance(v1::Hello hello, bool has_alternatives, const Vitals& vitals, Instant now)
    : hello_(std::move(hello)),
      has_alternatives_(has_alternatives),
      vitals_(vitals),
      opened_(now),
      heard_(now) {
  hello_.set_protocol(v1::PROTOCOL_3);
}

v1::AttendRequest Attendance::Greet(Instant now) {
  opened_ = now;
  heard_ = now;
  in_doubt_ = false;
  v1::AttendRequest message;
  *message.mutable_hello() = hello_;
  return message;
}

void Attendance::OnMessage(const v1::AttendResponse& message, Instant now) {
  heard_ = now;
  if (message.has_welcome()) {
    hello_.set_worker(message.welcome().worker());
    hello_.set_revision(message.welcome().revision());
  }
  if (message.has_update()) hello_.set_revision(message.update().revision());
  if (message.has_pulse()) in_doubt_ = message.pulse().in_doubt();
  if (message.pulse().name_taken() && !std::exchange(told_name_taken_, true)) {
    log::Warning("another worker has this name; waiting up to 30 s for it to go");
  }
}

Duration Attendance::Patience() const {
  // A first Welcome carries the whole geometry.
  if (!has_joined()) return 5s;
  return has_alternatives_ ? 600ms : 1200ms;
}

Attendance::Action Attendance::Advance(Instant now) {
  if (const std::int64_t container = vitals_.crashed_container; container != kNoGameCode) {
    v1::AttendRequest message;
    message.mutable_crash()->set_container(container);
    return {.send = std::move(message)};
  }
  const bool look_elsewhere = in_doubt_ && has_alternatives_ && now - opened_ > kDoubtPatience;
  if (look_elsewhere || now - heard_ > Patience()) {
    heard_ = now;
    in_doubt_ = false;
    return {.reset = true};
  }
  if (now < next_heartbeat_) return {};
  next_heartbeat_ = now + kHeartbeatPause;
  return {.send = Heartbeat(now)};
}

v1::AttendRequest Attendance::Heartbeat(Instant now) const {
  const Vitals::Reading reading = vitals_.Get();
  v1::AttendRequest message;
  v1::Heartbeat& heartbeat = *message.mutable_heartbeat();
  if (now > reading.expected_at) heartbeat.set_busy_ms((now - reading.expected_at) / 1ms);
  if (now > reading.world_zero) heartbeat.set_world_time_ns((now - reading.world_zero).count());
  if (const std::int64_t container = vitals_.running_container; container != kNoGameCode) {
    heartbeat.set_busy_container(container);
  }
  heartbeat.set_entities(reading.entities);
  heartbeat.set_dormant(reading.dormant);
  for (const WorkerId peer : reading.unreachable_peers) heartbeat.add_unreachable_peers(Raw(peer));
  return message;
}

}  // namespace tessera::worker
