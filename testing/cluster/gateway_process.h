// A simulated gateway: the production core, in a shell of fakes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "gateway/sessions/core.h"
#include "testing/cluster/network.h"

namespace tessera::sim {

class ClientProcess;
class Cluster;

// A ticket here is a character's name, a slash and a role.
class GatewayProcess final : public Process, private gateway::Port {
 public:
  GatewayProcess(Cluster& cluster, std::string name);

  const std::string& name() const { return address(); }
  gateway::Core& core() { return core_; }

  void Kill(bool silently = false);
  // As SIGTERM does.
  void Drain();

  // For other processes, at this end of a stream.
  void OnWorker(WorkerId worker, const v1::ServeResponse& message);
  gateway::ClientId Accept(ClientProcess& client, const std::shared_ptr<Stream>& stream);
  void OnClient(gateway::ClientId client, const std::string& message);

 private:
  struct Caller {
    ClientProcess* client;
    std::shared_ptr<Stream> stream;
  };

  struct Callee {
    std::string address;
    std::shared_ptr<Stream> stream;
  };

  absl::StatusOr<gateway::Ticket> CheckTicket(std::string_view ticket,
                                              std::string& replacement) override;
  bool IsClear(gateway::ClientId client) override;
  void Send(gateway::ClientId client, std::string_view message) override;
  void Close(gateway::ClientId client, std::uint16_t code, std::string_view text) override;
  void Dial(WorkerId worker, const std::string& address) override;
  void HangUp(WorkerId worker) override;
  void Send(WorkerId worker, const v1::ServeRequest& message) override;

  void OpenStream(WorkerId worker);
  void ReadGuide();
  void WakeAt(Instant time);

  Cluster& cluster_;
  gateway::Core core_;
  std::string guide_;
  std::map<WorkerId, Callee> callees_;
  std::map<gateway::ClientId, Caller> callers_;
  std::uint64_t last_client_ = 0;
  Instant wake_at_ = Instant::max();
};

}  // namespace tessera::sim
