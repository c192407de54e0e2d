#include "tessera/client/core.h"

#include <algorithm>

#include "gateway/client/records.h"
#include "tessera/client/bytes.h"
#include "tessera/client/protocol.h"

namespace tessera::client {
namespace {

// Room for a command's type and length.
constexpr std::size_t kCommandOverhead = 16;

std::string Begin(ClientMessage type) { return {static_cast<char>(type)}; }

std::optional<std::size_t> FindCommand(const Schema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema.commands, name, &TypeSchema::name);
  if (found == schema.commands.end()) return std::nullopt;
  return found - schema.commands.begin();
}

// The same command in another build's schema; or else one past its last, which is rejected.
std::size_t Translate(std::size_t type, const Schema& from, const Schema& to) {
  if (type >= from.commands.size()) return to.commands.size();
  const TypeSchema& command = from.commands[type];
  const std::optional<std::size_t> namesake = FindCommand(to, command.name);
  const bool is_same = namesake && AreAlike(command.fields, to.commands[*namesake].fields);
  return is_same ? *namesake : to.commands.size();
}

}  // namespace

void Core::OnOpened() {
  if (state_ == State::kEnded) return;
  state_ = State::kJoining;
  outgoing_ = {Begin(ClientMessage::kHello)};
  ByteWriter hello(outgoing_.back());
  hello.Varint(kProtocolVersion);
  hello.String(ticket_);
  hello.Fixed(kind_);
  for (const std::uint64_t number : {session_, generation_, settled_, sent_}) hello.Varint(number);
  written_ = settled_;
}

void Core::OnMessage(std::string_view message) {
  if (state_ != State::kJoining && state_ != State::kPlaying) return;
  ByteReader reader(message);
  const auto type = reader.Fixed<GatewayMessage>();
  bool is_sound = false;
  if (type == GatewayMessage::kWelcome) {
    is_sound = state_ == State::kJoining && OnWelcome(reader);
  } else if (type == GatewayMessage::kFrame) {
    is_sound = state_ == State::kPlaying && OnFrame(reader);
  } else if (type == GatewayMessage::kClose) {
    is_sound = OnClose(reader);
  } else if (type == GatewayMessage::kPing) {
    is_sound = true;
    if (outgoing_.empty()) outgoing_.push_back(Begin(ClientMessage::kPong));
  }
  if (!is_sound) Disconnect({CloseReason::kMalformed, 0, "the gateway sent a malformed message"});
}

bool Core::OnWelcome(ByteReader& reader) {
  const std::uint64_t session = reader.Varint();
  const std::uint64_t generation = reader.Varint();
  const auto character = reader.Fixed<EntityId>();
  const std::string_view ticket = reader.String();
  Schema welcomed = ReadSchema(reader);
  if (!reader.ok() || reader.remaining() > 0 || session == 0) return false;
  for (Unsettled& command : unsettled_) {
    if (command.type) command.type = Translate(*command.type, schema(), welcomed);
  }
  state_ = State::kPlaying;
  session_ = session;
  generation_ = generation;
  character_ = character;
  if (!ticket.empty()) ticket_ = ticket;
  possession_ = {};
  // A rollback can undo a logout that was settled.
  if (logging_out_ && unsettled_.empty()) unsettled_.emplace_back();
  view_ = View(std::move(welcomed));
  return true;
}

bool Core::OnFrame(ByteReader& reader) {
  const auto parts = reader.Fixed<std::uint8_t>();
  if ((parts & ~kAllFrameBits) != 0) return false;
  if ((parts & kFrameRolledBack) != 0) Note(RolledBack());
  const Sequence settled = (parts & kFrameSettled) != 0 ? reader.Varint() : settled_;
  if (settled < settled_ || settled > sent_) return false;
  if ((parts & kFrameRejected) != 0) ReadRejections(reader);
  if ((parts & kFrameGeneration) != 0) generation_ = reader.Varint();
  if ((parts & kFramePossession) != 0) ReadPossession(reader);
  if ((parts & kFrameEvents) != 0) ReadEvents(reader);
  if (!reader.ok()) return false;
  // A resumed connection writes them all again, since the gateway expects no gap.
  if (written_ < settled) Write();
  for (; settled_ < settled; ++settled_) unsettled_.pop_front();
  ++frames_;
  return ignores_views_ || view_.Apply(reader.Bytes(reader.remaining()));
}

void Core::ReadRejections(ByteReader& reader) {
  for (std::uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count) {
    const Rejected rejected{reader.Varint(), reader.Fixed<Rejection>()};
    if (reader.ok()) Note(rejected);
  }
}

void Core::ReadPossession(ByteReader& reader) {
  Possession possession{.entity = reader.Fixed<EntityId>()};
  if (possession.entity != EntityId{}) {
    possession.kind = reader.Varint();
    if (possession.kind >= schema().kinds.size()) return reader.Fail();
    possession.record = reader.Bytes(SizeOf(schema().kinds[possession.kind].owner_fields));
  }
  if (reader.ok()) possession_ = std::move(possession);
}

void Core::ReadEvents(ByteReader& reader) {
  for (std::uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count) {
    const std::uint64_t index = reader.Varint();
    if (index >= schema().events.size()) return reader.Fail();
    const TypeSchema& type = schema().events[index];
    const std::string_view record = reader.Bytes(SizeOf(type.fields));
    if (reader.ok()) Note(Told{type.name, type.fields, std::string(record)});
  }
}

bool Core::OnClose(ByteReader& reader) {
  Closed closed{reader.Fixed<CloseReason>(), static_cast<std::uint32_t>(reader.Varint()),
                std::string(reader.String())};
  if (reader.ok()) Disconnect(std::move(closed));
  return reader.ok();
}

void Core::OnClosed(std::uint16_t code) {
  if (state_ != State::kJoining && state_ != State::kPlaying) return;
  const bool has_reason = code > kCloseCodeBase && code - kCloseCodeBase <= UINT8_MAX;
  const CloseReason reason =
      has_reason ? static_cast<CloseReason>(code - kCloseCodeBase) : CloseReason::kLinkLost;
  Disconnect({reason, 0, std::string(NameOf(reason))});
}

void Core::Disconnect(Closed closed) {
  state_ = IsResumable(closed.reason) ? State::kDisconnected : State::kEnded;
  outgoing_.clear();
  closed_ = closed;
  Note(std::move(closed));
}

void Core::Note(Notice notice) {
  if (notices_.size() == kMaxNotices) notices_.pop_front();
  notices_.push_back(std::move(notice));
}

void Core::IgnoreViews() {
  ignores_views_ = true;
  view_ = View(schema());
}

std::optional<Sequence> Core::Send(std::string_view command, const Arguments& arguments) {
  const std::optional<std::size_t> type = FindCommand(schema(), command);
  if (!type) return std::nullopt;
  const std::optional<std::string> record = Pack(schema().commands[*type].fields, arguments);
  return record ? SendRecord(command, *record) : std::nullopt;
}

std::optional<Sequence> Core::SendRecord(std::string_view command, std::string_view record) {
  const std::optional<std::size_t> type = FindCommand(schema(), command);
  // The last place is kept for a logout.
  const bool has_room = unsettled_.size() + 1 < kMaxUnsettledCommands;
  if (!type || record.size() != SizeOf(schema().commands[*type].fields) || !has_room ||
      state_ == State::kEnded || logging_out_) {
    return std::nullopt;
  }
  unsettled_.push_back({type, std::string(record)});
  return settled_ + unsettled_.size();
}

void Core::LogOut() {
  if (state_ == State::kEnded || logging_out_) return;
  if (session_ == 0) return Disconnect({CloseReason::kLoggedOut, 0, "it had not joined"});
  logging_out_ = true;
  unsettled_.emplace_back();
}

void Core::Write() {
  std::string* commands = nullptr;
  while (written_ < settled_ + unsettled_.size()) {
    const Unsettled& command = unsettled_[written_++ - settled_];
    if (!command.type) {
      ByteWriter(outgoing_.emplace_back(Begin(ClientMessage::kLogout))).Varint(written_);
      break;
    }
    if (commands == nullptr ||
        commands->size() + command.record.size() + kCommandOverhead > kMaxClientMessageBytes) {
      commands = &outgoing_.emplace_back(Begin(ClientMessage::kCommands));
      ByteWriter(*commands).Varint(written_);
    }
    ByteWriter writer(*commands);
    writer.Varint(*command.type);
    writer.String(command.record);
  }
  sent_ = std::max(sent_, written_);
}

Record Core::owner_fields() const {
  static const RecordSchema no_fields;
  if (possession_.entity == EntityId{}) return {no_fields, {}};
  return {schema().kinds[possession_.kind].owner_fields, possession_.record};
}

std::vector<std::string> Core::TakeOutgoing() {
  if (state_ == State::kPlaying) Write();
  return std::exchange(outgoing_, {});
}

}  // namespace tessera::client
