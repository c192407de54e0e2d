#include "testing/cluster/orchestrator_process.h"

#include <utility>

#include "orchestrator/store/responses.h"
#include "testing/cluster/cluster.h"

namespace tessera::sim {

using namespace std::chrono_literals;
using orchestrator::Connection;

OrchestratorProcess::OrchestratorProcess(Cluster& cluster, std::string address)
    : Process(cluster.timeline(), std::move(address)), cluster_(cluster) {}

void OrchestratorProcess::Lead() {
  // Each machine's wall clock is wrong in its own way.
  const WallTime wall_zero(24h * 20000 + cluster_.timeline().Lag(0s, 20s));
  const auto wall_clock = [this, wall_zero] { return wall_zero + cluster_.timeline().now(); };
  const auto on_change = [this](v1::LedgerChange change) {
    After(0s, [this, change = std::move(change)] { core_->OnLedgerChange(change, Now()); });
  };
  database_ = cluster_.disk().Connect(*this);
  store_ = std::make_unique<store::Store>(
      *database_,
      store::StoreOptions{.event_interval = FromSeconds(cluster_.config().event_minutes() * 60),
                          .step_bytes = 3000,
                          .wall_clock = wall_clock,
                          .on_change = on_change});
  auto core = orchestrator::Core::Create(*this,
                                         {.config = cluster_.config(),
                                          .expected_workers = cluster_.expected_workers(),
                                          .started = wall_clock()},
                                         cluster_.geometry(), Now());
  if (!core.ok()) return cluster_.Fail("orchestrator", MessageOf(core.status()));
  core_ = *std::move(core);
  Every(orchestrator::Core::kAdvancePeriod, [this] { Advance(); });
}

void OrchestratorProcess::RequestAdvance() {
  After(0s, [this] { Advance(); });
}

void OrchestratorProcess::Advance() {
  core_->Advance(Now());
  if (!core_->refusal().ok()) cluster_.Fail("orchestrator", MessageOf(core_->refusal()));
  if (core_->HasStopped()) cluster_.OnWorldStopped(*this);
}

void OrchestratorProcess::Kill() {
  if (!is_alive()) return;
  MarkDead();
  cluster_.network().AnnounceDeath(*this);
  cluster_.OnOrchestratorEnded(*this);
}

Connection OrchestratorProcess::ConnectionOf(WorkerProcess& worker, Stream& stream) {
  for (const auto& [connection, caller] : callers_) {
    if (caller.stream.get() == &stream) return connection;
  }
  const Connection connection{++last_connection_};
  callers_[connection] = {&worker, stream.shared_from_this()};
  stream.OnClosed(Stream::kServer, [this, connection] {
    callers_.erase(connection);
    core_->OnClosed(connection);
  });
  return connection;
}

void OrchestratorProcess::OnControl(WorkerProcess& worker, Stream& stream,
                                    const v1::AttendRequest& message) {
  if (core_ == nullptr) return stream.Close(Stream::kServer);
  const Connection connection = ConnectionOf(worker, stream);
  if (message.has_telemetry()) return OnTelemetry(connection, message.telemetry());
  core_->OnMessage(connection, message, Now());
}

void OrchestratorProcess::OnTelemetry(Connection connection, const std::string& text) {
  const absl::StatusOr<bool> detail = core_->AcceptTelemetry(telemetry::ParseDocument(text), Now());
  if (!detail.ok()) return cluster_.Fail("telemetry", MessageOf(detail.status()));
  v1::AttendResponse reply;
  reply.mutable_telemetry()->set_detail(*detail);
  Send(connection, reply);
}

void OrchestratorProcess::OnSave(WorkerProcess& worker, Stream& stream,
                                 std::shared_ptr<const v1::SaveRequest> save) {
  const WorkerId id{save->worker()};
  const Instant received = Now();
  if (core_ != nullptr) core_->OnSaveReceived(id, received);
  Persist(worker, stream, [=, this, save = std::move(save)] {
    absl::StatusOr<v1::SaveResponse> result = store_->Save(*save, [this] {
      if (Now() < doomed_until_) Kill();
      RunLedgerWrite();
    });
    After(0s, [=, this, status = result.status()] {
      core_->OnSaved(id, save->sequence(), received, status, Now());
    });
    return store::ResponseOf(std::move(result));
  });
}

void OrchestratorProcess::OnLoad(WorkerProcess& worker, Stream& stream,
                                 const v1::LoadRequest& load) {
  Persist(worker, stream, [this, load] { return store::ResponseOf(store_->Load(load)); });
}

void OrchestratorProcess::Persist(WorkerProcess& worker, Stream& stream,
                                  std::function<v1::PersistResponse()> job) {
  if (core_ == nullptr) return stream.Close(Stream::kServer);
  store_busy_until_ = std::max(store_busy_until_, Now()) + cluster_.timeline().Lag(1ms, 15ms) +
                      cluster_.extra_store_time;
  After(store_busy_until_ - Now(), [&worker, stream = stream.shared_from_this(),
                                    job = std::move(job)] {
    stream->Send(Stream::kServer, [&worker, response = job()] { worker.OnPersisted(response); });
  });
}

void OrchestratorProcess::Send(Connection connection, const v1::AttendResponse& message) {
  const auto found = callers_.find(connection);
  if (found == callers_.end()) return;
  const auto& [worker, stream] = found->second;
  stream->Send(Stream::kServer, [to = worker, message] { to->OnControl(message); });
}

void OrchestratorProcess::Close(Connection connection) {
  const auto found = callers_.find(connection);
  if (found != callers_.end()) found->second.stream->Close(Stream::kServer);
}

void OrchestratorProcess::Apply(std::vector<store::Command> commands) {
  ledger_write_ = [this, commands = std::move(commands)] {
    const absl::Status status = store_->Apply(commands);
    After(0s, [this, status] { core_->OnApplied(status, Now()); });
  };
  After(cluster_.timeline().Lag(1ms, 10ms), [this] { RunLedgerWrite(); });
}

void OrchestratorProcess::RunLedgerWrite() {
  if (const Task write = std::exchange(ledger_write_, nullptr)) write();
}

void OrchestratorProcess::Probe(WorkerId worker, const std::string& address) {
  const bool refused = cluster_.IsProbeRefused(*this, cluster_.WorkerAt(address));
  After(cluster_.network().Latency(), [=, this] { core_->OnProbed(worker, refused, Now()); });
}

}  // namespace tessera::sim
