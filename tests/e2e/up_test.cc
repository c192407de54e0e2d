// `tessera up` over the real orchestrator and workers.

#include <fcntl.h>

#include <csignal>
#include <cstdlib>

#include "tests/e2e/harness/mesh_test.h"

namespace tessera::e2e {
namespace {

using testing::HasSubstr;
using testing::Not;

using UpTest = MeshTest;

TEST_F(UpTest, ASignalSavesTheWorldAndEndsEveryProcess) {
  Process& up = Up(2);
  EXPECT_THAT(up.Output(), HasSubstr("http://" + file().http_address));
  const State state = GetState();
  const Ids ids = LiveTravellers();

  up.Signal(SIGINT);
  EXPECT_EQ(up.AwaitExit(), 0);
  EXPECT_THAT(up.Output(), HasSubstr("saved and stopped"));
  EXPECT_FALSE(IsAlive(static_cast<pid_t>(file().pid)));
  for (const auto& worker : state.workers()) {
    EXPECT_FALSE(IsAlive(static_cast<pid_t>(worker.pid())));
  }
  EXPECT_EQ(SavedTravellers(), ids);
  EXPECT_EQ(Json(Events().back())["payload"]["reason"].Text(), "shutdown");
}

TEST_F(UpTest, AClosedTerminalSavesTheWorld) {
  const int window = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  ASSERT_EQ(unlockpt(window), 0);
  const int terminal = open(ptsname(window), O_RDWR | O_NOCTTY | O_CLOEXEC);
  // The tests themselves may be under nohup.
  const auto previous = std::signal(SIGHUP, SIG_DFL);
  const auto up = Must(cli::Child::Start(
      {.program = Program("tessera"),
       .arguments = {"up", "--workers", "1", "--http", Listeners().http, "--data", data_folder()},
       .stdout_descriptor = terminal,
       .stderr_descriptor = terminal}));
  std::signal(SIGHUP, previous);
  close(terminal);
  AwaitSettled(1);

  close(window);
  up->Signal(SIGHUP);
  Await("`up` to exit", [&] { return up->Poll().has_value(); });
  EXPECT_EQ(up->Poll().value_or(cli::Exit()).code, 0);
  EXPECT_EQ(Json(Events().back())["payload"]["reason"].Text(), "shutdown");
}

TEST_F(UpTest, SaysWhatItRunsAndWhetherItSeedsOrResumes) {
  for (const char* beginning : {"; seeding a new world with travellers", "; resuming"}) {
    Process& up = Up(1);
    EXPECT_THAT(up.Output(), HasSubstr(std::string("no --worker was given") + beginning));
    Tessera({"stop"});
    EXPECT_EQ(up.AwaitExit(), 0);
    EXPECT_THAT(up.Errors(), Not(HasSubstr("nothing is being simulated")));
  }
  EXPECT_THAT(ReadFile(data_folder() / "default-world.toml"), testing::StartsWith("# Do not edit"));
}

TEST_F(UpTest, AFolderThatLastUsedAnotherStoreIsNotTakenForItsOwn) {
  const auto run_on = [&](const std::string& store) {
    Up(1, {"--store", store});
    Tessera({"stop"});
  };
  const std::string other = sandbox().folder() / "other.db";
  const std::string backup = sandbox().folder() / "backup.db";
  run_on(other);
  EXPECT_THAT(Tessera({"save", "backup", backup, "--store", other}), HasSubstr(other + " to "));
  for (const Arguments& command : std::vector<Arguments>{{"up", "--http", Listeners().http},
                                                         {"events"},
                                                         {"save", "export"},
                                                         {"save", "backup", backup + "2"},
                                                         {"save", "restore", backup}}) {
    const Outcome outcome = TryTessera(command);
    EXPECT_EQ(outcome.code, 1);
    EXPECT_THAT(outcome.errors, testing::ContainsRegex("last used the store .*other.db"));
  }
  EXPECT_FALSE(std::filesystem::exists(StorePath(data_folder())));

  run_on(StorePath(data_folder()));
  EXPECT_FALSE(Events().empty());
}

TEST_F(UpTest, TheHttpAddressIsNotMistakenForAnOutage) {
  Up(1);
  UseOrchestrators({file().http_address});
  EXPECT_THAT(TryTessera({"save", "export"}).errors, HasSubstr("that is an HTTP address"));
}

TEST_F(UpTest, TheTokenIsPrivateAndStaysOutOfTheLogs) {
  Process& up = Up(1);
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(TokenPath(data_folder())).permissions(),
            perms::owner_read | perms::owner_write);
  Tessera({"stop"});
  EXPECT_EQ(up.AwaitExit(), 0);
  EXPECT_THAT(up.Output() + up.Errors(), Not(HasSubstr(token())));
}

TEST_F(UpTest, RestartsAKilledWorkerAndLosesNoEntity) {
  Up(2);
  const Ids ids = LiveTravellers();
  const v1::WorkerState killed = WorkerIn(GetState(), "w1");

  kill(static_cast<pid_t>(killed.pid()), SIGKILL);
  AwaitState("w1 to come back", [&](const State& state) {
    const v1::WorkerState* worker = FindWorker(state, "w1");
    return worker != nullptr && worker->incarnation() > killed.incarnation();
  });
  AwaitSettled(2);
  EXPECT_EQ(LiveTravellers(), ids);
  EXPECT_EQ(SavedTravellers(), ids);
}

TEST_F(UpTest, RestartsTheOrchestratorOnItsPortsAndEvictsNobody) {
  Up(2);
  const Ids ids = LiveTravellers();
  const State first = GetState();

  for (const int signal : {SIGKILL, SIGTERM}) {
    const MeshFile before = file();
    kill(static_cast<pid_t>(before.pid), signal);
    Await("a new orchestrator", [&] { return file().pid != before.pid; });
    EXPECT_EQ(file().grpc_address, before.grpc_address);
    EXPECT_EQ(file().http_address, before.http_address);

    const State state = AwaitSettled(2);
    for (const v1::WorkerState& worker : first.workers()) {
      EXPECT_EQ(WorkerIn(state, worker.id()).incarnation(), worker.incarnation());
    }
    EXPECT_EQ(LiveTravellers(), ids);
  }
}

TEST_F(UpTest, AStopSavesEvenIfTheOrchestratorHasJustDied) {
  Process& up = Up(2);
  kill(static_cast<pid_t>(file().pid), SIGKILL);
  up.Signal(SIGTERM);
  EXPECT_EQ(up.AwaitExit(), 0);
  EXPECT_EQ(Json(Events().back())["payload"]["reason"].Text(), "shutdown");
}

TEST_F(UpTest, AStopThatLosesAWorkerSaysSoAndFails) {
  Process& up = Up(2);
  const Ids ids = LiveTravellers();
  const auto frozen = static_cast<pid_t>(WorkerIn(GetState(), "w1").pid());
  kill(frozen, SIGSTOP);
  Process& stop = StartTessera({"stop"});
  AwaitState("the stop to begin", [](const State& state) { return state.phase() == "stopping"; });
  kill(frozen, SIGKILL);

  for (Process* process : {&stop, &up}) {
    EXPECT_EQ(process->AwaitExit(), 1);
    EXPECT_THAT(process->Errors(), HasSubstr("could not be saved"));
  }
  EXPECT_EQ(SavedTravellers(), ids);
}

TEST_F(UpTest, AnUnknownGameKeyStopsItWithAClearMessage) {
  Set("game.travelers", "10");
  Process& up = StartUp(2);
  EXPECT_EQ(up.AwaitExit(), 2);
  EXPECT_THAT(up.Errors(), HasSubstr("travelers"));
  EXPECT_THAT(up.Errors(), HasSubstr("did you mean"));
  EXPECT_THAT(up.Errors(), HasSubstr("refused its configuration"));
}

TEST_F(UpTest, RefusesAFolderWhoseMeshWasStartedByHand) {
  Process& orchestrator = StartOrchestrator(1);
  Process& up = StartUp(1);
  EXPECT_EQ(up.AwaitExit(), 1);
  EXPECT_THAT(up.Errors(), HasSubstr("already running"));
  EXPECT_EQ(file().pid, orchestrator.pid());
}

}  // namespace
}  // namespace tessera::e2e
