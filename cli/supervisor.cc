#include "cli/supervisor.h"

#include <atomic>
#include <csignal>
#include <future>
#include <optional>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/crew.h"
#include "cli/gateways.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "cli/stop.h"
#include "cli/store.h"
#include "cli/supervised.h"
#include "cli/table.h"
#include "cli/wait.h"
#include "common/log.h"
#include "common/process/clock.h"
#include "common/process/exit_code.h"
#include "common/process/mesh_file.h"
#include "common/process/signals.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

constexpr Duration kStepPeriod = std::chrono::milliseconds(20);
constexpr Duration kStopTimeout = std::chrono::seconds(60);
constexpr Duration kSignInTimeout = std::chrono::seconds(1);
constexpr Duration kExitTimeout = std::chrono::seconds(5);
// Wrappers such as timeout(1) deliver one signal twice: to the process, and to its group.
constexpr Duration kSignalEcho = std::chrono::milliseconds(250);

using StateCall = std::future<absl::StatusOr<v1::GetStateResponse>>;

absl::Status RefusedConfiguration(const std::string& process) {
  return absl::InvalidArgumentError(
      process + " refused its configuration; correct what its message above names");
}

// Whether an answer to Stop says that the world has stopped, saved or not.
bool IsFinal(const absl::Status& answer) { return answer.ok() || absl::IsDataLoss(answer); }

std::string GameText(const LocalMesh& mesh, bool resumes) {
  const std::string game =
      mesh.own_game ? mesh.worker.program.string() : "Caravans, as no --worker was given";
  if (resumes) return game + "; resuming the saved world, so settings for seeding have no effect";
  return game + (mesh.own_game
                     ? "; seeding a new world"
                     : "; seeding a new world with travellers, which stay in it for good");
}

class Supervisor {
 public:
  Supervisor(const LocalMesh& mesh, Console console)
      : mesh_(mesh),
        console_(console),
        crew_({.data_folder = mesh.data_folder}, mesh.autoscale),
        orchestrator_("the orchestrator",
                      WithArguments(mesh.orchestrator,
                                    {"--listen", "127.0.0.1:0", "--http", mesh.http.ToString()})) {}

  absl::Status Run() {
    const SignalWatcher watcher(
        [this](int signal) { (signal == SIGHUP ? hung_up_ : signalled_) = true; }, Hangups::kWatch);
    TESSERA_RETURN_IF_ERROR(orchestrator_.Start(Now()));
    while (!outcome_) {
      std::this_thread::sleep_for(kStepPeriod);
      Step(Now());
    }
    if (world_stopped_) LetProcessesExit();
    TESSERA_RETURN_IF_ERROR(stop_cause_);
    TESSERA_RETURN_IF_ERROR(*outcome_);

    JsonWriter json;
    Announce(world_stopped_ ? "The world is saved and stopped.\n" : "Stopped before it began.\n",
             json.BeginObject().Key("phase").String("stopped"));
    return absl::OkStatus();
  }

 private:
  void Step(Instant now) {
    if (signalled_.exchange(false)) OnSignal(now);
    // A terminal that closes may send several, and none of them asks to give up the save.
    if (hung_up_ && !stop_began_) BeginStop(absl::OkStatus(), now);
    if (const std::optional<Exit> exit = orchestrator_.Reap()) OnOrchestratorExit(*exit, now);
    if (!stop_began_ && !outcome_) {
      if (const auto refuser = crew_.Reap(now)) BeginStop(RefusedConfiguration(*refuser), now);
    }
    if (!stop_began_ && !outcome_) {
      if (const auto refuser = gateways_.Tend(now)) BeginStop(RefusedConfiguration(*refuser), now);
    }
    if (outcome_) return;

    orchestrator_.RestartIfDue(now);
    if (stop_began_) return PursueStop(now);
    if (!listening_) return AwaitListening(now);
    crew_.Tend(now);
    if (!running_) AwaitRunning();
    if (crew_.empty() && !warned_of_idleness_) WarnOfIdleness();
  }

  void OnSignal(Instant now) {
    if (!stop_began_) return BeginStop(absl::OkStatus(), now);
    if (now - *stop_began_ < kSignalEcho) return;
    outcome_ = absl::AbortedError(
        "the mesh was killed before it had saved; it will resume from its last committed save");
  }

  void OnOrchestratorExit(const Exit& exit, Instant now) {
    const absl::StatusOr<MeshFile> file = ReadMeshFile(mesh_.data_folder);
    if (listening_ && file.ok() && file->stopped) {
      OnWorldStopped(HowTheStopEnded());
    } else if (exit.code == kExitBadUsage) {
      outcome_ = RefusedConfiguration(orchestrator_.name());
    } else if (exit.code == kExitFailed && !listening_) {
      outcome_ = absl::AbortedError("the orchestrator could not start; its message above says why");
    } else {
      orchestrator_.ScheduleRestart(exit, now);
    }
  }

  // Once the orchestrator has gone. A stop that was asked for elsewhere leaves only its record.
  absl::Status HowTheStopEnded() {
    if (stop_call_.valid()) {
      if (absl::Status answer = stop_call_.get(); IsFinal(answer)) return answer;
    }
    return CheckStopWasSaved({.data_folder = mesh_.data_folder}, mesh_.store_url);
  }

  void AwaitListening(Instant now) {
    // A file with another pid is left over from an earlier run.
    const absl::StatusOr<MeshFile> file = ReadMeshFile(mesh_.data_folder);
    const Child* orchestrator = orchestrator_.child();
    if (!file.ok() || orchestrator == nullptr || file->pid != orchestrator->pid()) return;
    listening_ = true;

    // Workers and browsers must find a restarted orchestrator where this one is.
    Address http = mesh_.http;
    http.port = ParseAddress(file->http_address).value_or(http).port;
    orchestrator_.set_command(WithArguments(
        mesh_.orchestrator, {"--listen", file->grpc_address, "--http", http.ToString()}));
    if (const absl::Status started = StartGame(*file, now); !started.ok()) BeginStop(started, now);
  }

  // Once the orchestrator leads, which shows that the store is a real one.
  absl::Status StartGame(const MeshFile& file, Instant now) {
    TESSERA_ASSIGN_OR_RETURN(const bool resumes,
                             HasSavedWorld({.data_folder = mesh_.data_folder}, mesh_.store_url));
    AnnounceStart(file, resumes);
    TESSERA_RETURN_IF_ERROR(
        gateways_.Start(mesh_.gateway, mesh_.gateways, mesh_.gateway_port, now));
    return crew_.Start(WithArguments(mesh_.worker, {"--orchestrator", file.grpc_address}),
                       mesh_.workers, now);
  }

  // Nothing until the orchestrator has answered.
  std::optional<v1::GetStateResponse> PollState(StateCall& call) const {
    if (!call.valid()) {
      call = std::async(std::launch::async, [this] { return Client().GetSummary(); });
    }
    const auto answer = TakeIfReady(call);
    if (!answer || !answer->ok()) return std::nullopt;
    return **answer;
  }

  // Workers also leave when the world is stopped from elsewhere, which calls for no warning.
  void WarnOfIdleness() {
    const std::optional<v1::GetStateResponse> state = PollState(idleness_call_);
    if (!state || state->phase() == "stopping" || state->phase() == "stopped") return;
    warned_of_idleness_ = true;
    log::Warning(
        "every worker has left, so nothing is being simulated unless you start workers yourself; "
        "Ctrl-C stops the mesh");
  }

  void AwaitRunning() {
    const std::optional<v1::GetStateResponse> answer = PollState(running_call_);
    if (!answer || !gateways_.Locate(*answer) || answer->phase() != "running") return;
    running_ = true;

    const v1::GetStateResponse& state = *answer;
    JsonWriter json;
    json.BeginObject().Key("phase").String("running").Key("world").String(state.world());
    const std::vector<std::string> urls = gateways_.Urls();
    json.Key("gateways").Strings(urls);
    std::string links;
    if (!urls.empty()) {
      json.Key("playUrl").String(PlayUrlOf(urls.front()));
      links += Fact("Play", PlayUrlOf(urls.front()));
    }
    // The mesh is no worse without it, and `tessera dashboard` gives another.
    const auto sign_in =
        Client().Call<v1::CreateSignInCodeResponse>(v1::CreateSignInCodeRequest(), kSignInTimeout);
    if (sign_in.ok()) {
      json.Key("dashboardUrl").String(sign_in->url());
      links += Fact("Dashboard", sign_in->url());
    }
    Announce(absl::StrFormat("%s%s is running: %s on %s. Ctrl-C saves and stops it.\n", links,
                             state.world(), Counted(state.containers(), "container"),
                             Counted(state.workers_size(), "worker")),
             json);
  }

  void BeginStop(const absl::Status& cause, Instant now) {
    stop_began_ = now;
    stop_cause_ = cause;
    if (listening_) return log::Info("stopping the world; a further signal kills it unsaved");
    // With no worker started, there is nothing to save.
    outcome_ = absl::OkStatus();
  }

  void PursueStop(Instant now) {
    if (!stop_call_.valid()) {
      stop_call_ = std::async(std::launch::async, [this] { return Client().Stop(kStopTimeout); });
    }
    if (const std::optional<absl::Status> answer = TakeIfReady(stop_call_)) {
      if (IsFinal(*answer)) return OnWorldStopped(*answer);
      last_stop_error_ = MessageOf(*answer);
    }
    if (now - *stop_began_ < kStopTimeout) return;
    outcome_ = StopFailure(absl::DataLossError(last_stop_error_));
  }

  void OnWorldStopped(const absl::Status& saved) {
    world_stopped_ = true;
    outcome_ = StopFailure(saved);
  }

  // They have nothing left to lose, so those that take too long are simply killed.
  void LetProcessesExit() {
    // A worker that had not registered yet never hears that the world has stopped.
    crew_.Signal(SIGTERM);
    gateways_.Signal(SIGTERM);
    const auto all_exited = [&] {
      return orchestrator_.HasExited() && crew_.HaveAllExited() && gateways_.HaveAllExited();
    };
    WaitUntil(all_exited, kExitTimeout, absl::OkStatus()).IgnoreError();
  }

  void AnnounceStart(const MeshFile& file, bool resumes) const {
    const std::string folder = mesh_.data_folder.string();
    JsonWriter json;
    json.BeginObject().Key("phase").String("starting").Key("data").String(folder);
    json.Key("httpAddress").String(file.http_address).Key("grpcAddress").String(file.grpc_address);
    json.Key("worker").String(mesh_.worker.program.string()).Key("resumed").Bool(resumes);
    Announce(absl::StrCat(Fact("HTTP", "http://" + file.http_address),
                          Fact("gRPC", file.grpc_address), Fact("Data", folder),
                          Fact("Game", GameText(mesh_, resumes), Console::Width())),
             json);
  }

  // The world does not stop because nobody is reading.
  void Announce(const std::string& text, JsonWriter& json) const {
    console_.Report(text, json).IgnoreError();
  }

  MeshClient Client() const {
    return MeshClient({.data_folder = mesh_.data_folder}, /*patience=*/Duration::zero());
  }

  const LocalMesh& mesh_;
  const Console console_;
  std::atomic<bool> signalled_ = false;
  std::atomic<bool> hung_up_ = false;

  bool listening_ = false;
  bool running_ = false;
  bool warned_of_idleness_ = false;
  bool world_stopped_ = false;
  std::optional<Instant> stop_began_;
  absl::Status stop_cause_;
  std::string last_stop_error_ = "the last saves did not come in time";
  std::optional<absl::Status> outcome_;

  // Calls run on other threads, so that restarts never wait for them. They are declared before the
  // orchestrator so that it is killed first, which ends any call that is still waiting.
  StateCall running_call_;
  StateCall idleness_call_;
  std::future<absl::Status> stop_call_;
  Crew crew_;
  Gateways gateways_;
  Supervised orchestrator_;
};

}  // namespace

absl::Status Supervise(const LocalMesh& mesh, Console console) {
  return Supervisor(mesh, console).Run();
}

}  // namespace tessera::cli
