// The worker process: the core, stepped by the game's thread, and all that surrounds it.
#include "tessera/worker.h"

#include <unistd.h>

#include <ctime>
#include <optional>

#include "absl/random/random.h"
#include "common/diagnostics/closing.h"
#include "common/http/operations.h"
#include "common/log.h"
#include "common/process/clock.h"
#include "common/process/exit_code.h"
#include "common/process/signals.h"
#include "common/status.h"
#include "worker/shell/crash_reporter.h"
#include "worker/shell/metrics.h"
#include "worker/shell/network.h"

namespace tessera {
namespace {

using namespace std::chrono_literals;
using worker::Exit;

Duration ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

}  // namespace

class Worker::Process {
 public:
  Process(const Game& game, int argc, const char* const* argv) : game_(game) {
    auto parsed = worker::ParseArguments(argc, argv);
    const auto* arguments = std::get_if<worker::Arguments>(&parsed);
    log::Start(arguments != nullptr ? arguments->name : "worker");
    if (arguments == nullptr) {
      End(std::get<Exit>(parsed));
    } else if (const absl::Status status = Start(*arguments); !status.ok()) {
      End({kExitFailed, MessageOf(status)});
    }
  }

  bool Step() {
    const Instant began = Now();
    for (worker::Letter& letter : mailbox_.Take()) {
      if (exit_status_) break;
      std::visit([&](auto& input) { Take(std::move(input), letter.received); }, letter.input);
      if (core_ != nullptr && core_->exit()) End(*core_->exit());
    }
    if (exit_status_) return false;
    next_step_ = core_ != nullptr ? core_->Advance(Now()) : began + 100ms;
    if (core_ == nullptr) return true;
    metrics_.Record(core_->Stats(), Now() - began);
    if (core_->exit()) End(*core_->exit());
    return !exit_status_;
  }

  Instant next_step() const { return next_step_; }
  void Wait() { mailbox_.WaitUntil(next_step_); }
  int exit_status() const { return exit_status_.value_or(kExitDone); }

 private:
  absl::Status Start(const worker::Arguments& arguments) {
    options_ = {.name = arguments.name,
                .nonce = absl::Uniform<std::uint64_t>(absl::BitGen()),
                .clock = [] { return Now().time_since_epoch(); },
                .cpu_clock = ThreadCpuTime};
    data_folder_ = arguments.mesh.data_folder;
    crash_reporter_.emplace(vitals_);
    signals_.emplace([this, asked = false](int) mutable {
      if (std::exchange(asked, true)) {
        log::Error("ending at once: changes since the last save are lost");
        _exit(kExitFailed);
      }
      stopping_ = true;
      mailbox_.Post(worker::DrainAsked());
    });
    network_ = std::make_unique<worker::Network>(arguments, mailbox_, vitals_);

    http::ServerOptions http{.address = arguments.http, .token = arguments.mesh.token};
    http::AddOperations({.write_metrics = [this](MetricsSink& sink) { metrics_.Write(sink); },
                         .readiness = [this] { return Readiness(); }},
                        http.routes);
    TESSERA_ASSIGN_OR_RETURN(http_, http::Server::Start(std::move(http)));

    v1::Hello hello;
    hello.set_name(options_.name);
    hello.set_nonce(options_.nonce);
    hello.set_http_address(http_->address());
    hello.set_pid(getpid());
    return network_->Start(std::move(hello));
  }

  absl::Status Readiness() const {
    const worker::CoreStats stats = metrics_.Latest();
    if (stopping_ || stats.leaving) return absl::UnavailableError("the worker is shutting down");
    if (stats.ticks == 0) return absl::UnavailableError("the worker has not joined a mesh yet");
    if (stats.saves_failing) return absl::UnavailableError("the store is refusing its saves");
    return absl::OkStatus();
  }

  void Take(const v1::AttendResponse& message, Instant received) {
    if (core_ != nullptr) {
      core_->OnControl(message, received);
    } else if (message.has_goodbye()) {
      End(worker::ExitFor(message.goodbye()));
    } else if (message.has_welcome()) {
      auto core =
          worker::Core::Create(game_, message.welcome(), options_, *network_, vitals_, received);
      if (!core.ok()) return End({kExitBadUsage, MessageOf(core.status())});
      core_ = *std::move(core);
    }
  }

  void Take(v1::CrossRequest message, Instant received) {
    if (core_ != nullptr) core_->OnSeam(std::move(message), received);
  }

  void Take(v1::PersistResponse response, Instant received) {
    if (core_ != nullptr) core_->OnPersisted(std::move(response), received);
  }

  void Take(worker::GatewayMessage message, Instant /*received*/) {
    if (core_ == nullptr) return network_->CloseGateway(message.stream);
    core_->OnGateway(message.stream, std::move(message.request));
  }

  void Take(worker::GatewayLeft left, Instant /*received*/) {
    if (core_ != nullptr) core_->OnGatewayClosed(left.stream);
  }

  void Take(worker::SaveStreamOpened /*opened*/, Instant /*received*/) {
    if (core_ != nullptr) core_->OnSaveStreamOpened();
  }

  void Take(worker::DrainAsked /*asked*/, Instant received) {
    if (core_ == nullptr) return End({kExitDone, "it had not joined a mesh"});
    log::Info("draining");
    core_->Drain(received);
  }

  void Take(const Exit& exit, Instant /*received*/) { End(exit); }

  void End(const Exit& exit) {
    exit_status_ = exit.code;
    mailbox_.Close();
    if (core_ != nullptr) {
      diagnostics::ReportClosedWorld(core_->diagnostics(), Now(), "worker-" + options_.name,
                                     data_folder_);
    }
    if (exit.reason.empty()) return;
    const bool planned = exit.code == kExitDone || exit.code == kExitRestart;
    (planned ? log::Info : log::Error)("the worker is ending", {{"reason", exit.reason}});
  }

  const Game& game_;
  worker::CoreOptions options_;
  std::string data_folder_;
  worker::Vitals vitals_;
  worker::Mailbox mailbox_;
  worker::Metrics metrics_;
  std::atomic<bool> stopping_ = false;
  std::optional<worker::CrashReporter> crash_reporter_;
  std::optional<SignalWatcher> signals_;
  std::unique_ptr<worker::Network> network_;
  std::unique_ptr<http::Server> http_;
  std::unique_ptr<worker::Core> core_;
  Instant next_step_ = Now();
  std::optional<int> exit_status_;
};

Worker::Worker(const Game& game, int argc, const char* const* argv)
    : process_(std::make_unique<Process>(game, argc, argv)) {}

Worker::~Worker() = default;

bool Worker::Step() { return process_->Step(); }
std::chrono::steady_clock::time_point Worker::next_step() const { return process_->next_step(); }
void Worker::WaitForNextStep() { process_->Wait(); }
int Worker::exit_status() const { return process_->exit_status(); }

int Run(const Game& game, int argc, const char* const* argv) {
  Worker worker(game, argc, argv);
  while (worker.Step()) worker.WaitForNextStep();
  return worker.exit_status();
}

}  // namespace tessera
