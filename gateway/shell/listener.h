// The port that clients connect to: WebSockets at /ws, and the /play page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/http/assets.h"
#include "common/process/event_loop.h"
#include "gateway/sessions/port.h"
#include "tessera/sessions.h"

namespace tessera::gateway {

inline constexpr std::string_view kWebSocketPath = "/ws";

// The most sockets that are open beside the clients'.
inline constexpr std::size_t kLobbyCapacity = 2048;

// None of these comes from within a call to the Listener, or after Close for that client.
class ClientEvents {
 public:
  virtual ~ClientEvents() = default;

  // If not, an upgrade is answered with 503.
  virtual bool TakesClients() const = 0;
  virtual void OnOpened(ClientId client) = 0;
  // For `is_local`, see IsLocalRequest.
  virtual void OnMessage(ClientId client, std::string_view message, bool is_local) = 0;
  // The client is to be closed for this reason.
  virtual void OnBreach(ClientId client, CloseReason reason) = 0;
  virtual void OnClosed(ClientId client) = 0;
};

struct ListenerStats {
  // All that are open, whether clients or not.
  std::size_t sockets = 0;
  // Sockets that were turned away before they became clients, by cause.
  std::map<std::string_view, std::uint64_t> refusals;
  std::uint64_t received_bytes = 0;
  std::uint64_t sent_bytes = 0;
};

// For the loop's thread. Destroy it after the loop has stopped, and before the loop itself.
class Listener {
 public:
  static absl::StatusOr<std::unique_ptr<Listener>> Start(EventLoop& loop,
                                                         const std::string& address,
                                                         std::span<const http::Asset> pages,
                                                         ClientEvents& events);
  virtual ~Listener() = default;

  // HOST:PORT, with the port that was bound.
  virtual const std::string& address() const = 0;
  virtual ListenerStats Stats() const = 0;
  // Frees the port.
  virtual void StopAccepting() = 0;

  // As in Port.
  virtual bool IsClear(ClientId client) const = 0;
  virtual void Send(ClientId client, std::string_view message) = 0;
  virtual void Close(ClientId client, std::uint16_t code, std::string_view text) = 0;
};

}  // namespace tessera::gateway
