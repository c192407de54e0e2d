#include "orchestrator/api/process.h"

#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/synchronization/notification.h"
#include "common/diagnostics/closing.h"
#include "common/log.h"
#include "common/process/mesh_file.h"
#include "common/process/signals.h"
#include "common/rpc/discovery.h"
#include "common/rpc/server.h"
#include "common/rpc/status.h"
#include "common/status.h"
#include "orchestrator/api/admin_grpc.h"
#include "orchestrator/api/admin_http.h"
#include "orchestrator/api/admin_methods.h"
#include "orchestrator/api/http_routes.h"
#include "orchestrator/api/page_routes.h"
#include "orchestrator/store/events/event_service.h"
#include "orchestrator/store/sql/open.h"
#include "orchestrator/store/sql/store_record.h"

namespace tessera::orchestrator {
namespace {

// The first reason to exit, from whichever thread has one.
class Ending {
 public:
  struct Reason {
    absl::Status status;
    bool world_stopped = false;
  };

  void Set(absl::Status status, bool world_stopped = false) {
    const std::lock_guard lock(mutex_);
    if (!reason_) reason_ = {std::move(status), world_stopped};
    set_.notify_all();
  }

  bool IsSet() {
    const std::lock_guard lock(mutex_);
    return reason_.has_value();
  }

  Reason Wait() {
    std::unique_lock lock(mutex_);
    set_.wait(lock, [this] { return reason_.has_value(); });
    return *reason_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable set_;
  std::optional<Reason> reason_;
};

class Process {
 public:
  Process(const ProcessOptions& options, const Geometry& geometry)
      : options_(options),
        geometry_(geometry),
        events_({.authorize = [this](const auto& context) { return AuthorizeConsumer(context); },
                 .open_reader = [this] { return store::OpenReader(options_.store_url); }}),
        leader_(options.core, geometry,
                {.on_event = [this] { events_.Notify(); },
                 .on_ended = [this](const absl::Status& why) { ending_.Set(why, why.ok()); }}),
        admin_(MakeAdmin(leader_, {.token = options.token,
                                   .store_url = options.store_url,
                                   .describe_process = [this] { return Describe(); }})),
        admin_service_(MakeAdminService(*admin_)) {}

  // Calls that wait for the core would otherwise keep the servers from ending.
  ~Process() { ending_.Set(absl::OkStatus()); }

  absl::Status Run() {
    const absl::Status listening = Listen();
    addresses_known_.Notify();
    TESSERA_RETURN_IF_ERROR(listening);
    log::Info("listening", {{"grpc", grpc_->address()}, {"http", http_->address()}});
    auto database = store::OpenWriter(
        options_.store_url,
        {.cancelled = [this] { return ending_.IsSet(); },
         .on_deposed = [this] { ending_.Set(absl::AbortedError("another took the lead")); }});
    if (ending_.IsSet()) return ending_.Wait().status;
    TESSERA_RETURN_IF_ERROR(database.status());
    TESSERA_RETURN_IF_ERROR(store::RecordStore(options_.data_folder, options_.store_url));
    TESSERA_RETURN_IF_ERROR(leader_.Lead(*std::move(database)));
    grpc_->SetServing(true);
    TESSERA_RETURN_IF_ERROR(Announce(/*stopped=*/false));
    log::Info("leading", {{"world", options_.core.config.world().name()}});

    const Ending::Reason reason = ending_.Wait();
    http_->BeginShutdown();
    grpc_->SetServing(false);
    events_.Close(reason.world_stopped);
    TESSERA_RETURN_IF_ERROR(leader_.WithCore([&](Core& core, Instant now) {
      diagnostics::ReportClosedWorld(core.diagnostics(), now, "orchestrator", options_.data_folder);
    }));
    if (!reason.world_stopped) return reason.status;
    log::Info("the world has stopped");
    return Announce(/*stopped=*/true);
  }

 private:
  absl::Status Listen() {
    http::ServerOptions site{
        .address = options_.http,
        .token = options_.token,
        .routes = HttpRoutes(leader_, geometry_, options_.core.config.world().name())};
    const auto is_closing = [this] { return ending_.IsSet(); };
    AddAdminRoutes(*admin_, is_closing, site.routes);
    AddPageRoutes(leader_, site.routes);
    TESSERA_ASSIGN_OR_RETURN(http_, http::Server::Start(std::move(site)));
    addresses_.set_http_address(http_->address());

    rpc::ServerOptions services{
        .address = options_.listen,
        .token = options_.token,
        .services = {admin_service_.get(), &events_},
        .streams = {leader_.ControlRoute(), leader_.SaveRoute(), leader_.GuideRoute()}};
    rpc::AddDiscovery(services);
    TESSERA_ASSIGN_OR_RETURN(grpc_, rpc::Server::Start(std::move(services)));
    addresses_.set_grpc_address(grpc_->address());
    return absl::OkStatus();
  }

  v1::LeaderState Describe() const {
    addresses_known_.WaitForNotification();
    v1::LeaderState process = addresses_;
    process.set_pid(getpid());
    process.set_store(store::IsPostgresUrl(options_.store_url) ? "postgresql" : "sqlite");
    process.set_version(options_.version);
    return process;
  }

  // Only the leader hears of new events, so a standby sends consumers on.
  grpc::Status AuthorizeConsumer(const grpc::ServerContextBase& context) {
    absl::Status status = rpc::CheckToken(context, options_.token);
    if (status.ok()) status = leader_.CheckLeading();
    return rpc::ToGrpc(status);
  }

  absl::Status Announce(bool stopped) const {
    return WriteMeshFile(options_.data_folder, {.grpc_address = grpc_->address(),
                                                .http_address = http_->address(),
                                                .pid = getpid(),
                                                .stopped = stopped});
  }

  const ProcessOptions& options_;
  const Geometry geometry_;
  Ending ending_;
  SignalWatcher signals_{[this](int) { ending_.Set(absl::OkStatus()); }};
  store::EventService events_;
  Leader leader_;
  // Written before that notification. The servers themselves end while calls may still run.
  v1::LeaderState addresses_;
  absl::Notification addresses_known_;
  std::unique_ptr<Admin> admin_;
  std::shared_ptr<grpc::Service> admin_service_;
  std::unique_ptr<http::Server> http_;
  std::unique_ptr<rpc::Server> grpc_;
};

}  // namespace

absl::Status RunOrchestrator(const ProcessOptions& options) {
  TESSERA_ASSIGN_OR_RETURN(const Geometry geometry,
                           Geometry::Create(options.core.config.world().geometry()));
  return Process(options, geometry).Run();
}

}  // namespace tessera::orchestrator
