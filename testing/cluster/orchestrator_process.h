// A simulated orchestrator: the production core and store, in a shell of fakes.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "orchestrator/leases/core.h"
#include "orchestrator/store/store.h"
#include "testing/cluster/network.h"

namespace tessera::sim {

class Cluster;
class WorkerProcess;

// It stands by, turning every stream away, until Lead.
class OrchestratorProcess final : public Process, private orchestrator::Port {
 public:
  OrchestratorProcess(Cluster& cluster, std::string address);

  void Lead();
  // Null while standing by.
  orchestrator::Core* core() { return core_.get(); }

  void Kill();
  // Dies between two transactions of the next large save, if one comes within two seconds.
  void KillDuringSave() { doomed_until_ = Now() + std::chrono::seconds(2); }

  // For a worker's process, at this end of a stream.
  void OnControl(WorkerProcess& worker, Stream& stream, const v1::AttendRequest& message);
  void OnSave(WorkerProcess& worker, Stream& stream, std::shared_ptr<const v1::SaveRequest> save);
  void OnLoad(WorkerProcess& worker, Stream& stream, const v1::LoadRequest& load);

 private:
  struct Caller {
    WorkerProcess* worker;
    std::shared_ptr<Stream> stream;
  };

  void RequestAdvance() override;
  void Send(orchestrator::Connection connection, const v1::AttendResponse& message) override;
  void Close(orchestrator::Connection connection) override;
  void Apply(std::vector<store::Command> commands) override;
  void Probe(WorkerId worker, const std::string& address) override;

  orchestrator::Connection ConnectionOf(WorkerProcess& worker, Stream& stream);
  void OnTelemetry(orchestrator::Connection connection, const std::string& text);
  void Persist(WorkerProcess& worker, Stream& stream, std::function<v1::PersistResponse()> job);
  void Advance();
  void RunLedgerWrite();

  Cluster& cluster_;
  std::unique_ptr<store::Database> database_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<orchestrator::Core> core_;
  std::uint64_t last_connection_ = 0;
  std::map<orchestrator::Connection, Caller> callers_;
  Task ledger_write_;
  Instant store_busy_until_{};
  Instant doomed_until_{};
};

}  // namespace tessera::sim
