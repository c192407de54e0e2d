// Joins a worker's core to gRPC.
#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "common/process/event_loop.h"
#include "common/rpc/server.h"
#include "worker/core/attendance.h"
#include "worker/shell/arguments.h"
#include "worker/shell/gateway_service.h"
#include "worker/shell/mailbox.h"

namespace tessera::worker {

// Control, saves and each peer have their own connection and thread, so none waits for another.
// The Port is for the game's thread.
class Network final : public Port {
 public:
  Network(Arguments arguments, Mailbox& mailbox, const Vitals& vitals);
  ~Network() override;

  // Listens for peers and gateways, and then greets the orchestrator with `hello` and that address.
  absl::Status Start(v1::Hello hello);

  void SendControl(const v1::AttendRequest& message) override;
  void SendTelemetry(const std::function<std::string()>& write) override;
  void SendSeam(const std::string& address, const v1::CrossRequest& message) override;
  void HangUp(WorkerId peer) override;
  void Save(std::shared_ptr<const v1::SaveRequest> save) override;
  void Load(const v1::LoadRequest& load) override;
  void RedialStore() override;
  void SendGateway(GatewayStream stream, const v1::ServeResponse& message) override;
  void CloseGateway(GatewayStream stream) override;

 private:
  using ControlClient = rpc::StreamClient<v1::AttendRequest, v1::AttendResponse>;
  using SaveClient = rpc::StreamClient<v1::PersistRequest, v1::PersistResponse>;
  using SeamClient = rpc::StreamClient<v1::CrossRequest, v1::CrossResponse>;
  class PeerStream;

  // On control_loop_.
  void DialControl(std::vector<std::string> addresses);
  void OnControl(v1::AttendResponse message);
  void OnControlLost(const absl::Status& status);
  void KeepAttending();
  // On save_loop_.
  void DialSaves(const std::string& address);

  const Arguments arguments_;
  Mailbox& mailbox_;
  const Vitals& vitals_;
  GatewayService gateways_{mailbox_};
  std::unique_ptr<rpc::Server> seam_server_;
  absl::flat_hash_map<WorkerId, std::unique_ptr<PeerStream>> peers_;

  EventLoop control_loop_;
  std::unique_ptr<Attendance> attendance_;
  std::unique_ptr<ControlClient> control_;
  Instant give_up_on_game_at_ = Instant::max();
  bool lost_ = false;

  EventLoop telemetry_loop_;

  EventLoop save_loop_;
  std::unique_ptr<SaveClient> saves_;
  rpc::Stream<v1::PersistRequest> save_stream_;
};

}  // namespace tessera::worker
