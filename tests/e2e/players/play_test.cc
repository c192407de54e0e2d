// What real clients can count on while the mesh changes and fails beneath them.
#include <array>
#include <csignal>
#include <map>

#include "absl/strings/str_cat.h"
#include "tests/e2e/players/plaza_test.h"
#include "tests/e2e/players/raw_socket.h"

namespace tessera::e2e {
namespace {

using Positions = std::map<EntityId, Vec3>;

std::vector<client::SeenEntity> SheepSeenBy(const client::Core& core) {
  std::vector<client::SeenEntity> seen =
      core.view().Entities(static_cast<double>(Raw(core.view().tick())));
  std::erase_if(seen,
                [&](const auto& one) { return core.schema().kinds[one.kind].name != "sheep"; });
  return seen;
}

// Motion is sent again only past 5 cm of error.
bool SeesAtRest(const client::Core& core, const Positions& truth) {
  const std::vector<client::SeenEntity> seen = SheepSeenBy(core);
  return seen.size() == truth.size() && std::ranges::all_of(seen, [&](const auto& sheep) {
           if (!truth.contains(sheep.id) || sheep.fields.Number("calm") != 1) return false;
           const Vec3 error = sheep.position - truth.at(sheep.id);
           return std::hypot(error.x, error.y, error.z) <= 0.051;
         });
}

std::string WorkerOf(const client::Core& core) {
  const auto own = core.view().Find(core.character(), 0);
  return own ? std::string(own->worker) : "";
}

class PlayTest : public PlazaTest {
 protected:
  Positions SavedSheep() {
    Positions positions;
    for (const std::string& line : Lines(Tessera({"save", "export"}))) {
      const Json entity(line);
      if (entity["kind"].Text() != "sheep") continue;
      const std::vector<Json> axes = entity["position"].Items();
      positions[EntityId{std::stoull(entity["id"].Text())}] = {axes[0].Number(), axes[1].Number(),
                                                               axes[2].Number()};
    }
    return positions;
  }
};

TEST_F(PlayTest, ViewsConvergeOnTheTruthAlsoWhenNineFramesInTenAreSkipped) {
  constexpr std::size_t kSheep = 200;
  Set("players.frame_hz", "120");
  Open(1);
  const v1::GatewayState gateway = AwaitGateway(*this, "gateway-1");
  gateway::Claims claims = ClaimsOf("shepherd");
  claims.role = "shepherd";
  client::Core& shepherd = Connect(Sign(*this, claims));
  client::Core slow(Sign(*this, ClaimsOf("slow")));
  const RawSocket slow_socket(UrlOf(gateway));
  slow_socket.Upgrade();
  slow_socket.Join(slow);

  shepherd.Send("release", {{"value", std::int64_t{kSheep}}});
  PlayUntil("the flock", [&] { return SheepSeenBy(shepherd).size() == kSheep; });
  const auto skipped = [&] { return MetricOf(gateway, "tessera_gateway_frames_skipped_total"); };
  // It reads one message for every twelve frames that it misses.
  for (int read = 1; read <= 20; ++read) {
    PlayUntil("skipped frames", [&] { return skipped() >= 12 * read; });
    slow_socket.Exchange(slow);
  }
  EXPECT_GE(skipped(), 9 * slow.frames());

  for (const auto& sheep : SheepSeenBy(shepherd)) shepherd.Send("calm", {{"sheep", sheep.id}});
  Positions truth;
  PlayUntil("the flock to be saved at rest, and seen so", [&] {
    truth = SavedSheep();
    return SeesAtRest(shepherd, truth);
  });
  EXPECT_THAT(truth.size(), testing::AllOf(testing::Gt(kSheep / 2), testing::Lt(kSheep)));
  PlayUntil("the slow client to catch up", [&] {
    slow_socket.Exchange(slow);
    return SeesAtRest(slow, truth);
  });
}

TEST_F(PlayTest, NumberedCommandsApplyOnceAndInOrderThroughHandoversAndDrains) {
  Open(2);
  client::Core& hero = LogIn("counter");
  std::int64_t sent = 0;
  const auto count_until = [&](const std::string& what, absl::FunctionRef<bool()> condition) {
    PlayUntil(what, [&] {
      Count(hero, sent, /*most_unsettled=*/8);
      return condition();
    });
  };

  hero.Send("walk", {{"x", 10.0}});
  for (const char* worker : {"w1", "w2", "w1", "w2", "w1", "w2"}) {
    count_until("a handover", [&] { return WorkerOf(hero) == worker; });
  }
  Process& drain = StartTessera({"drain", "w2"});
  count_until("the worker's drain", [&] { return drain.HasExited(); });
  EXPECT_EQ(drain.AwaitExit(), 0);
  EXPECT_FALSE(hero.closed());

  kill(static_cast<pid_t>(AwaitGateway(*this, "gateway-1").pid()), SIGTERM);
  count_until("the gateway's drain", [&] { return hero.closed().has_value(); });
  EXPECT_EQ(EndOf(hero), CloseReason::kGatewayDraining);
  count_until("more numbers", [&, before = sent] { return sent > before + 20; });

  ExpectCounted(hero, sent);
  const std::deque<client::Notice> notices = hero.TakeNotices();
  EXPECT_EQ(CountOf<client::Rejected>(notices), 0);
  EXPECT_EQ(CountOf<client::RolledBack>(notices), 0);
}

TEST_F(PlayTest, ClientsPlayOnAnotherGatewayAfterAKillAndTheDeadOneComesBackOnItsPort) {
  Open(2);
  const v1::GatewayState first = AwaitGateway(*this, "gateway-1");
  const v1::GatewayState second = AwaitGateway(*this, "gateway-2");
  client::Core& hero = LogIn("counter");
  std::int64_t sent = 0;
  const auto count_twenty = [&] {
    PlayUntil("more numbers", [&, before = sent] {
      Count(hero, sent, /*most_unsettled=*/8);
      return sent > before + 20;
    });
  };

  count_twenty();
  kill(static_cast<pid_t>(first.pid()), SIGKILL);
  count_twenty();
  EXPECT_EQ(MetricOf(second, R"(tessera_gateway_joins_total{kind="resume"})"), 1);

  const v1::GatewayState reborn = AwaitGateway(*this, "gateway-1", static_cast<pid_t>(first.pid()));
  EXPECT_EQ(reborn.client_url(), first.client_url());
  kill(static_cast<pid_t>(second.pid()), SIGKILL);
  count_twenty();
  ExpectCounted(hero, sent);
}

TEST_F(PlayTest, GoldIsConservedThroughLogoutsAndKillsAndAWorkersDeathDropsNoClient) {
  constexpr int kHeroes = 4;
  Open(1);
  std::array<client::Core*, kHeroes> heroes{};
  const auto name_of = [](int index) { return absl::StrCat("trader-", index); };
  for (int index = 0; index < kHeroes; ++index) heroes[index] = &LogIn(name_of(index));
  const auto gold_of = [](const client::Core* hero) {
    return hero->owner_fields().Number("gold").value_or(0);
  };
  // Each gives to the next, and the first gets more than it gives.
  const auto trade_until = [&](const std::string& what, absl::FunctionRef<bool()> condition) {
    PlayUntil(what, [&] {
      for (int index = 0; index < kHeroes; ++index) {
        if (heroes[index]->unsettled() > 0) continue;
        heroes[index]->Send("give", {{"to", CharacterId(name_of((index + 1) % kHeroes))},
                                     {"gold", std::int64_t{index + 1}}});
      }
      return condition();
    });
  };

  for (client::Core* hero : heroes) hero->Send("walk", {{"x", 3.0}});
  for (const int round : {0, 1}) {
    trade_until("gold to arrive",
                [&, before = gold_of(heroes[0])] { return gold_of(heroes[0]) > before; });
    client::Core& leaver = *heroes[round + 1];
    leaver.LogOut();
    trade_until("a logout", [&] { return leaver.state() == ClientState::kEnded; });
    EXPECT_EQ(EndOf(leaver), CloseReason::kLoggedOut);

    const State state = GetState();
    const v1::WorkerState victim =
        WorkerIn(state, LeaseOf(state, round == 0 ? "west" : "east").worker());
    kill(static_cast<pid_t>(victim.pid()), SIGKILL);
    trade_until("the mesh to recover", [&] {
      const State latest = GetState();
      return IsSettled(latest, 2) && WorkerIn(latest, victim.id()).pid() != victim.pid();
    });
    heroes[round + 1] = &LogIn(name_of(round + 1));
  }

  // A command that is settled from now on shows that its client has heard of any rollback.
  for (client::Core* hero : heroes) hero->Send("walk");
  PlayUntil("all the gold to be in purses", [&] {
    double total = 0;
    for (const client::Core* hero : heroes) total += hero->unsettled() == 0 ? gold_of(hero) : -1e9;
    return total == 100 * kHeroes;
  });
  AwaitSaves(3);
  for (client::Core* hero : heroes) hero->Send("walk");
  double total = 0;
  for (const client::Core* hero : heroes) {
    PlayUntil("a last frame", [&] { return hero->unsettled() == 0; });
    total += gold_of(hero);
    EXPECT_FALSE(hero->closed());
  }
  EXPECT_EQ(total, 100 * kHeroes);
}

}  // namespace
}  // namespace tessera::e2e
