// The worker core's only way to act on the world outside it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "common/ids.h"
#include "tessera/v1/control.pb.h"
#include "tessera/v1/gateways.pb.h"
#include "tessera/v1/saves.pb.h"
#include "tessera/v1/seams.pb.h"

namespace tessera::worker {

// One stream from a gateway. The shell numbers them, and never uses a number twice.
enum class GatewayStream : std::uint64_t {};

// No call blocks, or calls back into the core before it returns. A message may be lost with its
// stream.
class Port {
 public:
  virtual ~Port() = default;

  virtual void SendControl(const v1::AttendRequest& message) = 0;
  // `write` makes the document. It may be called on any thread, and a shell that has another to
  // spare keeps it off the game's.
  virtual void SendTelemetry(const std::function<std::string()>& write) {
    v1::AttendRequest message;
    message.set_telemetry(write());
    SendControl(message);
  }

  // `address` is where that peer has always been.
  virtual void SendSeam(const std::string& address, const v1::CrossRequest& message) = 0;
  // A later SendSeam dials afresh.
  virtual void HangUp(WorkerId peer) = 0;

  virtual void Save(std::shared_ptr<const v1::SaveRequest> save) = 0;
  virtual void Load(const v1::LoadRequest& load) = 0;
  // Abandons the stream that those two use, for a new one.
  virtual void RedialStore() = 0;

  // The shell ends a stream that falls too far behind, rather than skip a message.
  virtual void SendGateway(GatewayStream stream, const v1::ServeResponse& message) = 0;
  // The core has forgotten the stream, and ignores whatever else comes on it.
  virtual void CloseGateway(GatewayStream stream) = 0;
};

}  // namespace tessera::worker
