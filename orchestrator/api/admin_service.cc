#include "orchestrator/api/admin_service.h"

#include <future>
#include <semaphore>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/rpc/server.h"
#include "common/rpc/status.h"
#include "common/status.h"
#include "orchestrator/leases/operator_checks.h"
#include "orchestrator/leases/state.h"
#include "orchestrator/store/export.h"
#include "orchestrator/store/sql/open.h"
#include "tessera/v1/admin.grpc.pb.h"

namespace tessera::orchestrator {
namespace {

using grpc::ServerContext;
using TraceWriter = grpc::ServerWriter<v1::RecordTraceResponse>;

constexpr int kMaxExports = 4;
constexpr auto kCancellationCheck = std::chrono::milliseconds(50);

absl::Status WriteLine(std::string line, TraceWriter& writer) {
  v1::RecordTraceResponse response;
  response.set_line(std::move(line));
  return writer.Write(response) ? absl::OkStatus() : absl::CancelledError();
}

absl::StatusOr<std::shared_ptr<Recording>> StartRecording(Core& core) {
  TESSERA_RETURN_IF_ERROR(CheckRunning(core));
  return core.scheduler().StartRecording();
}

class AdminService final : public v1::AdminService::Service {
 public:
  AdminService(Leader& leader, std::string token, std::string store_url)
      : leader_(leader), token_(std::move(token)), store_url_(std::move(store_url)) {}

  grpc::Status GetState(ServerContext* context, const v1::GetStateRequest* request,
                        v1::GetStateResponse* response) override {
    return rpc::ToGrpc(WithCore(*context, [&](const Core& core, Instant now) {
      *response = request->without_leases() ? SummariseState(core, now) : DescribeState(core, now);
      response->set_in_doubt(core.store().InDoubt(now));
    }));
  }

  grpc::Status Hold(ServerContext* context, const v1::HoldRequest* request,
                    v1::HoldResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Release(ServerContext* context, const v1::ReleaseRequest* request,
                       v1::ReleaseResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Move(ServerContext* context, const v1::MoveRequest* request,
                    v1::MoveResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Drain(ServerContext* context, const v1::DrainRequest* request,
                     v1::DrainResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Rebalance(ServerContext* context, const v1::RebalanceRequest* request,
                         v1::RebalanceResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status SetPolicy(ServerContext* context, const v1::SetPolicyRequest* request,
                         v1::SetPolicyResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Pin(ServerContext* context, const v1::PinRequest* request,
                   v1::PinResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Unpin(ServerContext* context, const v1::UnpinRequest* request,
                     v1::UnpinResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Scale(ServerContext* context, const v1::ScaleRequest* request,
                     v1::ScaleResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Explain(ServerContext* context, const v1::ExplainRequest* request,
                       v1::ExplainResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status RecordTrace(ServerContext* context, const v1::RecordTraceRequest* /*request*/,
                           TraceWriter* writer) override {
    return rpc::ToGrpc(Record(*context, *writer));
  }

  grpc::Status AddContainer(ServerContext* context, const v1::AddContainerRequest* request,
                            v1::AddContainerResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status RemoveContainer(ServerContext* context, const v1::RemoveContainerRequest* request,
                               v1::RemoveContainerResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status ListContainers(ServerContext* context, const v1::ListContainersRequest* request,
                              v1::ListContainersResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status Stop(ServerContext* context, const v1::StopRequest* request,
                    v1::StopResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status TakeCensus(ServerContext* context, const v1::TakeCensusRequest* request,
                          v1::TakeCensusResponse* response) override {
    return rpc::ToGrpc(Perform(*context, *request, *response));
  }

  grpc::Status ExportSave(ServerContext* context, const v1::ExportSaveRequest* /*request*/,
                          grpc::ServerWriter<v1::ExportSaveResponse>* writer) override {
    return rpc::ToGrpc(Export(*context, *writer));
  }

 private:
  absl::Status WithCore(const ServerContext& context, absl::FunctionRef<void(Core&, Instant)> use) {
    TESSERA_RETURN_IF_ERROR(rpc::CheckToken(context, token_));
    return leader_.WithCore(use);
  }

  template <typename Request, typename Response>
  absl::Status Perform(const ServerContext& context, const Request& request, Response& response) {
    // The core may reply after the caller has gone.
    const auto promise = std::make_shared<std::promise<absl::StatusOr<Response>>>();
    std::future<absl::StatusOr<Response>> outcome = promise->get_future();
    TESSERA_RETURN_IF_ERROR(WithCore(context, [&](Core& core, Instant now) {
      Act(core, request, now,
          [promise](absl::StatusOr<Response> result) { promise->set_value(std::move(result)); });
    }));
    while (outcome.wait_for(kCancellationCheck) != std::future_status::ready) {
      if (context.IsCancelled()) return absl::CancelledError();
    }
    TESSERA_ASSIGN_OR_RETURN(response, outcome.get());
    return absl::OkStatus();
  }

  absl::Status Export(const ServerContext& context,
                      grpc::ServerWriter<v1::ExportSaveResponse>& writer) {
    TESSERA_RETURN_IF_ERROR(rpc::CheckToken(context, token_));
    if (!exports_.try_acquire()) return absl::ResourceExhaustedError("too many exports at once");
    const absl::Cleanup release = [this] { exports_.release(); };
    TESSERA_ASSIGN_OR_RETURN(const auto database, store::OpenReader(store_url_));
    return store::ExportSave(*database, [&](std::string lines) {
      v1::ExportSaveResponse response;
      response.set_lines(std::move(lines));
      return writer.Write(response) ? absl::OkStatus() : absl::CancelledError();
    });
  }

  // Steps become text here, off the core's thread.
  absl::Status Record(const ServerContext& context, TraceWriter& writer) {
    absl::StatusOr<std::shared_ptr<Recording>> started;
    TESSERA_RETURN_IF_ERROR(
        WithCore(context, [&](Core& core, Instant) { started = StartRecording(core); }));
    TESSERA_ASSIGN_OR_RETURN(const std::shared_ptr<Recording> recording, started);
    TESSERA_RETURN_IF_ERROR(WriteLine(planner::ToLine(recording->header()), writer));
    bool running = true;
    bool overflowed = false;
    while (running && !overflowed && !context.IsCancelled()) {
      std::this_thread::sleep_for(kCancellationCheck);
      std::vector<planner::TraceStep> steps;
      TESSERA_RETURN_IF_ERROR(leader_.WithCore([&](const Core& core, Instant) {
        steps = recording->TakeSteps();
        overflowed = recording->overflowed();
        running = CheckRunning(core).ok();
      }));
      for (const planner::TraceStep& step : steps) {
        TESSERA_RETURN_IF_ERROR(WriteLine(planner::ToLine(step), writer));
      }
    }
    if (overflowed) return absl::AbortedError("the trace was not read as fast as it was recorded");
    return running ? absl::CancelledError() : absl::OkStatus();
  }

  Leader& leader_;
  const std::string token_;
  const std::string store_url_;
  std::counting_semaphore<kMaxExports> exports_{kMaxExports};
};

}  // namespace

std::shared_ptr<grpc::Service> MakeAdminService(Leader& leader, std::string token,
                                                std::string store_url) {
  return std::make_shared<AdminService>(leader, std::move(token), std::move(store_url));
}

}  // namespace tessera::orchestrator
