#include "gateway/sessions/messages.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "tessera/client/bytes.h"

namespace tessera::gateway {
namespace {

using client::ByteReader;
using client::ByteWriter;
using client::GatewayMessage;

// No session lasts this long, and sums of such numbers cannot overflow.
constexpr std::uint64_t kMaxSequence = std::uint64_t{1} << 53;

Breach Malformed(const char* text) { return {CloseReason::kMalformed, text}; }

std::string Begin(GatewayMessage type) { return {static_cast<char>(type)}; }

ClientMessage DecodeHello(ByteReader& reader) {
  const std::uint64_t version = reader.Varint();
  if (reader.ok() && version != client::kProtocolVersion) {
    return Breach{CloseReason::kWrongVersion,
                  absl::StrCat("this gateway speaks version ", client::kProtocolVersion,
                               " of the protocol, not ", version)};
  }
  const Hello hello{reader.String(), reader.Fixed<SessionKind>(),
                    reader.Varint(), reader.Varint(),
                    reader.Varint(), reader.Varint()};
  const bool counts_up = hello.settled <= hello.sent && hello.sent <= kMaxSequence &&
                         hello.sent - hello.settled <= kMaxUnsettledCommands &&
                         (hello.session != 0 || hello.sent == 0);
  if (!reader.ok() || reader.remaining() > 0 || hello.kind > SessionKind::kBot || !counts_up) {
    return Malformed("the hello is malformed");
  }
  return hello;
}

ClientMessage DecodeCommands(ByteReader& reader) {
  std::vector<SentCommand> commands;
  std::uint64_t sequence = reader.Varint();
  do {
    commands.push_back({sequence++, reader.Varint(), reader.String()});
  } while (reader.remaining() > 0);
  if (!reader.ok()) return Malformed("a command is cut short");
  return commands;
}

ClientMessage DecodeLogout(ByteReader& reader) {
  const SentCommand logout{.sequence = reader.Varint()};
  if (!reader.ok() || reader.remaining() > 0) return Malformed("the logout is malformed");
  return std::vector{logout};
}

void WriteFields(const google::protobuf::RepeatedPtrField<v1::FieldSchema>& fields,
                 ByteWriter& writer) {
  writer.Varint(fields.size());
  for (const v1::FieldSchema& field : fields) {
    writer.String(field.name());
    writer.Fixed(static_cast<std::uint8_t>(field.type()));
    writer.Varint(field.size());
  }
}

template <typename Types>
void WriteTypes(const Types& types, ByteWriter& writer) {
  writer.Varint(types.size());
  for (const auto& type : types) {
    writer.String(type.name());
    WriteFields(type.fields(), writer);
    if constexpr (requires { type.owner_fields(); }) WriteFields(type.owner_fields(), writer);
  }
}

}  // namespace

ClientMessage Decode(std::string_view message) {
  if (message.size() > client::kMaxClientMessageBytes) {
    return Breach{CloseReason::kOversized, absl::StrCat("a message may have at most ",
                                                        client::kMaxClientMessageBytes, " bytes")};
  }
  ByteReader reader(message);
  switch (reader.Fixed<client::ClientMessage>()) {
    case client::ClientMessage::kHello:
      return DecodeHello(reader);
    case client::ClientMessage::kCommands:
      return DecodeCommands(reader);
    case client::ClientMessage::kLogout:
      return DecodeLogout(reader);
    case client::ClientMessage::kPong:
      if (reader.remaining() == 0) return Pong();
  }
  return Malformed("there is no such message");
}

std::string EncodeSchema(const v1::Schema& schema, double tick_hz) {
  std::string bytes;
  ByteWriter writer(bytes);
  writer.Fixed(tick_hz);
  WriteTypes(schema.kinds(), writer);
  WriteTypes(schema.commands(), writer);
  WriteTypes(schema.events(), writer);
  return bytes;
}

std::string Encode(const Welcome& welcome) {
  std::string message = Begin(GatewayMessage::kWelcome);
  ByteWriter writer(message);
  writer.Varint(welcome.session);
  writer.Varint(welcome.generation);
  writer.Fixed(welcome.character);
  writer.String(welcome.ticket);
  writer.Bytes(welcome.schema);
  return message;
}

std::string EncodeClose(CloseReason reason, std::uint32_t code, std::string_view text) {
  std::string message = Begin(GatewayMessage::kClose);
  ByteWriter writer(message);
  writer.Fixed(reason);
  writer.Varint(code);
  writer.String(text);
  return message;
}

std::string EncodePing() { return Begin(GatewayMessage::kPing); }

void News::Settle(std::uint64_t sequence) {
  parts_ |= client::kFrameSettled;
  settled_ = sequence;
}

void News::Reject(std::uint64_t sequence, Rejection reason) {
  parts_ |= client::kFrameRejected;
  ++rejected_.count;
  ByteWriter writer(rejected_.bytes);
  writer.Varint(sequence);
  writer.Fixed(reason);
}

void News::SetGeneration(std::uint64_t generation) {
  parts_ |= client::kFrameGeneration;
  generation_ = generation;
}

void News::Possess(const v1::Possession& possession) {
  parts_ |= client::kFramePossession;
  possession_.clear();
  ByteWriter writer(possession_);
  writer.Fixed(possession.entity());
  if (possession.entity() == 0) return;
  writer.Varint(possession.kind());
  writer.Bytes(possession.record());
}

bool News::Tell(const v1::SessionEvent& event) {
  if (events_.bytes.size() + event.record().size() >= kMaxEventBytes) return false;
  parts_ |= client::kFrameEvents;
  ++events_.count;
  ByteWriter writer(events_.bytes);
  writer.Varint(event.type());
  writer.Bytes(event.record());
  return true;
}

void News::BeginFrame(std::string& frame) {
  frame.clear();
  ByteWriter writer(frame);
  const std::uint8_t parts = std::exchange(parts_, 0);
  const auto write_list = [&](List& list) {
    const List taken = std::exchange(list, {});
    writer.Varint(taken.count);
    writer.Bytes(taken.bytes);
  };
  writer.Fixed(GatewayMessage::kFrame);
  writer.Fixed(parts);
  if ((parts & client::kFrameSettled) != 0) writer.Varint(settled_);
  if ((parts & client::kFrameRejected) != 0) write_list(rejected_);
  if ((parts & client::kFrameGeneration) != 0) writer.Varint(generation_);
  if ((parts & client::kFramePossession) != 0) writer.Bytes(possession_);
  if ((parts & client::kFrameEvents) != 0) write_list(events_);
}

}  // namespace tessera::gateway
