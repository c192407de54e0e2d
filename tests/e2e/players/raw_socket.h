// A blocking connection to a test's own gateway, for what a well-behaved client would not do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tessera/client/connection.h"

namespace tessera::e2e {

enum class Opcode : std::uint8_t {
  kContinuation = 0,
  kText = 1,
  kBinary = 2,
  kClose = 8,
  kPing = 9,
  kPong = 10
};

struct WebSocketFrame {
  Opcode opcode = Opcode::kBinary;
  std::string payload;
  bool is_final = true;
};

// As a client would send it.
std::string Encode(const WebSocketFrame& frame);

class RawSocket {
 public:
  // With the least receive buffer that the system allows, so that a gateway soon notices when
  // nothing is read.
  explicit RawSocket(const client::GatewayUrl& url);
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;
  ~RawSocket();

  // As much of it as the gateway takes before it closes.
  void Write(std::string_view bytes) const;
  std::string ReadToEnd() const;

  // Throws unless it succeeds. Each header ends with CRLF, and Host is added unless it is there.
  void Upgrade(const std::string& headers = "") const;
  // Nothing at the end of the stream.
  std::optional<WebSocketFrame> ReadFrame() const;

  // Sends what the core has, and gives it the next message or the close.
  void Exchange(client::Core& core) const;
  // Says hello, and exchanges until the core is welcomed or closed.
  void Join(client::Core& core) const;
  // Throws unless a close message and a close code come, and agree.
  CloseReason AwaitClose() const;

 private:
  // Fewer at the end of the stream.
  std::string Read(std::size_t bytes) const;

  const std::string host_;
  const int descriptor_;
};

}  // namespace tessera::e2e
