#include "gateway/shell/process.h"

#include <unistd.h>

#include <boost/asio/steady_timer.hpp>
#include <future>
#include <optional>
#include <utility>

#include "absl/random/random.h"
#include "common/diagnostics/closing.h"
#include "common/http/operations.h"
#include "common/log.h"
#include "common/process/clock.h"
#include "common/process/exit_code.h"
#include "common/process/signals.h"
#include "common/status.h"
#include "gateway/sessions/core.h"
#include "gateway/shell/admission.h"
#include "gateway/shell/guide_stream.h"
#include "gateway/shell/listener.h"
#include "gateway/shell/metrics.h"
#include "gateway/shell/worker_streams.h"

namespace tessera::gateway {
namespace {

using namespace std::chrono_literals;

// A busy gateway gathers commands for this long, since each message to a worker costs far more
// than a command in it. An idle one sends a command at once.
constexpr Duration kGatheringTime = 2ms;
// For clients to take their close messages.
constexpr Duration kDrainTime = 2s;
constexpr Duration kDrainReviewPeriod = 10ms;

CoreOptions CoreOptionsOf(const ProcessOptions& options) {
  CoreOptions core{.max_clients = options.max_clients,
                   .clock = [] { return Now().time_since_epoch(); },
                   .began = Now()};
  core.identity.set_name(options.name);
  core.identity.set_incarnation(absl::Uniform<std::uint64_t>(absl::BitGen()) | 1);
  return core;
}

// All but Run is on the loop's thread.
class Process final : Port, ClientEvents {
 public:
  explicit Process(const ProcessOptions& options)
      : options_(options),
        core_options_(CoreOptionsOf(options)),
        admission_{.secret = options.ticket_secret, .allows_guests = options.allows_guests},
        workers_(loop_, options.mesh.token, WorkerHandlers()),
        core_(core_options_, *this) {}

  ~Process() override { loop_.Stop(); }

  absl::Status Run() {
    const SignalWatcher signals([this, asked = false](int) mutable {
      if (std::exchange(asked, true)) _exit(kExitFailed);
      loop_.Post([this] { End(absl::OkStatus()); });
    });
    TESSERA_RETURN_IF_ERROR(loop_.Call([this] { return Start(); }));
    return ended_.get_future().get();
  }

 private:
  absl::Status Start() {
    TESSERA_ASSIGN_OR_RETURN(listener_,
                             Listener::Start(loop_, options_.listen, options_.pages, *this));
    http::ServerOptions http{.address = options_.http, .token = options_.mesh.token};
    http::AddOperations(Operations(), http.routes);
    TESSERA_ASSIGN_OR_RETURN(http_, http::Server::Start(std::move(http)));
    guide_.emplace(loop_, options_.mesh, GuideHandlers());
    log::Info("listening", {{"url", ClientUrl()}, {"http", http_->address()}});
    return absl::OkStatus();
  }

  std::string ClientUrl() const {
    if (!options_.advertise.empty()) return options_.advertise;
    return "ws://" + listener_->address() + std::string(kWebSocketPath);
  }

  GuideStream::Handlers GuideHandlers() {
    const auto start_afresh = [this] {
      End(absl::AbortedError("the mesh now runs another world, or an earlier save of it"));
    };
    return {.heartbeat = [this] { return Heartbeat(); },
            .on_guide = [this](const v1::GuideResponse& guide) { OnGuide(guide); },
            .on_estranged = start_afresh,
            .on_lost = [this](const absl::Status& cause) { return OnGuideLost(cause); }};
  }

  v1::GuideRequest Heartbeat() const {
    v1::GuideRequest heartbeat;
    *heartbeat.mutable_gateway() = core_options_.identity;
    heartbeat.set_address(listener_->address());
    heartbeat.set_pid(getpid());
    heartbeat.set_clients(core_.Stats().clients);
    heartbeat.set_client_url(ClientUrl());
    heartbeat.set_http_address(http_->address());
    return heartbeat;
  }

  void OnGuide(const v1::GuideResponse& guide) {
    admission_.world = guide.world();
    is_world_stopping_ = guide.stopping();
    core_.OnGuide(guide, Stir());
    if (auto answer = core_.diagnostics().Obey(guide.diagnostics())) {
      v1::GuideRequest heartbeat = Heartbeat();
      *heartbeat.mutable_diagnostics() = *std::move(answer);
      guide_->Send(heartbeat);
    }
  }

  bool OnGuideLost(const absl::Status& cause) {
    if (is_world_stopping_) End(absl::OkStatus());
    if (absl::IsUnauthenticated(cause) && !TakesClients()) {
      End(absl::UnauthenticatedError("the orchestrator refused the token"));
    }
    return !is_ending_;
  }

  WorkerStreams::Handlers WorkerHandlers() {
    return {.on_opened = [this](WorkerId worker) { core_.OnWorkerOpened(worker, Stir()); },
            .on_message = [this](WorkerId worker,
                                 const auto& message) { core_.OnWorker(worker, message, Stir()); },
            .on_closed = [this](WorkerId worker) { core_.OnWorkerClosed(worker, Stir()); }};
  }

  // Its functions are called on the HTTP server's threads.
  http::Operations Operations() {
    const auto write_metrics = [this](MetricsSink& sink) {
      WriteMetrics(loop_.Call([this] { return Stats(); }), sink);
    };
    return {write_metrics, [this] { return loop_.Call([this] { return Readiness(); }); }};
  }

  GatewayStats Stats() const {
    return {core_.Stats(), listener_->Stats(), guide_ && guide_->is_attached()};
  }

  absl::Status Readiness() const {
    if (core_.is_ready()) return absl::OkStatus();
    if (is_ending_) return absl::UnavailableError("the gateway is shutting down");
    if (is_world_stopping_) return absl::UnavailableError("the world is stopping");
    return absl::UnavailableError(TakesClients() ? "the gateway has reached no worker"
                                                 : "the gateway has not joined a mesh yet");
  }

  // Has the core advanced soon, since it is about to be told something. Returns the time.
  Instant Stir() {
    AdvanceAt(advanced_at_ + kGatheringTime);
    return Now();
  }

  void AdvanceAt(Instant time) {
    if (time >= advance_at_) return;
    advance_at_ = time;
    alarm_.expires_at(time);
    alarm_.async_wait([this](const boost::system::error_code& error) {
      if (error) return;
      advanced_at_ = Now();
      advance_at_ = Instant::max();
      AdvanceAt(core_.Advance(advanced_at_));
    });
  }

  void End(const absl::Status& outcome) {
    if (std::exchange(is_ending_, true)) return;
    log::Info(is_world_stopping_ ? "ending with the world" : "draining",
              {{"clients", core_.Stats().clients}});
    listener_->StopAccepting();
    core_.Drain(Stir());
    loop_.Every(kDrainReviewPeriod,
                [this, outcome, deadline = Now() + kDrainTime, is_done = false]() mutable {
                  const bool is_drained = listener_->Stats().sockets == 0 && workers_.IsFlushed();
                  if ((is_drained || Now() > deadline) && !std::exchange(is_done, true)) {
                    Finish(outcome);
                  }
                });
  }

  void Finish(const absl::Status& outcome) {
    diagnostics::ReportClosedWorld(core_.diagnostics(), Now(), "gateway-" + options_.name,
                                   options_.mesh.data_folder);
    ended_.set_value(outcome);
  }

  // ClientEvents. Tickets cannot be checked until the world's name is known.
  bool TakesClients() const override { return !admission_.world.empty(); }
  void OnOpened(ClientId client) override { core_.OnClientOpened(client, Stir()); }
  void OnMessage(ClientId client, std::string_view message, bool is_local) override {
    is_sender_local_ = is_local;
    core_.OnClient(client, message, Stir());
  }
  void OnBreach(ClientId client, CloseReason reason) override {
    core_.Close(client, reason, Stir());
  }
  void OnClosed(ClientId client) override { core_.OnClientClosed(client, Stir()); }

  // Port.
  absl::StatusOr<Ticket> CheckTicket(std::string_view ticket, std::string& replacement) override {
    return admission_.Check(ticket, is_sender_local_, WallNow(), replacement);
  }
  bool IsClear(ClientId client) override { return listener_->IsClear(client); }
  void Send(ClientId client, std::string_view message) override {
    listener_->Send(client, message);
  }
  void Close(ClientId client, std::uint16_t code, std::string_view text) override {
    listener_->Close(client, code, text);
  }
  void Dial(WorkerId worker, const std::string& address) override {
    workers_.Dial(worker, address);
  }
  void HangUp(WorkerId worker) override { workers_.HangUp(worker); }
  void Send(WorkerId worker, const v1::ServeRequest& message) override {
    workers_.Send(worker, message);
  }

  const ProcessOptions& options_;
  const CoreOptions core_options_;
  EventLoop loop_;
  Admission admission_;
  // Of the message that the core is reading.
  bool is_sender_local_ = false;
  bool is_world_stopping_ = false;
  bool is_ending_ = false;
  std::promise<absl::Status> ended_;

  boost::asio::steady_timer alarm_{loop_.io()};
  Instant advanced_at_{};
  Instant advance_at_ = Instant::max();

  WorkerStreams workers_;
  std::unique_ptr<Listener> listener_;
  Core core_;
  std::optional<GuideStream> guide_;
  std::unique_ptr<http::Server> http_;
};

}  // namespace

absl::Status RunGateway(const ProcessOptions& options) { return Process(options).Run(); }

}  // namespace tessera::gateway
