// Carries a session over WebSockets, and resumes it on the next gateway whenever one is lost.
// Link tessera::client_websocket.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tessera/client/core.h"

namespace tessera::client {

struct GatewayUrl {
  // Takes ws://HOST[:PORT][/PATH]. The port is 80 and the path /ws, if they are left out.
  static std::optional<GatewayUrl> Parse(std::string_view url);

  std::string host;  // Without brackets.
  std::uint16_t port = 0;
  std::string path;
};

// Does the I/O of any number of connections, which it must outlive. One thread uses it and them.
class Transport {
 public:
  Transport();
  ~Transport();

  // Handles what is ready, for a few milliseconds at most. If nothing is, it first waits for up to
  // `wait`. Call it every frame.
  void Poll(std::chrono::nanoseconds wait = {});

 private:
  friend class Connection;
  struct Loop;
  std::unique_ptr<Loop> loop_;
};

struct ConnectionOptions {
  // They are tried in turn, from the first, for as long as the session has not ended.
  std::vector<GatewayUrl> gateways;
  // Empty for anonymous play.
  std::string ticket;
  SessionKind kind = SessionKind::kPlayer;
  // Optional. Called within Poll once the core has taken a message of that size, which is the time
  // to read what the view says of the latest frame. It must not destroy the connection.
  std::function<void(std::size_t bytes)> on_message;
};

class Connection {
 public:
  Connection(Transport& transport, ConnectionOptions options);
  // Drops the link. To end the session too, log out and poll until the core's state is kEnded.
  ~Connection();

  Core& core();
  const Core& core() const;

  // Sends the commands that the core has been given, which would otherwise wait for the next frame.
  void Flush();

  // Why the latest attempt to reach a gateway failed. Empty if it did not.
  const std::string& failure() const;

 private:
  class Dialer;
  std::shared_ptr<Dialer> dialer_;
};

}  // namespace tessera::client
