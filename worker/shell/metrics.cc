#include "worker/shell/metrics.h"

#include <utility>

#include "common/process/clock.h"

namespace tessera::worker {

Metrics::Metrics()
    : tick_seconds_({0.0001, 0.00025, 0.0005, 0.001, 0.0015, 0.002, 0.003, 0.004, 0.005, 0.006,
                     0.008, 0.012, 0.0167, 0.033, 0.1, 1}) {}

void Metrics::Record(const CoreStats& stats, Duration busy) {
  const std::lock_guard lock(mutex_);
  busy_ += busy;
  if (stats.ticks > stats_.ticks) tick_seconds_.Observe(ToSeconds(std::exchange(busy_, {})));
  stats_ = stats;
}

CoreStats Metrics::Latest() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

void Metrics::Write(MetricsSink& sink) const {
  const CoreStats stats = Latest();
  const auto counter = [&](const char* name, const char* help, std::uint64_t value,
                           MetricsSink::Labels labels = {}) {
    sink.Counter(name, help, static_cast<double>(value), labels);
  };
  sink.Distribution("tessera_tick_duration_seconds",
                    "Time that the game's thread worked for each tick, snapshots included.",
                    tick_seconds_);
  counter("tessera_ticks_skipped_total", "Ticks left out to catch up with the world's clock.",
          stats.ticks_skipped);
  sink.Gauge("tessera_entities", "Entities that this worker simulates.",
             static_cast<double>(stats.entities));
  sink.Gauge("tessera_entities_dormant", "Entities that this build of the game cannot read.",
             static_cast<double>(stats.dormant));
  sink.Gauge("tessera_containers", "Containers that this worker simulates or prepares.",
             static_cast<double>(stats.containers));
  const char* handovers = "Entities that crossed a seam with another worker.";
  counter("tessera_handovers_total", handovers, stats.handovers.sent, {{"direction", "sent"}});
  counter("tessera_handovers_total", handovers, stats.handovers.received,
          {{"direction", "received"}});
  sink.Gauge("tessera_ghosts", "Copies of other workers' entities that this worker has.",
             static_cast<double>(stats.ghosts.held));
  counter("tessera_ghost_updates_total", "Ghosts sent: one that moves counts once a tick and peer.",
          stats.ghosts.updates);
  counter("tessera_ghost_bytes_total", "Bytes of ghosts sent.", stats.ghosts.bytes);
  sink.Counter("tessera_ghost_cpu_seconds_total",
               "CPU time on finding, sending and taking in ghosts.",
               ToSeconds(stats.ghosts.cpu_time));
  counter("tessera_messages_sent_total", "Messages that the game sent.", stats.mail.sent);
  counter("tessera_messages_refused_total", "Messages that the game could not send.",
          stats.mail.refused);
  counter("tessera_messages_delivered_total", "Messages that the game handled.",
          stats.mail.delivered);
  for (const auto& [cause, label] : {std::pair(MessageFailure::kGone, "gone"),
                                     std::pair(MessageFailure::kNotHandled, "not-handled"),
                                     std::pair(MessageFailure::kUnreachable, "unreachable")}) {
    counter("tessera_messages_failed_total", "Messages that went back to their senders.",
            stats.mail.failed[Raw(cause)], {{"cause", label}});
  }
  sink.Gauge("tessera_messages_waiting", "Messages that wait in outboxes for an answer.",
             static_cast<double>(stats.mail.waiting));
  counter("tessera_saves_total", "Saves that were committed.", stats.saved.saves);
  counter("tessera_save_failures_total", "Saves and loads that failed and were tried again.",
          stats.save_failures);
  counter("tessera_entities_saved_total", "Entities written by committed saves.",
          stats.saved.entities);
  counter("tessera_spawns_refused_total", "Spawns refused because the store was away too long.",
          stats.saved.spawns_refused);
  if (stats.ticks > 0) {
    sink.Gauge("tessera_save_age_seconds", "How far a crash would roll this worker back.",
               ToSeconds(Now() - stats.saved.as_of));
  }
}

}  // namespace tessera::worker
