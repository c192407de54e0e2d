// A gateway's side of the client protocol's bytes: docs/client-protocol.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tessera/client/protocol.h"
#include "tessera/v1/schema.pb.h"
#include "tessera/v1/sessions.pb.h"

namespace tessera::gateway {

// These refer to the bytes of their message.

struct Hello {
  std::string_view ticket;
  SessionKind kind = SessionKind::kPlayer;
  // All 0 for a login.
  std::uint64_t session = 0;
  std::uint64_t generation = 0;
  std::uint64_t settled = 0;
  std::uint64_t sent = 0;
};

struct SentCommand {
  std::uint64_t sequence = 0;
  // Nothing for a logout.
  std::optional<std::uint64_t> type;
  std::string_view record;
};

struct Pong {};

// A message that ends its connection.
struct Breach {
  CloseReason reason;
  std::string text;
};

using ClientMessage = std::variant<Hello, std::vector<SentCommand>, Pong, Breach>;

// Takes any bytes.
ClientMessage Decode(std::string_view message);

struct Welcome {
  std::uint64_t session = 0;
  std::uint64_t generation = 0;
  EntityId character{};
  std::string_view ticket;
  // From EncodeSchema.
  std::string_view schema;
};

std::string EncodeSchema(const v1::Schema& schema, double tick_hz);
std::string Encode(const Welcome& welcome);
std::string EncodeClose(CloseReason reason, std::uint32_t code, std::string_view text);
std::string EncodePing();

// What a client's next frame has to say besides its view. It is bounded however long that takes.
class News {
 public:
  // Beyond this, events are dropped.
  static constexpr std::size_t kMaxEventBytes = std::size_t{64} * 1024;

  void Settle(std::uint64_t sequence);
  // At most once for each command.
  void Reject(std::uint64_t sequence, Rejection reason);
  void SetGeneration(std::uint64_t generation);
  void Possess(const v1::Possession& possession);
  // False if it is dropped.
  bool Tell(const v1::SessionEvent& event);
  void RollBack() { parts_ |= client::kFrameRolledBack; }

  bool empty() const { return parts_ == 0; }
  bool settles() const { return (parts_ & client::kFrameSettled) != 0; }
  // Makes `frame` all of a frame but its view section, and is then empty.
  void BeginFrame(std::string& frame);

 private:
  struct List {
    std::size_t count = 0;
    std::string bytes;
  };

  std::uint8_t parts_ = 0;
  std::uint64_t settled_ = 0;
  std::uint64_t generation_ = 0;
  List rejected_;
  std::string possession_;
  List events_;
};

}  // namespace tessera::gateway
