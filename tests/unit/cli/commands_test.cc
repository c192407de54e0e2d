// Runs the real `tessera` program against a scripted orchestrator, and against a store alone.

#include "common/process/token.h"
#include "tests/unit/cli/scripted_test.h"

namespace tessera::cli {
namespace {

using e2e::Json;
using e2e::Must;
using e2e::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kMoveToW2 = "moves { container: 'c1' from: 'w1' to: 'w2' }";

using CommandsTest = ScriptedTest;

TEST_F(CommandsTest, BadUsageExitsWithTwoAndNamesTheMistake) {
  ExpectFailure({"statsu", "--help"}, 2, "did you mean \"status\"");
  ExpectFailure({"quux", "replay", "x"}, 2, "there is no command \"quux\"\n");
  ExpectFailure({"status", "a", "b"}, 2, "did not expect: a b");
  ExpectFailure({"up", "--worker", "./nope"}, 2, "./nope: there is no such executable file");
  ExpectFailure({"up", "--worker", "no-such-game"}, 2, "no such program on the PATH");
  ExpectFailure({"hold"}, 2, "CONTAINER is required");
  ExpectFailure({"hold", "c1", "--seconds", "nan"}, 2, "expected seconds");
  ExpectFailure({"events", "--after", "-1"}, 2, "--after: expected a whole number");
  ExpectFailure({"status", "--orchestrator", "nowhere"}, 2, "nowhere");
  ExpectFailure({"up", "--workers", "0"}, 2, "--workers");
  ExpectFailure({"up", "--set", "world.tick_hs=30"}, 2, "tick_hz");
  EXPECT_FALSE(std::filesystem::exists(data_folder()));
}

TEST_F(CommandsTest, WithoutAMeshItSaysHowToStartOne) {
  ExpectFailure({"status"}, 1, "tessera up");
  ExpectFailure({"stop"}, 1, "tessera up");
  ExpectFailure({"save", "export"}, 1, "--data or --store");
}

TEST_F(CommandsTest, WithJsonAnErrorIsOneObjectOnStandardError) {
  const Outcome down = TryTessera({"status", "--json"});
  EXPECT_EQ(down.output, "");
  EXPECT_EQ(Json(down.errors)["error"]["code"].Text(), "UNAVAILABLE");
  EXPECT_EQ(Json(TryTessera({"hold", "--json"}).errors)["error"]["code"].Text(),
            "INVALID_ARGUMENT");
  EXPECT_EQ(Json(TryTessera({"a\xFF\x1b", "--json"}).errors)["error"]["message"].Text(),
            "there is no command \"a??\"");
}

TEST_F(CommandsTest, ItStatesItsUsersNameInAFormThatAHeaderCanHold) {
  Serve({});
  EXPECT_EQ(sandbox().Run(InShell("TESSERA_OPERATOR='zoë\n' tessera --data data hold c1")).code, 0);
  EXPECT_EQ(orchestrator_->stated_name(), "zo???");
  sandbox().Run(InShell("TESSERA_OPERATOR= tessera --data data hold c1"));
  EXPECT_EQ(orchestrator_->stated_name() + "\n", sandbox().Run(InShell("id -un")).output);
}

TEST_F(CommandsTest, ASuggestedCommandCanBePasted) {
  const std::filesystem::path folder = sandbox().folder() / "Jo's world";
  Must(WriteMeshFile(folder, {.stopped = true}));
  EXPECT_THAT(sandbox().Run({e2e::Program("tessera"), {"status", "--data", folder}}).errors,
              HasSubstr("--data '" + sandbox().folder().string() + R"(/Jo'\''s world'`)"));
}

TEST_F(CommandsTest, CheckNamesAnInvisibleCharacter) {
  const auto check = [&](const std::string& character) {
    const std::string world = sandbox().WriteFile("w.toml", "[world]\nname" + character + "= 'a'");
    return sandbox().Run({e2e::Program("tessera"), {"check", world}}).errors;
  };
  EXPECT_THAT(check("\u00A0"), HasSubstr("no-break space (U+00A0)"));
  EXPECT_THAT(check("\u200B"), HasSubstr("U+200B"));
  EXPECT_THAT(check("\xE2"), HasSubstr("UTF-8"));
}

TEST_F(CommandsTest, CheckReportsAWorldOrItsMistake) {
  const std::string world = e2e::ExampleWorld();
  const Outcome valid = sandbox().Run(
      {e2e::Program("tessera"), {"check", "--set", "world.tick_hz=30", world, "--json"}});
  EXPECT_EQ(Json(valid.output)["tickHz"].Number(), 30);

  const std::string wrong = sandbox().WriteFile("wrong.toml", "[world]\ntick_hs = 30\n");
  const Outcome invalid = sandbox().Run({e2e::Program("tessera"), {"check", wrong}});
  EXPECT_EQ(invalid.code, 2);
  EXPECT_THAT(invalid.errors, HasSubstr("wrong.toml:2"));
}

TEST_F(CommandsTest, PlanReplayReadsPlainOrGzippedInputAndLocatesItsMistakes) {
  const std::string trace = R"({"containers":[{"id":"a","center":[0,0,0],"size":[1,1,1]},)"
                            R"({"id":"b","center":[1,0,0],"size":[1,1,1]}],"links":[[0,1]]})"
                            "\n"
                            R"({"workers":2,"load":[3,3],"traffic":[1]})"
                            "\n";
  const auto replay = [&](const std::string& text, const std::string& command) {
    const std::string file = sandbox().WriteFile("trace", text);
    return sandbox().Run({"/bin/sh", {"-c", command, e2e::Program("tessera"), file}});
  };
  const Outcome gzipped = replay(trace, R"(gzip <"$1" | "$0" plan replay - --policy static)");
  EXPECT_EQ(gzipped.output, "[0,1]\n");
  EXPECT_THAT(gzipped.errors, HasSubstr("1 step: peak"));

  const std::string plain = R"("$0" plan replay "$1")";
  const Outcome wrong = replay(trace + R"({"workers":0})", plain);
  EXPECT_EQ(wrong.code, 2);
  EXPECT_THAT(wrong.errors, HasSubstr("trace:3: workers: expected"));
  EXPECT_THAT(replay(trace, plain + " --set game.x=1").errors, HasSubstr("only planner.KEY"));
  EXPECT_EQ(replay(trace, plain + " --set planner.tolerance=0.2").code, 0);
  EXPECT_THAT(replay("", plain).errors, HasSubstr("the trace is empty"));
  EXPECT_THAT(replay(trace, plain + " --policy luck").errors, HasSubstr("no policy \"luck\""));
  EXPECT_THAT(replay(trace, R"(gzip <"$1" | head -c 40 | "$0" plan replay -)").errors,
              HasSubstr("cut short"));
}

TEST_F(CommandsTest, AddsAContainerOfTheGivenShape) {
  Serve({});
  EXPECT_EQ(Json(Tessera({"container", "add", "camp", "--center", "-1,2.5,-3", "--size", "4,5,6",
                          "--yaw", "180", "--json"})),
            Json(R"({"container":{"id":"rt_7","name":"camp","center":[-1,2.5,-3],"size":[4,5,6],
                                  "rotation":[0,1,0,0],"worker":""}})"));
  ExpectFailure({"container", "add", "camp", "--center", "1,2", "--size", "4,5,6"}, 2,
                "--center: expected three numbers");
}

TEST_F(CommandsTest, FindsTheLeaderAmongSeveralAddresses) {
  const FakeOrchestrator standby({.leading = false});
  const FakeOrchestrator leader({});
  const Outcome outcome =
      sandbox().Run({e2e::Program("tessera"),
                     {"hold", "--orchestrator", standby.address() + "," + leader.address(), "c1"},
                     {{kTokenVariable, FakeOrchestrator::kToken}}});
  EXPECT_EQ(outcome.output, "c1 is held for 120 s.\n");
  EXPECT_THAT(leader.calls(), testing::Contains("Hold c1 120"));
}

TEST_F(CommandsTest, ALeaderInDoubtIsCalledOnlyIfNoOtherLeads) {
  const FakeOrchestrator cut_off({.states = {"in_doubt: true"}});
  const auto hold = [&](const FakeOrchestrator& other, const std::string& container) {
    sandbox().Run({e2e::Program("tessera"),
                   {"hold", "--orchestrator", cut_off.address() + "," + other.address(), container},
                   {{kTokenVariable, FakeOrchestrator::kToken}}});
  };
  const FakeOrchestrator successor({});
  hold(successor, "c1");
  hold(FakeOrchestrator({.leading = false}), "c2");
  EXPECT_THAT(successor.calls(), ElementsAre("GetState", "Hold c1 120"));
  EXPECT_THAT(cut_off.calls(), testing::Contains("Hold c2 120"));
  EXPECT_THAT(cut_off.calls(), testing::Not(testing::Contains("Hold c1 120")));
}

TEST_F(CommandsTest, AWrongTokenIsExplainedButNotShown) {
  Serve({});
  sandbox().WriteFile("data/token", "hunter2");
  const Outcome outcome = TryTessera({"status"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.errors, HasSubstr(kTokenVariable));
  EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("hunter2")));
}

TEST_F(CommandsTest, MoveWaitsUntilTheNewOwnerSimulates) {
  Serve({.states = {kMoveToW2, "leases { container: 'c1' worker: 'w2' state: 'loading' }",
                    "leases { container: 'c1' worker: 'w2' state: 'active' }"},
         .move = kMoveToW2});
  EXPECT_EQ(Tessera({"move", "c1", "w2"}), "Moved c1 from w1 to w2.\n");
  EXPECT_THAT(orchestrator_->calls(), ElementsAre("Move", "GetState", "GetState", "GetState"));
}

TEST_F(CommandsTest, PeopleGetAContainersNameAndScriptsItsIdToo) {
  Serve(
      {.states = {"leases { container: 'rt_7' worker: 'w2' state: 'active' }"},
       .move =
           "moves { container: 'rt_7' from: 'w1' to: 'w2' } names { key: 'rt_7' value: 'camp' }"});
  EXPECT_EQ(Tessera({"move", "camp", "w2"}), "Moved camp from w1 to w2.\n");
  EXPECT_EQ(Json(Tessera({"move", "camp", "w2", "--json"})),
            Json(R"({"worker":"w2","moved":["rt_7"],"names":{"rt_7":"camp"}})"));
}

TEST_F(CommandsTest, AMoveThatIsCalledOffOrNeverEndsFails) {
  Serve({.states = {"leases { container: 'c1' worker: 'w1' state: 'active' }", kMoveToW2},
         .move = kMoveToW2});
  ExpectFailure({"move", "c1", "w2"}, 1, "called off");
  ExpectFailure({"move", "c1", "w2", "--timeout", "0.1"}, 124, "still under way");
}

TEST_F(CommandsTest, OnlyATimeoutThatWasGivenHasAnExitCodeOfItsOwn) {
  Serve({.refusal = absl::DeadlineExceededError("frozen")});
  ExpectFailure({"hold", "c1"}, 1, "did not finish in time");
  ExpectFailure({"audit", "--timeout", "600"}, 1, "did not finish in time");
  Serve({.refusal = absl::AbortedError("a worker came")});
  ExpectFailure({"audit", "--timeout", "0.1"}, 124, "every census was called off");
}

TEST_F(CommandsTest, AFailingStoreIsNamedAndNotAskedAgain) {
  Serve({.refusal = absl::UnavailableError("the store failed: disk full")});
  ExpectFailure({"hold", "c1"}, 1, "tessera: the store failed: disk full; mend the store");
  EXPECT_THAT(orchestrator_->calls(), ElementsAre("Hold c1 120"));
}

TEST_F(CommandsTest, DrainWaitsForThatIncarnationAlone) {
  Serve({.states = {"workers { id: 'w1' incarnation: 1 state: 'draining' }",
                    "workers { id: 'w1' incarnation: 2 state: 'ready' }",
                    "workers { id: 'w1' incarnation: 1 state: 'fenced' }"}});
  EXPECT_EQ(Json(Tessera({"drain", "w1", "--json"}))["drained"].Text(), "w1");
  ExpectFailure({"drain", "w1"}, 1, "lost before it had drained");
}

TEST_F(CommandsTest, StopRetriesAndSaysWhenItCouldNotSave) {
  Serve({.stops = {absl::UnavailableError("restarting"), absl::OkStatus(),
                   absl::DataLossError("w2 was lost")}});
  EXPECT_EQ(Tessera({"stop"}), "The world is saved and stopped.\n");
  ExpectFailure({"stop"}, 1, "could not be saved in full (w2 was lost)");
}

TEST_F(CommandsTest, AuditWaitsForTwoSavesAndFailsOnAMissingEntity) {
  Serve({.states = {"", "workers { saves: 5 }", "workers { saves: 6 }", "workers { saves: 7 }"},
         .exports = {"{\"id\":\"1\"}\n{\"id\":\"2\"}\n"},
         .census = "tick: 9 ids: 1"});
  const Outcome outcome = TryTessera({"audit", "--json", "--ids"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(Json(outcome.output), Json(R"({"ok":false,"tick":9,"live":1,"saved":2,"doubled":[],
                                           "missing":["2"],"dormant":0,"ids":["1"]})"));
  EXPECT_THAT(orchestrator_->calls(),
              ElementsAre("GetState", "ExportSave", "TakeCensus", "GetState", "GetState",
                          "GetState", "GetState", "ExportSave"));
}

TEST_F(CommandsTest, AnExportThatBreaksOffFailsRatherThanRepeatLines) {
  Serve({.exports = {"{\"id\":\"1\"}\n"}, .export_end = absl::UnavailableError("restarting")});
  const Outcome outcome = TryTessera({"save", "export"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(outcome.output, "{\"id\":\"1\"}\n");
  EXPECT_THAT(outcome.errors, HasSubstr("incomplete"));
}

TEST_F(CommandsTest, FollowingResumesAfterEachBreak) {
  Serve({.events = {"[1]", "[2]", "[3]"}});
  EXPECT_EQ(Tessera({"events", "--follow"}), "[1]\n[2]\n[3]\n");
  EXPECT_EQ(Tessera({"events", "--after", "2", "--cursors"}), "{\"cursor\":3,\"envelope\":[3]}\n");
}

TEST_F(CommandsTest, EventsComeFromTheStoreWhileTheMeshIsDown) {
  StoreEvents({"[1]", "[2]"});
  EXPECT_EQ(Tessera({"events"}), "[1]\n[2]\n");
  EXPECT_EQ(Tessera({"events", "--after", "1"}), "[2]\n");
  EXPECT_EQ(TryTessera({"events", "--after", "9"}).code, 1);
}

TEST_F(CommandsTest, ABackupRestoresIntoAnEmptyStoreOnly) {
  StoreEvents({"[1]"});
  const std::string backup = sandbox().folder() / "backup.db";
  Tessera({"save", "backup", backup});
  EXPECT_EQ(TryTessera({"save", "backup", backup}).code, 1);
  EXPECT_EQ(TryTessera({"save", "restore", backup}).code, 1);

  std::filesystem::remove_all(data_folder());
  EXPECT_EQ(TryTessera({"save", "restore", backup + ".mistyped"}).code, 1);
  EXPECT_FALSE(std::filesystem::exists(data_folder()));
  Tessera({"save", "restore", backup});
  EXPECT_EQ(Tessera({"events"}), "[1]\n");
}

}  // namespace
}  // namespace tessera::cli
