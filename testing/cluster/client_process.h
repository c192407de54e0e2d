// A simulated client: the production core, on a fake transport.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "gateway/sessions/port.h"
#include "tessera/test_client.h"
#include "testing/cluster/network.h"

namespace tessera::sim {

class Cluster;
class GatewayProcess;

class ClientProcess final : public Process, public testing::Client {
 public:
  ClientProcess(Cluster& cluster, const std::string& character,
                const testing::ClientOptions& options);

  std::string gateway() const override;
  void Cut() override;
  void Vanish() override;
  void Resume(const std::string& gateway = {}) override;
  void SkipFrames(double share) override { skipped_share_ = share; }
  void SendBytes(std::string_view message) override;

  // Sends what the core has to send.
  void Flush();
  // Of the latest WebSocket close that reached it, or 0.
  std::uint16_t close_code() const { return close_code_; }

  // For a gateway's process.
  bool IsBehind();
  void Receive(const std::string& message);
  void ReceiveClose(std::uint16_t code);

 private:
  void HangUp();
  void Watch();

  Cluster& cluster_;
  GatewayProcess* gateway_ = nullptr;
  std::shared_ptr<Stream> stream_;
  gateway::ClientId id_{};
  Instant heard_at_{};
  bool stays_away_ = false;
  double skipped_share_ = 0;
  std::uint16_t close_code_ = 0;
};

}  // namespace tessera::sim
