#include "orchestrator/api/metrics.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "orchestrator/leases/state.h"

namespace tessera::orchestrator {
namespace {

// Of the series that name a container.
constexpr int kMaxContainerSeries = 100;

void WriteWorkers(const Core& core, const v1::GetStateResponse& state, Instant now,
                  MetricsSink& sink) {
  for (const char* name : {"ready", "unreachable", "draining", "stopping", "fenced"}) {
    const auto count = std::ranges::count(state.workers(), name, &v1::WorkerState::state);
    sink.Gauge("tessera_workers", "Workers on record.", count, {{"state", name}});
  }
  for (const v1::WorkerState& worker : state.workers()) {
    if (!core.mesh().ledger().IsLiving(WorkerId{worker.incarnation()})) continue;
    const MetricsSink::Labels labels = {{"worker", worker.id()}};
    sink.Gauge("tessera_worker_load_ratio", "Smoothed load, as a share of a worker's capacity.",
               worker.load(), labels);
    sink.Gauge("tessera_worker_capacity", "How much load a worker can take.", worker.capacity(),
               labels);
    sink.Gauge("tessera_worker_at_capacity", "1 while a worker is full.",
               worker.at_capacity() ? 1 : 0, labels);
    sink.Gauge("tessera_worker_containers", "Containers leased to a worker.", worker.containers(),
               labels);
    sink.Gauge("tessera_worker_entities", "Entities that a worker last reported.",
               worker.entities(), labels);
    sink.Gauge("tessera_worker_save_age_seconds", "Time since a worker's save was last committed.",
               worker.save_age_seconds(), labels);
    if (const auto summary = core.board().SummaryOf(worker.id(), now)) {
      sink.Gauge("tessera_telemetry_age_seconds", "Time since a worker's latest document.",
                 ToSeconds(summary->age), labels);
    }
  }
  for (std::size_t cause = 0; cause < kCauseNames.size(); ++cause) {
    sink.Counter("tessera_fences_total", "Workers taken for dead.",
                 core.fencing().CountOf(static_cast<Cause>(cause)),
                 {{"cause", kCauseNames[cause]}});
  }
}

void WriteGateways(const v1::GetStateResponse& state, MetricsSink& sink) {
  for (const char* name : {"ready", "unreachable"}) {
    const auto count = std::ranges::count(state.gateways(), name, &v1::GatewayState::state);
    sink.Gauge("tessera_gateways", "Gateways that have a stream open.", count, {{"state", name}});
  }
  for (const v1::GatewayState& gateway : state.gateways()) {
    sink.Gauge("tessera_clients", "Clients that a gateway last reported.", gateway.clients(),
               {{"gateway", gateway.id()}});
  }
}

void WritePlacement(const Core& core, const v1::GetStateResponse& state, MetricsSink& sink) {
  const auto [active, loading, recovering] = CountLeases(core);
  const std::uint32_t unowned = state.containers() - active - loading - recovering;
  for (const auto& [standing, count] :
       {std::pair("active", active), {"loading", loading}, {"recovering", recovering}}) {
    sink.Gauge("tessera_leases", "Containers that have an owner.", count, {{"state", standing}});
  }
  sink.Gauge("tessera_containers_unowned", "Containers that have no owner.", unowned);
  sink.Gauge("tessera_containers_quarantined", "Containers that kept defeating their workers.",
             state.quarantined_size());
  sink.Gauge("tessera_holds", "Containers that are held.", state.holds_size());
  sink.Gauge("tessera_imbalance_ratio", "The busiest worker's load over the mean.",
             state.imbalance());
  sink.Gauge("tessera_moves_in_progress", "Moves that have begun and not ended.",
             state.moves_size());
  const MoveCounts& moves = core.mesh().moves().counts();
  const char* ended = "Moves that have ended.";
  sink.Counter("tessera_moves_total", ended, moves.completed, {{"outcome", "completed"}});
  sink.Counter("tessera_moves_total", ended, moves.abandoned, {{"outcome", "abandoned"}});
}

void WriteContainers(const Core& core, const v1::GetStateResponse& state, MetricsSink& sink) {
  std::map<ContainerType, std::size_t> live = {{ContainerType::kAuthored, core.geometry().size()}};
  for (const ContainerKey container : core.demand().live()) ++live[TypeOf(container)];
  for (const auto& [type, label] : {std::pair(ContainerType::kAuthored, "authored"),
                                    {ContainerType::kRuntime, "runtime"},
                                    {ContainerType::kOpenCell, "cell"},
                                    {ContainerType::kInstance, "instance"},
                                    {ContainerType::kPlaceless, "placeless"},
                                    {ContainerType::kPart, "part"},
                                    {ContainerType::kHome, "home"}}) {
    sink.Gauge("tessera_containers", "Containers that have an owner or need one.", live[type],
               {{"type", label}});
  }
  const Splitting::Counts& reshapes = core.scheduler().splitting().counts();
  sink.Counter("tessera_splits_total", "Splits of a container or a part.", reshapes.splits);
  sink.Counter("tessera_merges_total", "Merges of parts.", reshapes.merges);
  sink.Gauge("tessera_containers_idle", "On-demand containers that are saved and not wanted.",
             state.idle_containers());
  sink.Gauge("tessera_container_wants", "Workers' wants of on-demand containers.",
             core.demand().wants());
}

void WritePlanning(const v1::GetStateResponse& state, MetricsSink& sink) {
  sink.Gauge("tessera_policy", "1 for the policy in force.", 1, {{"policy", state.policy()}});
  const v1::ScalingState& scaling = state.scaling();
  sink.Gauge("tessera_desired_workers", "The worker count for an autoscaler to follow.",
             scaling.desired_workers());
  sink.Gauge("tessera_advised_workers", "The worker count that the load calls for.",
             scaling.advised_workers());
  if (scaling.has_blocker()) {
    const v1::ScalingBlocker& blocker = scaling.blocker();
    sink.Gauge("tessera_scaling_blocker_load_ratio", "A load that more workers would not relieve.",
               blocker.utilization(),
               {{"container", blocker.container()}, {"dominant", blocker.dominant()}});
  }
  sink.Gauge("tessera_containers_at_capacity", "Containers whose own load fills a worker.",
             state.at_capacity_size());
  for (const std::string& container : state.at_capacity() | std::views::take(kMaxContainerSeries)) {
    sink.Gauge("tessera_container_at_capacity", "1 for such a container.", 1,
               {{"container", container}});
  }
}

void WriteCore(const Core& core, Instant now, MetricsSink& sink) {
  const v1::GetStateResponse state = SummariseState(core, now);
  WriteWorkers(core, state, now, sink);
  WriteGateways(state, sink);
  WritePlacement(core, state, sink);
  WriteContainers(core, state, sink);
  WritePlanning(state, sink);
  const char* documents = "Telemetry documents posted.";
  sink.Counter("tessera_telemetry_documents_total", documents, core.documents().accepted,
               {{"outcome", "accepted"}});
  sink.Counter("tessera_telemetry_documents_total", documents, core.documents().refused,
               {{"outcome", "refused"}});
  sink.Gauge("tessera_store_healthy", "1 while the store takes writes.",
             state.store_error().empty() ? 1 : 0);
}

}  // namespace

void WriteMetrics(Leader& leader, MetricsSink& sink) {
  const bool leading =
      leader.WithCore([&](const Core& core, Instant now) { WriteCore(core, now, sink); }).ok();
  sink.Gauge("tessera_leader", "1 on the orchestrator that leads.", leading ? 1 : 0);
  sink.Distribution("tessera_ledger_write_duration_seconds",
                    "Time for a lease write to wait its turn and commit.",
                    leader.ledger_write_seconds());
  sink.Distribution("tessera_core_visit_duration_seconds",
                    "Time for which an API call or a scrape has the core's thread to itself.",
                    leader.visit_seconds());
  sink.Distribution("tessera_save_duration_seconds",
                    "Time for a worker's save to wait its turn and commit.", leader.save_seconds());
}

}  // namespace tessera::orchestrator
