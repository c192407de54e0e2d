// Runs the real `tessera up` over shell scripts that stand in for the orchestrator and the workers.

#include <csignal>

#include "absl/strings/str_cat.h"
#include "common/process/token.h"
#include "orchestrator/store/records.h"
#include "orchestrator/store/sql/open.h"
#include "tests/e2e/harness/mesh_test.h"
#include "tests/unit/cli/fake_orchestrator.h"

namespace tessera::cli {
namespace {

using e2e::Await;
using e2e::Process;
using testing::HasSubstr;
using testing::Not;

// Notes each start, as "PID ARGUMENTS store=URL". SIGTERM ends it with 0, and SIGUSR1 with 2.
constexpr const char* kStandIn = R"(#!/bin/sh
trap 'exit 0' TERM
trap 'exit 2' USR1
echo "$$ $* store=$TESSERA_STORE" >> "$0.starts"
while sleep 0.05; do :; done
)";

class SupervisorTest : public e2e::MeshTest {
 protected:
  SupervisorTest() {
    // A copy, since `tessera` runs the programs that lie beside it.
    std::filesystem::copy(e2e::Program("tessera"), sandbox().folder());
    Install("tessera-orchestrator", kStandIn);
    Install("tessera-worker", kStandIn);
  }

  void Install(const std::string& name, const std::string& script) {
    std::filesystem::permissions(sandbox().WriteFile(name, script),
                                 std::filesystem::perms::owner_all);
  }

  Process& Launch(const e2e::Arguments& more = {}) {
    e2e::Arguments arguments = {"up", "--workers", "1", "--gateways", "0", "--data", data_folder()};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return sandbox().Start(
        {sandbox().folder() / "tessera", arguments, {{kTokenVariable, FakeOrchestrator::kToken}}});
  }

  // Does what an orchestrator does once it leads.
  void Lead(FakeOrchestrator::Script script = {}) {
    server_ = std::make_unique<FakeOrchestrator>(std::move(script));
    e2e::Must(WriteMeshFile(data_folder(),
                            {server_->address(), "127.0.0.1:4321", PidOf("orchestrator", 1)}));
  }

  std::vector<std::string> Starts(const std::string& role) {
    return e2e::Lines(
        e2e::ReadFile(sandbox().folder() / absl::StrCat("tessera-", role, ".starts")));
  }

  std::string AwaitStart(const std::string& role, std::size_t number) {
    Await(absl::StrCat("start ", number, " of ", role),
          [&] { return Starts(role).size() >= number; });
    return Starts(role)[number - 1];
  }

  pid_t PidOf(const std::string& role, std::size_t start) {
    return std::stoi(AwaitStart(role, start));
  }

  // Does what an orchestrator does once the world has stopped.
  void EndTheWorld(v1::WorldPhase phase = v1::WORLD_PHASE_STOPPED) {
    v1::LedgerChange change;
    change.mutable_world()->set_phase(phase);
    const auto database = e2e::Must(store::OpenWriter(StorePath(data_folder())));
    e2e::Must(database->Write([&] { return store::WriteLedger(*database, change); }));

    MeshFile stopped = file();
    stopped.stopped = true;
    e2e::Must(WriteMeshFile(data_folder(), stopped));
    kill(static_cast<pid_t>(stopped.pid), SIGTERM);
  }

  void AwaitStopCall() {
    Await("a Stop call", [&] { return std::ranges::count(server_->calls(), "Stop") > 0; });
  }

  std::unique_ptr<FakeOrchestrator> server_;
};

TEST_F(SupervisorTest, OnlyTheOrchestratorGetsTheStoreAndNeverAsAnArgument) {
  Launch({"--store", "secret.db"});
  Lead();
  EXPECT_THAT(AwaitStart("orchestrator", 1), HasSubstr("store=secret.db"));
  EXPECT_THAT(AwaitStart("orchestrator", 1), Not(HasSubstr(" secret.db")));
  EXPECT_THAT(AwaitStart("worker", 1), Not(HasSubstr("secret.db")));
}

TEST_F(SupervisorTest, RestartsTheOrchestratorOnItsPortsEvenAfterACleanExit) {
  Launch();
  Lead();
  AwaitStart("worker", 1);
  kill(PidOf("orchestrator", 1), SIGTERM);
  EXPECT_THAT(AwaitStart("orchestrator", 2),
              HasSubstr("--listen " + server_->address() + " --http 127.0.0.1:4321"));
}

TEST_F(SupervisorTest, RestartsAKilledWorkerButNotADrainedOne) {
  Process& up = Launch();
  Lead();
  kill(PidOf("worker", 1), SIGKILL);
  kill(PidOf("worker", 2), SIGTERM);
  up.AwaitErrors("nothing is being simulated");
  EndTheWorld();
  EXPECT_EQ(up.AwaitExit(), 0);
  EXPECT_EQ(Starts("worker").size(), 2);
}

TEST_F(SupervisorTest, ABadlyConfiguredWorkerStopsTheWorld) {
  Process& up = Launch();
  Lead();
  kill(PidOf("worker", 1), SIGUSR1);
  AwaitStopCall();
  EndTheWorld();
  EXPECT_EQ(up.AwaitExit(), 2);
  EXPECT_THAT(up.Errors(), HasSubstr("w1 refused its configuration"));
  EXPECT_EQ(Starts("worker").size(), 1);
}

TEST_F(SupervisorTest, AWorkerProgramThatCannotRunIsNamed) {
  Install("broken-game", "#!/no/such/interpreter\n");
  Process& up = Launch({"--worker", sandbox().folder() / "broken-game"});
  Lead();
  AwaitStopCall();
  EndTheWorld();
  EXPECT_EQ(up.AwaitExit(), 1);
  EXPECT_THAT(up.Errors(), HasSubstr("broken-game: No such file"));
}

TEST_F(SupervisorTest, AnOrchestratorThatCannotStartIsNotRetried) {
  Install("tessera-orchestrator", "#!/bin/sh\nexit 1\n");
  Process& up = Launch();
  EXPECT_EQ(up.AwaitExit(), 1);
  EXPECT_THAT(up.Errors(), HasSubstr("could not start"));
}

TEST_F(SupervisorTest, ASignalRetriesTheStopAndReportsOneThatCouldNotSave) {
  Process& up = Launch();
  Lead({.stops = {absl::UnavailableError("restarting"), absl::DataLossError("w1 was lost")}});
  up.AwaitOutput("arena is running");
  up.Signal(SIGINT);
  Await("a second Stop", [&] { return std::ranges::count(server_->calls(), "Stop") > 1; });
  EndTheWorld();
  EXPECT_EQ(up.AwaitExit(), 1);
  EXPECT_THAT(up.Errors(), HasSubstr("could not be saved in full (w1 was lost)"));
}

TEST_F(SupervisorTest, AStopFromElsewhereThatCouldNotSaveIsAFailure) {
  Process& up = Launch();
  Lead();
  AwaitStart("worker", 1);
  EndTheWorld(v1::WORLD_PHASE_STOPPED_UNSAVED);
  EXPECT_EQ(up.AwaitExit(), 1);
  EXPECT_THAT(up.Errors(), HasSubstr("could not be saved in full"));
}

TEST_F(SupervisorTest, AStopThatHangsRestartsTheOrchestratorAndYieldsToASecondSignal) {
  Process& up = Launch();
  Lead({.stops = {absl::UnavailableError("restarting")}});
  const pid_t worker = PidOf("worker", 1);
  up.Signal(SIGTERM);
  AwaitStopCall();
  kill(PidOf("orchestrator", 1), SIGKILL);
  AwaitStart("orchestrator", 2);

  Await("a signal to end it", [&] {
    up.Signal(SIGTERM);
    return up.HasExited();
  });
  EXPECT_NE(up.AwaitExit(), 0);
  EXPECT_THAT(up.Errors(), HasSubstr("killed before it had saved"));
  EXPECT_FALSE(e2e::IsAlive(worker));
}

TEST_F(SupervisorTest, AHangupIsIgnoredUnderNohup) {
  const auto previous = std::signal(SIGHUP, SIG_IGN);
  Process& up = Launch();
  std::signal(SIGHUP, previous);
  Lead();
  const pid_t worker = PidOf("worker", 1);
  up.Signal(SIGHUP);
  kill(worker, SIGKILL);
  AwaitStart("worker", 2);
  EXPECT_THAT(server_->calls(), Not(testing::Contains("Stop")));
}

TEST_F(SupervisorTest, ChildrenHaveTheirOwnGroupAndDieWithAKilledSupervisor) {
  Process& up = Launch();
  Lead();
  const pid_t worker = PidOf("worker", 1);
  const pid_t orchestrator = PidOf("orchestrator", 1);
  EXPECT_EQ(getpgid(worker), worker);
  up.Kill();
  Await("the children to die",
        [&] { return !e2e::IsAlive(worker) && !e2e::IsAlive(orchestrator); });
}

TEST_F(SupervisorTest, RefusesAFolderThatIsInUse) {
  Launch();
  AwaitStart("orchestrator", 1);
  Process& second = Launch();
  EXPECT_EQ(second.AwaitExit(), 1);
  EXPECT_THAT(second.Errors(), HasSubstr("already running"));
  EXPECT_EQ(Starts("orchestrator").size(), 1);
}

}  // namespace
}  // namespace tessera::cli
