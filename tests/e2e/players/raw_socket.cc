#include "tests/e2e/players/raw_socket.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tessera/client/protocol.h"
#include "tests/e2e/harness/must.h"

namespace tessera::e2e {
namespace {

// RFC 6455, section 5.2.
constexpr std::uint8_t kFinalBit = 0x80;
constexpr std::uint8_t kMaskBit = 0x80;
constexpr std::size_t kTwoByteLength = 126;
constexpr std::size_t kEightByteLength = 127;

std::uint64_t BigEndian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

}  // namespace

std::string Encode(const WebSocketFrame& frame) {
  const std::size_t size = frame.payload.size();
  const int length_bytes = size < kTwoByteLength ? 0 : size <= UINT16_MAX ? 2 : 8;
  const std::size_t mark = length_bytes == 8 ? kEightByteLength : std::min(size, kTwoByteLength);
  std::string bytes = {
      static_cast<char>((frame.is_final ? kFinalBit : 0) | static_cast<std::uint8_t>(frame.opcode)),
      static_cast<char>(kMaskBit | mark)};
  for (int place = length_bytes - 1; place >= 0; --place) {
    bytes += static_cast<char>(size >> (8 * place));
  }
  const std::string mask_that_changes_nothing(4, 0);
  return bytes + mask_that_changes_nothing + frame.payload;
}

RawSocket::RawSocket(const client::GatewayUrl& url)
    : host_(absl::StrCat(url.host, ":", url.port)),
      descriptor_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int least = 1;
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &least, sizeof(least));
  const timeval patience{.tv_sec = static_cast<time_t>(ToSeconds(kPatience))};
  setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
  const sockaddr_in address{AF_INET, htons(url.port), {htonl(INADDR_LOOPBACK)}};
  if (connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    throw std::runtime_error("cannot connect to " + host_);
  }
}

RawSocket::~RawSocket() { close(descriptor_); }

void RawSocket::Write(std::string_view bytes) const {
  send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::string RawSocket::Read(std::size_t bytes) const {
  std::string text(bytes, 0);
  const ssize_t count = bytes == 0 ? 0 : recv(descriptor_, text.data(), bytes, MSG_WAITALL);
  if (count < 0 && errno == EAGAIN) throw std::runtime_error("the gateway is silent");
  text.resize(std::max<ssize_t>(count, 0));
  return text;
}

std::string RawSocket::ReadToEnd() const { return Read(1 << 20); }

void RawSocket::Upgrade(const std::string& headers) const {
  Write(absl::StrCat("GET /ws HTTP/1.1\r\n",
                     absl::StrContains(headers, "Host:") ? "" : "Host: " + host_ + "\r\n", headers,
                     "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                     "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"));
  std::string response;
  while (!response.ends_with("\r\n\r\n")) {
    const std::string next = Read(1);
    if (next.empty()) break;
    response += next;
  }
  if (!response.starts_with("HTTP/1.1 101")) throw std::runtime_error("no upgrade: " + response);
}

std::optional<WebSocketFrame> RawSocket::ReadFrame() const {
  const std::string header = Read(2);
  if (header.size() < 2) return std::nullopt;
  std::size_t size = BigEndian(header.substr(1));
  if (size >= kTwoByteLength) size = BigEndian(Read(size == kTwoByteLength ? 2 : 8));
  return WebSocketFrame{static_cast<Opcode>(header[0] & 0x0f), Read(size)};
}

void RawSocket::Exchange(client::Core& core) const {
  for (const std::string& message : core.TakeOutgoing()) Write(Encode({.payload = message}));
  const std::optional<WebSocketFrame> frame = ReadFrame();
  if (frame && frame->opcode == Opcode::kBinary) return core.OnMessage(frame->payload);
  core.OnClosed();
}

void RawSocket::Join(client::Core& core) const {
  core.OnOpened();
  while (core.state() == client::Core::State::kJoining) Exchange(core);
}

CloseReason RawSocket::AwaitClose() const {
  std::string last_message;
  while (const std::optional<WebSocketFrame> frame = ReadFrame()) {
    if (frame->opcode == Opcode::kBinary) last_message = frame->payload;
    if (frame->opcode != Opcode::kClose) continue;
    const auto reason = BigEndian(frame->payload.substr(0, 2)) - client::kCloseCodeBase;
    const std::string expected = {static_cast<char>(client::GatewayMessage::kClose),
                                  static_cast<char>(reason)};
    if (last_message.starts_with(expected)) return static_cast<CloseReason>(reason);
  }
  throw std::runtime_error("the gateway closed without its reason");
}

}  // namespace tessera::e2e
