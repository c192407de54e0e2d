// Sockets that break the rules are cut off with their reason, and a player beside them plays on.
#include <future>
#include <thread>

#include "tessera/client/protocol.h"
#include "tests/e2e/players/plaza_test.h"
#include "tests/e2e/players/raw_socket.h"

namespace tessera::e2e {
namespace {

using testing::StartsWith;

std::string Repeated(const std::string& bytes, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += bytes;
  return all;
}

std::string AnswerTo(const client::GatewayUrl& url, const std::string& request) {
  const RawSocket socket(url);
  socket.Write(request);
  return socket.ReadToEnd();
}

CloseReason ReasonFor(const client::GatewayUrl& url, const std::string& ticket,
                      const std::string& bytes) {
  const RawSocket socket(url);
  socket.Upgrade();
  client::Core core(ticket);
  socket.Join(core);
  // Both ends would stall if this one did not read while it wrote.
  const std::jthread writer([&] { socket.Write(bytes); });
  return socket.AwaitClose();
}

void BreakHttp(const client::GatewayUrl& url) {
  EXPECT_THAT(AnswerTo(url, "\x16\x03\x01 not HTTP\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(AnswerTo(url, "GET /ws HTTP/1.1\r\nCookie: " + std::string(100'000, 'a')),
              StartsWith("HTTP/1.1 431"));
  EXPECT_THAT(AnswerTo(url, "POST /ws HTTP/1.1\r\nContent-Length: 5\r\n\r\nhello"),
              StartsWith("HTTP/1.1 405"));
  EXPECT_THAT(AnswerTo(url, "GET /ws HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 426"));
  EXPECT_THAT(AnswerTo(url, "GET /metrics HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 404"));
}

void BreakWebSockets(const client::GatewayUrl& url, const std::string& ticket) {
  const std::string pong = {static_cast<char>(client::ClientMessage::kPong)};
  const auto filled = [](std::size_t bytes) { return Encode({.payload = std::string(bytes, 0)}); };
  const auto reason_for = [&](const std::string& bytes) { return ReasonFor(url, ticket, bytes); };
  EXPECT_EQ(reason_for(filled(client::kMaxClientMessageBytes)), CloseReason::kMalformed);
  EXPECT_EQ(reason_for(filled(client::kMaxClientMessageBytes + 1)), CloseReason::kOversized);
  EXPECT_EQ(reason_for(filled(1 << 20)), CloseReason::kOversized);
  EXPECT_EQ(reason_for(Encode({Opcode::kText, pong})), CloseReason::kMalformed);
  EXPECT_EQ(reason_for(Repeated(Encode({.payload = pong}), 10'000)), CloseReason::kFlood);
  EXPECT_EQ(reason_for(Repeated(Encode({Opcode::kPong}), 10'000)), CloseReason::kFlood);
  EXPECT_EQ(reason_for(Repeated(Encode({Opcode::kPing}), 10'000)), CloseReason::kFlood);
  const std::string empty_fragments =
      Encode({.is_final = false}) +
      Repeated(Encode({.opcode = Opcode::kContinuation, .is_final = false}), 500'000);
  EXPECT_EQ(reason_for(empty_fragments), CloseReason::kFlood);
}

using AbuseTest = PlazaTest;

TEST_F(AbuseTest, FloodsSilenceAndOversizedMessagesAreCutOffWithoutHarmToOthers) {
  Open(1);
  const v1::GatewayState gateway = AwaitGateway(*this, "gateway-1");
  const client::GatewayUrl url = UrlOf(gateway);
  const std::string ticket = Sign(*this, ClaimsOf("rogue"));

  std::future<void> abuse = std::async(std::launch::async, [&] {
    const RawSocket mute(url);
    const RawSocket unfinished(url);
    unfinished.Write("GET /ws HTTP/1.1\r\nHost: loc");
    const RawSocket without_hello(url);
    without_hello.Upgrade();

    BreakHttp(url);
    BreakWebSockets(url, ticket);

    EXPECT_THAT(mute.ReadToEnd(), StartsWith("HTTP/1.1 408"));
    EXPECT_THAT(unfinished.ReadToEnd(), StartsWith("HTTP/1.1 408"));
    EXPECT_EQ(without_hello.AwaitClose(), CloseReason::kSilent);
  });
  client::Core& bystander = LogIn("bystander");
  std::int64_t sent = 0;
  PlayUntil("the abuse to end", [&] {
    Count(bystander, sent);
    return abuse.wait_for(Duration::zero()) == std::future_status::ready;
  });
  abuse.get();

  ExpectCounted(bystander, sent);
  EXPECT_FALSE(bystander.closed());
  EXPECT_EQ(MetricOf(gateway, R"(tessera_gateway_refusals_total{cause="silent"})"), 2);
  EXPECT_EQ(MetricOf(gateway, R"(tessera_gateway_closes_total{reason="flood"})"), 4);
  PlayUntil("the sockets to be freed",
            [&] { return MetricOf(gateway, "tessera_gateway_sockets") == 1; });
}

}  // namespace
}  // namespace tessera::e2e
