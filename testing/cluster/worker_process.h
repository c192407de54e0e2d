// A simulated worker: the production core, in a shell of fakes.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tessera/game.h"
#include "testing/cluster/network.h"
#include "worker/core/attendance.h"
#include "worker/core/core.h"

namespace tessera::sim {

class Cluster;
class GatewayProcess;
class OrchestratorProcess;

class WorkerProcess final : public Process, private worker::Port {
 public:
  WorkerProcess(Cluster& cluster, std::string name, std::string address, double capacity);

  const std::string& name() const { return name_; }
  // kNoWorker, and null, until it has been welcomed.
  WorkerId id() const { return id_; }
  const worker::Core* core() const { return core_.get(); }
  worker::Core* core() { return core_.get(); }
  const std::optional<worker::Exit>& exit() const { return exit_; }
  // Its game's thread is free to tick.
  bool IsRunning() const;
  // An orchestrator has welcomed it on its present stream.
  bool is_attached() const { return attached_; }
  Duration last_tick() const { return last_tick_; }
  // The latest document that it posted, if any.
  const std::string& telemetry() const { return telemetry_; }
  const Game& game() const { return game_; }
  // In ascending order.
  std::vector<ContainerKey> OpenContainers() const;
  // One whose content the game has not yet signalled, if there is any.
  std::optional<ContainerKey> UnpreparedContainer() const;

  // Has the game's thread take a step, as it may at any time.
  void Wake() { WakeAt(Now()); }
  // Once it will run no more: destroys the core, which releases the game's content.
  void FreeCore() { core_.reset(); }

  void Kill(bool silently = false);
  // Stops the game's thread, but not the heartbeat.
  void Hang(Duration length);
  // As SIGTERM does.
  void Drain();
  // A fault has been aimed at it, so it may fairly be taken for dead.
  bool harmed = false;

  // For the game. After CrashInGameCode, it sends nothing but the report of the crash.
  void CrashInGameCode();
  bool is_crashing() const { return dying_; }
  void Work(Duration time) { work_ += time; }

  // For the orchestrator's process, at this end of a stream.
  void OnControl(const v1::AttendResponse& message);
  void OnPersisted(const v1::PersistResponse& response);
  // The same for a gateway's.
  void OnGateway(GatewayProcess& gateway, Stream& stream, const v1::ServeRequest& message);

 private:
  void SendControl(const v1::AttendRequest& message) override;
  void SendSeam(const std::string& address, const v1::CrossRequest& message) override;
  void HangUp(WorkerId peer) override;
  void Save(std::shared_ptr<const v1::SaveRequest> save) override;
  void Load(const v1::LoadRequest& load) override;
  void RedialStore() override { saves_->Close(Stream::kClient); }
  void SendGateway(worker::GatewayStream stream, const v1::ServeResponse& message) override;
  void CloseGateway(worker::GatewayStream stream) override;

  void DialControl();
  void DialSaves(OrchestratorProcess& orchestrator);
  void Send(const v1::AttendRequest& message);
  void KeepAttending();

  // Leaves a task for the game's thread.
  void Post(Task task, bool urgent = true);
  void WakeAt(Instant time);
  void Step();
  void Join(const v1::AttendResponse& message, Instant received);
  void End(worker::Exit exit);

  Cluster& cluster_;
  const std::string name_;
  const std::uint64_t nonce_;
  const Game game_;
  worker::Vitals vitals_;
  worker::Attendance attendance_;
  WorkerId id_ = kNoWorker;
  std::unique_ptr<worker::Core> core_;
  std::optional<worker::Exit> exit_;

  std::vector<Task> mailbox_;
  Instant wake_at_ = Instant::max();
  Instant busy_until_{};
  Duration work_{};
  Duration last_tick_{};
  bool dying_ = false;
  std::string telemetry_;

  std::size_t dials_ = 0;
  OrchestratorProcess* orchestrator_ = nullptr;
  std::shared_ptr<Stream> control_;
  bool attached_ = false;
  OrchestratorProcess* store_ = nullptr;
  std::shared_ptr<Stream> saves_;
  std::map<WorkerId, std::shared_ptr<Stream>> seams_;

  struct Caller {
    GatewayProcess* gateway;
    std::shared_ptr<Stream> stream;
  };
  std::map<worker::GatewayStream, Caller> callers_;
  std::uint64_t last_caller_ = 0;
};

}  // namespace tessera::sim
