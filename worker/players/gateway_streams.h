// A worker's streams from gateways: each gets the schema, and then reports and a feed every tick.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/btree_map.h"
#include "common/diagnostics/recorder.h"
#include "worker/core/port.h"
#include "worker/replication/publisher.h"

namespace tessera::worker {

class Line;

class GatewayStreams {
 public:
  static constexpr std::size_t kMaxGateways = 1024;

  GatewayStreams(WorkerId self, World& world, double region_size, Port& port,
                 diagnostics::Recorder& recorder);

  void OnMessage(GatewayStream stream, v1::ServeRequest message);
  void OnClosed(GatewayStream stream);
  // After every tick, once the publisher has published it.
  void Send(Instant now);

  Publisher& publisher() { return publisher_; }

 private:
  struct Gateway {
    std::uint64_t incarnation = 0;
    SubscriberId subscriber{};
  };

  bool Greet(GatewayStream stream, const v1::ServeRequest& message);
  void Close(GatewayStream stream);
  void CountBytes(const Line& line, const v1::SessionReports& reports);
  void RecordFates(std::uint64_t gateway, const v1::SessionReports& reports, Instant now);

  const WorkerId self_;
  World& world_;
  Port& port_;
  diagnostics::Recorder& recorder_;
  const double region_size_;
  Publisher publisher_;
  absl::btree_map<GatewayStream, Gateway> gateways_;
};

}  // namespace tessera::worker
