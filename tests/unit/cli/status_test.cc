// `tessera status`, against a scripted orchestrator.

#include <csignal>

#include "cli/autoscale_note.h"
#include "tests/unit/cli/scripted_test.h"

namespace tessera::cli {
namespace {

using e2e::Json;
using testing::HasSubstr;

using StatusTest = ScriptedTest;

TEST_F(StatusTest, StatusIsATableForPeopleAndNumbersForScripts) {
  Serve({.states = {R"(world: 'arena' phase: 'running' tick: 90 containers: 1 store_error: 'full'
                       workers { id: 'w1' state: 'ready' pid: 7 containers: 1 entities: 1200
                                 tick_ms: 0.5 load: 0.25 saves: 3 save_age_seconds: 0.4 }
                       leases { container: 'c1' worker: 'w1' epoch: 5 state: 'active' })"}});
  const std::string text = Tessera({"status"});
  EXPECT_THAT(text,
              HasSubstr("WORKER  STATE  PID  CONTAINERS  ENTITIES     TICK  LOAD      SAVED"));
  EXPECT_THAT(text,
              HasSubstr("w1      ready    7           1      1200  0.50 ms   25%  0.4 s ago"));
  EXPECT_THAT(text, HasSubstr("FAILING: full"));

  const Json state(Tessera({"status", "--json"}));
  EXPECT_EQ(state["tick"].Number(), 90);
  EXPECT_EQ(state["leases"],
            Json(R"([{"container":"c1","worker":"w1","epoch":5,"state":"active"}])"));
}

TEST_F(StatusTest, StatusAndAuditShowDormantEntities) {
  constexpr const char* kDormant = "workers { entities: 9 dormant: 4 } workers { dormant: 3 }";
  Serve({.states = {kDormant, kDormant, kDormant, ""}, .exports = {""}});
  EXPECT_THAT(Tessera({"status"}), HasSubstr("Entities    about 9\nDormant     7 "));
  EXPECT_EQ(Json(Tessera({"status", "--json"}))["workers"].Items()[0]["dormant"].Number(), 4);
  EXPECT_THAT(Tessera({"audit"}), HasSubstr("Dormant: 7 "));
  EXPECT_THAT(Tessera({"status"}) + Tessera({"audit"}), testing::Not(HasSubstr("Dormant")));
}

TEST_F(StatusTest, ListsWorkersInTheOrderOfTheirNumbers) {
  Serve({.states = {"workers { id: 'w10' } workers { id: 'w2' } workers { id: 'w1' }"}});
  EXPECT_THAT(Tessera({"status"}), testing::ContainsRegex("\nw1 .*\nw2 .*\nw10 "));
}

TEST_F(StatusTest, ShowsTheLeaderGatewaysRangeAndShutPortalsWithNames) {
  Serve({.states = {R"(unix_ms: 185000
      leader { grpc_address: 'a:1' http_address: 'a:2' pid: 9 since_unix_ms: 5000 store: 'sqlite' }
      gateways { id: 'g1' state: 'ready' pid: 8 clients: 12 uptime_seconds: 4 client_url: 'ws://a' }
      pins { container: 'rt_7' worker: 'w1' }
      shut_portals { portal: 'hatch' holder: 5 pins { container: 'rt_7' worker: 'w1' }
                                               pins { container: 'inn' worker: 'w2' } }
      names { key: 'rt_7' value: 'cellar/42/hall' })"}});
  e2e::Must(NoteAutoscale(data_folder(), WorkerRange{2, 8}));
  const std::string text = Tessera({"status"});
  EXPECT_THAT(text, HasSubstr("Leader      a:1 for 3 min, pid 9, on sqlite; http://a:2\n"));
  EXPECT_THAT(text, HasSubstr("Autoscale   2 to 8 workers\n"));
  EXPECT_THAT(text, HasSubstr("g1       ready    8       12  4 s  ws://a\n"));
  EXPECT_THAT(text, HasSubstr("while cellar/42/hall is pinned to w1 and inn is pinned to w2"));
  EXPECT_THAT(text, testing::Not(HasSubstr("rt_")));

  const Json state(Tessera({"status", "--json"}));
  EXPECT_EQ(state["autoscale"], Json(R"({"min":2,"max":8})"));
  EXPECT_EQ(state["gateways"].Items().at(0)["clients"].Number(), 12);
  EXPECT_EQ(state["shutPortals"].Items().at(0)["holder"].Text(), "5");
  EXPECT_EQ(state["leader"]["pid"].Number(), 9);

  e2e::Must(NoteAutoscale(data_folder(), std::nullopt));
  EXPECT_THAT(Tessera({"status"}), testing::Not(HasSubstr("Autoscale")));
}

TEST_F(StatusTest, AWatchAppendsToAFileAndOutlivesTheOrchestrator) {
  Serve({.states = {"world: 'before'"}});
  e2e::Process& watch =
      sandbox().Start(InShell("exec tessera status -w --interval 0.1 --data data"));
  watch.AwaitOutput("before");
  orchestrator_.reset();
  watch.AwaitErrors("waiting to reconnect");
  Serve({.states = {"world: 'after'"}});
  watch.AwaitOutput("after");
  EXPECT_THAT(watch.Output(), testing::Not(HasSubstr("\x1b")));
  watch.Signal(SIGTERM);
  EXPECT_EQ(watch.AwaitExit(), 128 + SIGTERM);
}

TEST_F(StatusTest, AWatchEndsWithItsReaderOrAtAWrongToken) {
  Serve({.states = {"tick: 1", "tick: 2"}});
  const e2e::Outcome piped =
      sandbox().Run(InShell("tessera status -w --interval 0.1 --json --data data | head -2"));
  EXPECT_EQ(Json(e2e::Lines(piped.output).at(1))["tick"].Number(), 2);
  sandbox().WriteFile("data/token", "wrong");
  ExpectFailure({"status", "--watch"}, 1, "refused the token");
}

}  // namespace
}  // namespace tessera::cli
