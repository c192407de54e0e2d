#include "testing/lockstep_cluster.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/config/world_file.h"
#include "common/process/exit_code.h"
#include "common/status.h"
#include "common/suggest.h"
#include "orchestrator/api/state_json.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;
using testing::Error;

constexpr int kMostWorkers = 256;
constexpr Duration kSettlingLimit = 60s;
constexpr std::size_t kMostStateInAnError = 2000;

ClusterOptions ClusterOptionsOf(const testing::MeshOptions& options) {
  if (options.workers < 1 || options.workers > kMostWorkers) {
    throw Error(absl::StrCat("workers: expected 1 to ", kMostWorkers, ", not ", options.workers));
  }
  return {.seed = options.seed, .pace = Pace::kLockstep};
}

v1::WorldConfig WorldOf(const testing::MeshOptions& options) {
  if (options.world.empty() == options.world_file.empty()) {
    throw Error("set one of `world`, the text of a world file, and `world_file`, its path");
  }
  std::vector<std::string> settings = options.settings;
  settings.insert(settings.begin(), "planner.max_moves=0");
  absl::StatusOr<v1::WorldConfig> config = options.world.empty()
                                               ? LoadWorldFile(options.world_file, settings)
                                               : ParseWorldFile(options.world, "world", settings);
  if (!config.ok()) throw Error(MessageOf(config.status()));
  if (options.linger_seconds) {
    config->mutable_world()->mutable_players()->set_linger_seconds(*options.linger_seconds);
  }
  return *std::move(config);
}

}  // namespace

LockstepCluster::LockstepCluster(testing::GameFactory make_game,
                                 const testing::MeshOptions& options)
    : Cluster(ClusterOptionsOf(options), WorldOf(options)),
      make_game_(std::move(make_game)),
      prepare_patience_(options.prepare_patience),
      workers_named_(options.workers),
      gateway_count_(options.gateways) {
  if (!make_game_) throw Error("the game's factory is empty");
  Start(options.workers);
  AwaitStart();
}

void LockstepCluster::Fail(std::string part, std::string message) {
  if (!error_) error_ = absl::StrCat(part, ": ", message);
}

void LockstepCluster::OnWorkerEnded(WorkerProcess& worker) {
  timeline().After(0s, [&worker] { worker.FreeCore(); });
  const std::optional<worker::Exit>& exit = worker.exit();
  if (!exit || exit->code == kExitDone) return;
  if (exit->code != kExitRestart) return Fail("worker " + worker.name(), exit->reason);
  StartWorker(worker.name());
}

void LockstepCluster::RunAndCheck(Duration length) {
  if (!error_) Run(length);
  if (error_) throw Error(*error_);
}

std::optional<ContainerKey> LockstepCluster::UnpreparedContainer() const {
  for (const WorkerProcess* worker : LiveWorkers()) {
    if (const auto container = worker->UnpreparedContainer()) return container;
  }
  return std::nullopt;
}

void LockstepCluster::ComeToRest() {
  RunAndCheck(0s);
  if (prepare_patience_ <= 0s) return;
  const auto deadline = std::chrono::steady_clock::now() + prepare_patience_;
  while (const std::optional<ContainerKey> container = UnpreparedContainer()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(absl::StrCat("the game's OnPrepare hook has not signalled Ready for ",
                               core().geometry().IdOf(*container), " within prepare_patience, ",
                               prepare_patience_.count(), " ms"));
    }
    // Ready is a flag, with nothing to wait on.
    std::this_thread::sleep_for(200us);
    for (WorkerProcess* worker : LiveWorkers()) worker->Wake();
    RunAndCheck(0s);
  }
}

void LockstepCluster::Step() {
  RunAndCheck(core().clock().period());
  ComeToRest();
}

void LockstepCluster::StepUntil(absl::FunctionRef<bool()> condition, const std::string& goal) {
  for (const Duration end = timeline().now() + kSettlingLimit; !condition(); Step()) {
    if (timeline().now() >= end) ThrowUnsettled(goal + " within a minute of its own time");
  }
}

void LockstepCluster::Settle() {
  ComeToRest();
  StepUntil([this] { return IsSteady(); }, "settle");
}

// No time passes, so the first tick finds every container open, however many workers there are.
void LockstepCluster::AwaitStart() {
  ComeToRest();
  if (!IsSteady()) ThrowUnsettled("start");
}

void LockstepCluster::ThrowUnsettled(const std::string& goal) {
  std::string message = "the mesh did not " + goal;
  if (const std::optional<ContainerKey> container = UnpreparedContainer()) {
    absl::StrAppend(&message, ": the game's OnPrepare hook has not signalled Ready for ",
                    core().geometry().IdOf(*container));
  }
  const std::string state = orchestrator::StateJson(core(), leader().Now());
  throw Error(absl::StrCat(message, "\nIts state: ", state.substr(0, kMostStateInAnError)));
}

void LockstepCluster::Restart(testing::GameFactory make_game) {
  const std::vector<std::string> names = WorkerNames();
  const absl::Status stopped = Request<v1::StopResponse>(v1::StopRequest());
  if (!stopped.ok()) throw Error("the world did not stop: " + MessageOf(stopped));
  StepUntil([this] { return LiveWorkers().empty(); }, "stop");
  leader().Kill();
  if (make_game) make_game_ = std::move(make_game);
  Start(names);
  AwaitStart();
}

std::string LockstepCluster::AddWorker() {
  if (std::ssize(LiveWorkers()) >= kMostWorkers) {
    throw Error(absl::StrCat("a test's mesh has at most ", kMostWorkers, " workers"));
  }
  return StartWorker(absl::StrCat("w", ++workers_named_)).name();
}

ClientProcess& LockstepCluster::Connect(const std::string& character,
                                        const testing::ClientOptions& options) {
  if (gateway_count_ < 1 || gateway_count_ > kMostWorkers) {
    throw Error(absl::StrCat("gateways: expected 1 to ", kMostWorkers, ", not ", gateway_count_));
  }
  if (LiveGateways().empty()) {
    for (int number = 1; number <= gateway_count_; ++number)
      StartGateway(absl::StrCat("g", number));
  }
  if (!options.gateway.empty()) GatewayNamed(options.gateway);
  ClientProcess& client = StartClient(character, options);
  using State = client::Core::State;
  ComeToRest();
  StepUntil([&] { return client.state() == State::kPlaying || client.state() == State::kEnded; },
            "answer " + character);
  return client;
}

GatewayProcess& LockstepCluster::GatewayNamed(const std::string& name) const {
  for (GatewayProcess* gateway : LiveGateways()) {
    if (gateway->name() == name) return *gateway;
  }
  throw Error(absl::StrCat("there is no gateway \"", name, "\""));
}

std::vector<std::string> LockstepCluster::WorkerNames() const {
  std::vector<std::string> names;
  for (const WorkerProcess* worker : LiveWorkers()) names.push_back(worker->name());
  std::ranges::sort(names, {}, [](const std::string& name) { return std::stoi(name.substr(1)); });
  return names;
}

WorkerProcess& LockstepCluster::WorkerNamed(const std::string& name) const {
  for (WorkerProcess* worker : LiveWorkers()) {
    if (worker->name() == name) return *worker;
  }
  throw Error(
      absl::StrCat("there is no worker \"", name, "\", only ", absl::StrJoin(WorkerNames(), ", ")));
}

ContainerKey LockstepCluster::ContainerNamed(const std::string& id) {
  if (const std::optional<ContainerKey> container = core().geometry().Find(id)) return *container;
  throw Error(absl::StrCat("there is no container \"", id, "\"", DidYouMean(id, OpenContainers())));
}

}  // namespace tessera::sim
