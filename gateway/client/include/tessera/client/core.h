// A client's side of the protocol, with no I/O, threads or clock: docs/client-protocol.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "tessera/client/bytes.h"
#include "tessera/client/schema.h"
#include "tessera/client/view.h"
#include "tessera/sessions.h"

namespace tessera::client {

// Numbers a session's commands, from 1.
using Sequence = std::uint64_t;

// For one field of a command. Any number suits any numeric field that can hold it.
using Argument = std::variant<bool, std::int64_t, double, EntityId, std::string>;
using Arguments = std::vector<std::pair<std::string, Argument>>;

struct Rejected {
  Sequence sequence = 0;
  Rejection reason = Rejection::kNone;
};

// A worker has crashed, and the character is back at its last save. Commands that were settled may
// have been undone.
struct RolledBack {};

// An event that the game sent to this client alone.
struct Told {
  std::string type;
  RecordSchema schema;
  std::string record;

  Record fields() const { return {schema, record}; }
};

struct Closed {
  CloseReason reason = CloseReason::kLinkLost;
  // The game's, for a kick.
  std::uint32_t code = 0;
  std::string text;
};

using Notice = std::variant<Rejected, RolledBack, Told, Closed>;

// The entity that the client controls, with its owner-only fields.
struct Possession {
  EntityId entity{};
  std::size_t kind = 0;
  std::string record;
};

// One session, through any number of connections. The transport:
//
// 1. connects to any gateway while state() is kDisconnected, and calls OnOpened;
// 2. passes each binary message to OnMessage, and sends what TakeOutgoing returns, in order;
// 3. calls OnClosed if the connection ends, or has been silent for kSilenceSeconds;
// 4. drops the connection once state() is kDisconnected or kEnded.
class Core {
 public:
  // A gateway sends something at least once a second.
  static constexpr double kSilenceSeconds = 5;
  // Older ones are dropped.
  static constexpr std::size_t kMaxNotices = 4096;

  enum class State : std::uint8_t { kDisconnected, kJoining, kPlaying, kEnded };

  // An empty ticket asks for anonymous play.
  explicit Core(std::string ticket, SessionKind kind = SessionKind::kPlayer)
      : ticket_(std::move(ticket)), kind_(kind) {}

  void OnOpened();
  void OnMessage(std::string_view message);
  // With the WebSocket's close code, if it had one.
  void OnClosed(std::uint16_t code = 0);
  std::vector<std::string> TakeOutgoing();

  // For the next connection, since tickets expire.
  void SetTicket(std::string ticket) { ticket_ = std::move(ticket); }

  // From now on, views are received and not decoded, so view() stays empty. For load tests, where
  // decoding is most of a client's work.
  void IgnoreViews();

  // Each of these returns nothing, and sends nothing, if the command does not fit the schema,
  // kMaxUnsettledCommands are waiting, or the session has not begun or is ending. Between two
  // connections, a command waits for the next.

  // Fields that are left out are zero.
  std::optional<Sequence> Send(std::string_view command, const Arguments& arguments = {});
  // `record` is the command's fields in order, with no padding.
  std::optional<Sequence> SendRecord(std::string_view command, std::string_view record);
  template <typename Packed>
    requires std::is_trivially_copyable_v<Packed>
  std::optional<Sequence> SendPacked(std::string_view command, const Packed& packed) {
    return SendRecord(command, {reinterpret_cast<const char*>(&packed), sizeof(packed)});
  }
  // Ends the session once the commands before it have been applied.
  void LogOut();

  State state() const { return state_; }
  // Of the latest connection to have ended.
  const std::optional<Closed>& closed() const { return closed_; }
  // Every command up to this one has been applied or rejected.
  Sequence settled() const { return settled_; }
  std::size_t unsettled() const { return unsettled_.size(); }
  std::deque<Notice> TakeNotices() { return std::exchange(notices_, {}); }

  // These are empty until the first welcome.
  const Schema& schema() const { return view_.schema(); }
  EntityId character() const { return character_; }
  const Possession& possession() const { return possession_; }
  // Of the controlled entity. It has no fields while there is none.
  Record owner_fields() const;
  // Each welcome starts it afresh. What it says of the latest frame is good until the next message.
  const View& view() const { return view_; }
  std::uint64_t frames() const { return frames_; }

 private:
  struct Unsettled {
    // Nothing for a logout.
    std::optional<std::size_t> type;
    std::string record;
  };

  // Each returns false if the message is malformed.
  bool OnWelcome(ByteReader& reader);
  bool OnFrame(ByteReader& reader);
  bool OnClose(ByteReader& reader);
  void ReadRejections(ByteReader& reader);
  void ReadPossession(ByteReader& reader);
  void ReadEvents(ByteReader& reader);
  // The commands that this connection has not had.
  void Write();
  void Disconnect(Closed closed);
  void Note(Notice notice);

  std::string ticket_;
  SessionKind kind_;
  State state_ = State::kDisconnected;
  std::optional<Closed> closed_;
  std::vector<std::string> outgoing_;
  std::deque<Notice> notices_;

  std::uint64_t session_ = 0;
  std::uint64_t generation_ = 0;
  Sequence settled_ = 0;
  // The last that has gone out on this connection, and on any.
  Sequence written_ = 0;
  Sequence sent_ = 0;
  std::deque<Unsettled> unsettled_;
  bool logging_out_ = false;

  EntityId character_{};
  Possession possession_;
  View view_{Schema()};
  bool ignores_views_ = false;
  std::uint64_t frames_ = 0;
};

}  // namespace tessera::client
