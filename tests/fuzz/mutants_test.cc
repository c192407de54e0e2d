// Runs the protocol's fuzzers over seeded mutations of sound conversations. They abort on a fault.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "gateway/sessions/messages.h"
#include "tessera/client/bytes.h"
#include "tessera/client/core.h"
#include "tessera/random.h"
#include "tests/fuzz/fuzzers.h"

namespace tessera::fuzz {
namespace {

constexpr int kMutants = 1000;

using Messages = std::vector<std::string>;

struct Conversation {
  Messages from_client;
  Messages from_gateway;
};

v1::Schema SmallSchema() {
  v1::FieldSchema target;
  target.set_name("target");
  target.set_type(Raw(FieldType::kEntity));
  target.set_size(sizeof(EntityId));
  v1::Schema schema;
  *schema.add_kinds()->add_owner_fields() = target;
  *schema.add_events()->add_fields() = target;
  schema.add_commands()->set_name("attack");
  *schema.mutable_commands(0)->add_fields() = target;
  return schema;
}

std::string FrameWithEveryPart() {
  const std::string record(sizeof(EntityId), '\1');
  v1::Possession possession;
  possession.set_entity(1);
  possession.set_record(record);
  v1::SessionEvent event;
  event.set_record(record);
  gateway::News news;
  news.Settle(1);
  news.Reject(1, Rejection::kNotInView);
  news.SetGeneration(2);
  news.Possess(possession);
  news.Tell(event);
  news.RollBack();
  std::string frame;
  news.BeginFrame(frame);
  return frame;
}

// It has every type of message.
Conversation Converse() {
  Conversation conversation;
  client::Core client("ines");
  const auto answer = [&](const std::string& message) {
    for (std::string& sent : client.TakeOutgoing()) conversation.from_client.push_back(sent);
    client.OnMessage(conversation.from_gateway.emplace_back(message));
  };
  client.OnOpened();
  const std::string schema = gateway::EncodeSchema(SmallSchema(), 60);
  answer(gateway::Encode(gateway::Welcome{1, 1, CharacterId("ines"), "", schema}));
  client.Send("attack", {{"target", EntityId{7}}});
  answer(FrameWithEveryPart());
  answer(gateway::EncodePing());
  client.Send("attack");
  client.LogOut();
  answer(gateway::EncodeClose(CloseReason::kLoggedOut, 0, "goodbye"));
  EXPECT_EQ(client.settled(), 1);
  EXPECT_EQ(client.closed().value().reason, CloseReason::kLoggedOut);
  return conversation;
}

void Mutate(Messages& messages, Random& random) {
  std::string& message = messages[random.Below(messages.size())];
  const std::size_t place = random.Below(message.size() + 1);
  const auto byte = static_cast<char>(random.Bits());
  switch (random.Below(4)) {
    case 0:
      message.replace(place, 1, 1, byte);
      break;
    case 1:
      message.insert(place, 1 + random.Below(12), byte);
      break;
    case 2:
      message.resize(place);
      break;
    default:
      message = messages[random.Below(messages.size())];
  }
}

std::string MutantOf(Messages messages, Random& random) {
  for (std::uint64_t left = 1 + random.Below(3); left > 0; --left) Mutate(messages, random);
  std::string input;
  for (const std::string& message : messages) client::ByteWriter(input).String(message);
  return input;
}

TEST(MutantsTest, AClientTakesAnyMessages) {
  const Messages sound = Converse().from_gateway;
  Random random(1);
  for (int count = 0; count < kMutants; ++count) FuzzClient(MutantOf(sound, random));
}

TEST(MutantsTest, AGatewayTakesAnyMessages) {
  const Messages from_hello = Converse().from_client;
  const Messages from_welcome(from_hello.begin() + 1, from_hello.end());
  Random random(1);
  for (int count = 0; count < kMutants; ++count) {
    FuzzGateway(MutantOf(count % 2 == 0 ? from_hello : from_welcome, random));
  }
}

}  // namespace
}  // namespace tessera::fuzz
