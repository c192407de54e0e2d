#include "gateway/shell/metrics.h"

#include <string>

namespace tessera::gateway {
namespace {

// Writes the series whose names share a beginning.
class Series {
 public:
  Series(MetricsSink& sink, std::string prefix) : sink_(sink), prefix_(std::move(prefix)) {}

  void Gauge(const char* name, const char* help, auto value, MetricsSink::Labels labels = {}) {
    sink_.Gauge(prefix_ + name, help, static_cast<double>(value), labels);
  }

  void Counter(const char* name, const char* help, auto value, MetricsSink::Labels labels = {}) {
    sink_.Counter(prefix_ + name + "_total", help, static_cast<double>(value), labels);
  }

  // One counter with a sample for each value of a label.
  template <typename Number = std::uint64_t>
  void Counters(
      const char* name, const char* help, const char* label,
      std::initializer_list<std::pair<const char*, std::type_identity_t<Number>>> samples) {
    for (const auto& [text, value] : samples) Counter(name, help, value, {{label, text}});
  }

 private:
  MetricsSink& sink_;
  const std::string prefix_;
};

const char* LabelOf(Rejection rejection) {
  switch (rejection) {
      // clang-format off
    case Rejection::kUnknownType: return "unknown_type";
    case Rejection::kBadValue: return "bad_value";
    case Rejection::kRole: return "role";
    case Rejection::kRate: return "rate";
    case Rejection::kNotInView: return "not_in_view";
    case Rejection::kCheck: return "check";
    case Rejection::kRolledBack: return "rolled_back";
    default: return "game";
      // clang-format on
  }
}

void WriteConnections(const GatewayStats& stats, Series series) {
  series.Gauge("orchestrator_attached", "1 while the leading orchestrator answers.",
               stats.has_orchestrator);
  series.Gauge("workers", "Living workers.", stats.core.workers);
  series.Gauge("workers_reached", "Living workers that answer.", stats.core.workers_reached);
  series.Gauge("sockets", "Open sockets on the clients' port.", stats.listener.sockets);
  series.Gauge("clients", "Open WebSockets.", stats.core.clients);
  series.Counters(
      "bytes", "Bytes of clients' messages.", "direction",
      {{"sent", stats.listener.sent_bytes}, {"received", stats.listener.received_bytes}});
  for (const auto& [cause, count] : stats.listener.refusals) {
    series.Counter("refusals", "Sockets turned away before an upgrade.", count, {{"cause", cause}});
  }
  for (const auto& [reason, count] : stats.core.closes) {
    series.Counter("closes", "WebSockets closed.", count, {{"reason", NameOf(reason)}});
  }
}

void WriteSessions(const CoreStats& stats, Series series) {
  series.Gauge("playing", "Clients whose characters are in the world.", stats.playing);
  series.Counters("joins", "Clients that were welcomed.", "kind",
                  {{"login", stats.logins}, {"resume", stats.resumes}});
  series.Counter("commands", "Commands from clients.", stats.commands);
  series.Counter("commands_resent", "Commands sent after a character to another worker.",
                 stats.commands_resent);
  for (const auto& [reason, count] : stats.rejections) {
    series.Counter("commands_rejected", "Commands rejected.", count, {{"reason", LabelOf(reason)}});
  }
  series.Counter("rollbacks", "Clients told of a rollback.", stats.rollbacks);
  series.Counter("frames", "Frames sent.", stats.frames);
  series.Counter("frames_skipped", "Frames left out for slow clients.", stats.frames_skipped);
  series.Counter("frame_bytes", "Bytes of frames.", stats.frame_bytes);
  series.Counter("events_dropped", "Events for one client that had too many waiting.",
                 stats.events_dropped);
}

// Each change counts once, however many clients see it.
void WriteChanges(const InterestCounters& counters, Series series) {
  series.Gauge("columns", "Columns of regions that the gateway subscribes to.", counters.columns);
  series.Gauge("regions", "Regions that some client watches.", counters.regions);
  series.Gauge("entities", "Entities in those regions.", counters.entities);
  series.Counters("changes", "Changes in watched regions.", "kind",
                  {{"enter", counters.enters},
                   {"update", counters.updates},
                   {"region", counters.region_changes},
                   {"event", counters.events}});
  series.Counters("leaves", "Entities that left the watched regions.", "cause",
                  {{"despawned", counters.leaves_despawned},
                   {"out_of_sight", counters.leaves_out_of_sight},
                   {"timed_out", counters.leaves_timed_out}});
  series.Counters("refused", "What was not shown, since a limit was reached.", "kind",
                  {{"entity", counters.entities_refused},
                   {"event", counters.events_refused},
                   {"region", counters.regions_refused}});
  series.Counters("bytes", "Bytes taken from workers, encoded once, and copied into views.",
                  "stage",
                  {{"feed", counters.feed_bytes},
                   {"encoded", counters.encoded_bytes},
                   {"view", counters.view_bytes}});
  series.Counters<double>("seconds", "Time spent on views.", "phase",
                          {{"mirror", ToSeconds(counters.mirror_time)},
                           {"encode", ToSeconds(counters.encode_time)},
                           {"assemble", ToSeconds(counters.assemble_time)}});
}

void WriteViews(const InterestCounters& counters, Series series) {
  series.Gauge("viewers", "Clients that have a view.", counters.viewers);
  series.Gauge("placed_viewers", "Those that have a viewpoint.", counters.placed_viewers);
  series.Gauge("watches", "Pairs of a viewer and a region that it watches.", counters.watches);
  series.Gauge("entities_in_views", "Pairs of a viewer and an entity that it sees.",
               counters.entities_in_views);
  series.Counters("watch_changes", "Regions that viewers began or ceased to watch.", "kind",
                  {{"opened", counters.regions_opened}, {"closed", counters.regions_closed}});
  series.Counter("viewer_meters", "How far viewpoints have moved.", counters.viewer_metres);
  series.Counter("views", "Views built.", counters.views);
  series.Counter("views_complete", "Views that left the client wholly up to date.",
                 counters.views_complete);
  series.Counters("deferrals", "Times that the budget made a region wait.", "kind",
                  {{"enter", counters.deferred_enters}, {"update", counters.deferred_updates}});
  series.Counters("catch_ups", "Regions on which a client that was behind caught up.", "kind",
                  {{"replay", counters.replays}, {"resync", counters.resyncs}});
}

}  // namespace

void WriteMetrics(const GatewayStats& stats, MetricsSink& sink) {
  const Series gateway(sink, "tessera_gateway_");
  const Series interest(sink, "tessera_interest_");
  WriteConnections(stats, gateway);
  WriteSessions(stats.core, gateway);
  WriteChanges(stats.core.interest, interest);
  WriteViews(stats.core.interest, interest);
}

}  // namespace tessera::gateway
