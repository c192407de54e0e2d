// A gateway as its operator sees it: under `tessera up`, by hand, and beside a failing leader.
#include <csignal>

#include "absl/strings/str_cat.h"
#include "common/process/exit_code.h"
#include "common/process/open_files.h"
#include "common/process/token.h"
#include "gateway/shell/listener.h"
#include "tests/e2e/harness/proxy.h"
#include "tests/e2e/players/plaza_test.h"
#include "tests/e2e/players/raw_socket.h"

namespace tessera::e2e {
namespace {

using testing::HasSubstr;
using GatewayOperationsTest = PlazaTest;

TEST_F(GatewayOperationsTest, UpServesThePageAndBotsAndStopsItsGatewayWithTheWorld) {
  Process& up = Open(1);
  const v1::GatewayState gateway = AwaitGateway(*this, "gateway-1");
  const std::string address = absl::StrCat("127.0.0.1:", UrlOf(gateway).port);
  EXPECT_THAT(up.Output(), HasSubstr("http://" + address + "/play\n"));
  EXPECT_THAT(Get(address, "/play").body, HasSubstr("<html"));
  EXPECT_EQ(Get(address, "/").status, 302);
  EXPECT_EQ(Get(gateway.http_address(), "/healthz").status, 200);

  const Json bots(
      Tessera({"bots", "--count", "20", "--seconds", "0.5", "--decode-every", "10", "--json"}));
  EXPECT_EQ(bots["connected"].Number(), 20);
  EXPECT_EQ(bots["dropped"].Number(), 0);
  EXPECT_GT(bots["commandP99Ms"].Number(), 0);
  EXPECT_GT(bots["kbitPerClient"].Number(), 0);
  EXPECT_GT(bots["entitiesInView"].Number(), 2) << "a mean over the two bots that decode";
  EXPECT_EQ(MetricOf(gateway, R"(tessera_gateway_closes_total{reason="logged_out"})"), 20);
  EXPECT_GT(MetricOf(gateway, "tessera_interest_views_total"), 0);

  const Outcome refused = TryTessera({"bots", "--count", "2", "--world", "elsewhere"});
  EXPECT_EQ(refused.code, kExitFailed);
  EXPECT_THAT(refused.output, HasSubstr("2 bots not playing: bad_ticket"));

  const client::Core& hero = LogIn("last");
  up.Signal(SIGINT);
  PlayUntil("the close", [&] { return hero.closed().has_value(); });
  EXPECT_EQ(EndOf(hero), CloseReason::kWorldStopping);
  EXPECT_EQ(up.AwaitExit(), kExitDone);
  EXPECT_FALSE(IsAlive(static_cast<pid_t>(gateway.pid())));
}

TEST_F(GatewayOperationsTest, ByHandItRefusesBadSettingsTurnsTheExcessAwayAndDrains) {
  Open(0);
  EXPECT_THAT(GetState().gateways(), testing::IsEmpty());
  const auto expect_refusal = [&](Process& gateway, const std::string& cause) {
    EXPECT_EQ(gateway.AwaitExit(), kExitBadUsage);
    EXPECT_THAT(gateway.Errors(), HasSubstr(cause));
  };
  const auto start_with = [&](const char* variable, const std::string& value) -> Process& {
    return sandbox().Start(
        {Program("tessera-gateway"), {"--data", data_folder()}, {{variable, value}}});
  };
  expect_refusal(StartGateway("g", {"--advertise", "play.example"}), "must be a URL");
  expect_refusal(StartGateway("g", {"--guests", "--advertise", "wss://play.example/ws"}),
                 "only for a local mesh");
  expect_refusal(start_with(kTicketSecretVariable, "short"), "at least 32 characters");
  expect_refusal(start_with(kTicketSecretVariable, token()), "must differ");
  expect_refusal(start_with(kTokenVariable, "wrong"), "refused the token");

  Process& process = StartGateway("small", {"--max-clients", "1"});
  const v1::GatewayState gateway = AwaitGateway(*this, "small");
  set_urls({UrlOf(gateway)});
  const client::Core& first = LogIn("first");
  const client::Core& second = Dial(Sign(*this, ClaimsOf("second")));
  PlayUntil("a refusal", [&] { return second.closed().has_value(); });
  EXPECT_EQ(EndOf(second), CloseReason::kGatewayFull);

  process.Signal(SIGTERM);
  PlayUntil("the drain", [&] { return first.closed() && process.HasExited(); });
  EXPECT_EQ(EndOf(first), CloseReason::kGatewayDraining);
  EXPECT_EQ(process.AwaitExit(), kExitDone);
}

TEST_F(GatewayOperationsTest, ADrainTellsItsReasonToMoreClientsThanTheLobbyHolds) {
  constexpr std::size_t kClients = gateway::kLobbyCapacity + 100;
  ASSERT_GT(RaiseOpenFileLimit(), 3 * kClients);
  UsePlaza(*this);
  StartOrchestrator(1);
  StartWorker("w1");
  Process& process = StartGateway("g");
  const client::GatewayUrl url = UrlOf(AwaitGateway(*this, "g"));
  std::list<RawSocket> sockets;
  while (sockets.size() < kClients) sockets.emplace_back(url).Upgrade();

  process.Signal(SIGTERM);
  for (; !sockets.empty(); sockets.pop_front()) {
    // On a slow machine, the first have waited too long to say hello.
    ASSERT_THAT(sockets.front().AwaitClose(),
                testing::AnyOf(CloseReason::kGatewayDraining, CloseReason::kSilent));
  }
  EXPECT_EQ(process.AwaitExit(), kExitDone);
}

TEST_F(GatewayOperationsTest, PlayersCarryOnWhileTheLeaderIsSilentOrAway) {
  UsePlaza(*this);
  Process& orchestrator = StartOrchestrator(1);
  StartWorker("w1");
  Proxy proxy(file().grpc_address);
  StartGateway("g", {"--orchestrator", proxy.address() + "," + file().grpc_address});
  const v1::GatewayState gateway = AwaitGateway(*this, "g");
  set_urls({UrlOf(gateway)});
  client::Core& hero = LogIn("counter");
  std::int64_t sent = 0;
  const auto count_until = [&](const std::string& sample, double value) {
    PlayUntil(sample, [&, before = sent] {
      Count(hero, sent);
      return sent > before + 3 && MetricOf(gateway, "tessera_gateway_" + sample) == value;
    });
  };

  // It can hear of the second worker only by leaving the address that has gone silent.
  proxy.SetSilent(true);
  StartWorker("w2");
  count_until("workers_reached", 2);
  proxy.SetSilent(false);

  orchestrator.Kill();
  count_until("orchestrator_attached", 0);
  EXPECT_EQ(Get(gateway.http_address(), "/readyz").status, 200);
  StartOrchestrator(2);
  count_until("orchestrator_attached", 1);

  ExpectCounted(hero, sent);
  EXPECT_FALSE(hero.closed());
}

}  // namespace
}  // namespace tessera::e2e
