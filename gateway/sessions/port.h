// The gateway core's only way to act on the world outside it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/ids.h"
#include "tessera/v1/gateways.pb.h"

namespace tessera::gateway {

// One client's connection. The shell numbers them, and never uses a number twice.
enum class ClientId : std::uint64_t {};

// What a ticket vouches for.
struct Ticket {
  std::string character;
  std::string role;
};

// No call blocks, or calls back into the core before it returns.
class Port {
 public:
  virtual ~Port() = default;

  // DEADLINE_EXCEEDED if it has expired. Where anonymous play is allowed, an empty ticket gets a
  // new character, and `replacement` is then a ticket with which the client can come back to it.
  virtual absl::StatusOr<Ticket> CheckTicket(std::string_view ticket, std::string& replacement) = 0;

  // Whether all that was sent to the client has left this process, or nearly.
  virtual bool IsClear(ClientId client) = 0;
  // One binary WebSocket message.
  virtual void Send(ClientId client, std::string_view message) = 0;
  // Sends what is queued, closes the WebSocket with this code and text, and then forgets the
  // client.
  virtual void Close(ClientId client, std::uint16_t code, std::string_view text) = 0;

  // The shell keeps a stream to the worker, opening it again whenever it breaks, until HangUp.
  virtual void Dial(WorkerId worker, const std::string& address) = 0;
  virtual void HangUp(WorkerId worker) = 0;
  // Lost unless the stream is open.
  virtual void Send(WorkerId worker, const v1::ServeRequest& message) = 0;
};

}  // namespace tessera::gateway
