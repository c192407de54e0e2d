#include "cli/mesh_client.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <functional>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/synchronization/notification.h"
#include "cli/leader_search.h"
#include "common/process/address.h"
#include "common/process/clock.h"
#include "common/process/shell_word.h"
#include "common/process/token.h"
#include "common/rpc/channel.h"
#include "common/rpc/status.h"
#include "common/status.h"
#include "tessera/v1/admin.grpc.pb.h"
#include "tessera/v1/events.grpc.pb.h"

namespace tessera::cli {
namespace {

using Admin = v1::AdminService::Stub;

constexpr Duration kCallTimeout = std::chrono::seconds(30);
constexpr Duration kRetryPause = std::chrono::milliseconds(100);
constexpr absl::Duration kLookoutPeriod = absl::Milliseconds(500);

// gRPC has no stream to finish until it has been read to its end or cancelled.
template <typename Response, typename Sink>
absl::Status ReadAll(grpc::ClientContext& context, grpc::ClientReader<Response>& reader,
                     Sink sink) {
  absl::Status taken;
  Response response;
  while (taken.ok() && reader.Read(&response)) taken = sink(response);
  if (!taken.ok()) context.TryCancel();
  taken.Update(rpc::FromGrpc(reader.Finish()));
  return taken;
}

// While it lives, cancels a call as soon as it finds that `should_cancel`.
class Lookout {
 public:
  Lookout(grpc::ClientContext& context, std::function<bool()> should_cancel)
      : thread_([this, &context, should_cancel = std::move(should_cancel)] {
          while (!ended_.WaitForNotificationWithTimeout(kLookoutPeriod)) {
            if (should_cancel()) return context.TryCancel();
          }
        }) {}
  ~Lookout() { ended_.Notify(); }

 private:
  absl::Notification ended_;
  std::jthread thread_;
};

absl::Status NobodyServes(const std::string& where) {
  return absl::UnavailableError(
      absl::StrCat("no orchestrator is serving at ", where,
                   "; check the address, or start the mesh with `tessera up`"));
}

// A server that is going down cancels the calls that it still has.
bool LeaderIsAway(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status);
}

absl::Status WithAdvice(const absl::Status& status, const std::string& address) {
  if (absl::IsUnauthenticated(status)) {
    return absl::UnauthenticatedError(
        absl::StrCat("the orchestrator at ", address, " refused the token; set ", kTokenVariable,
                     " to the mesh's token, or unset it to use the one in the data folder"));
  }
  if (absl::IsDeadlineExceeded(status)) {
    return absl::DeadlineExceededError(absl::StrCat(
        "the orchestrator at ", address, " did not finish in time; see its log, and try again"));
  }
  return status;
}

}  // namespace

MeshClient::MeshClient(MeshLocation location, Duration patience)
    : location_(std::move(location)), patience_(patience) {}

absl::StatusOr<std::vector<std::string>> MeshClient::Addresses() const {
  if (!location_.local()) {
    for (const std::string& address : location_.orchestrators) {
      TESSERA_RETURN_IF_ERROR(ParseAddress(address).status());
    }
    return location_.orchestrators;
  }
  const std::string folder = location_.data_folder.string();
  const absl::StatusOr<MeshFile> mesh = ReadMeshFile(location_.data_folder);
  if (absl::IsNotFound(mesh.status())) {
    return absl::UnavailableError(
        absl::StrCat("no mesh has run in ", folder,
                     "; start one with `tessera up`, or name yours with --data or --orchestrator"));
  }
  if (!mesh.ok()) return mesh.status();
  if (mesh->stopped) {
    return absl::UnavailableError(absl::StrCat("the world in ", folder,
                                               " is stopped; start it with `tessera up --data ",
                                               ShellWord(folder), "`"));
  }
  return std::vector{mesh->grpc_address};
}

bool MeshClient::WorldStopped() const {
  if (!location_.local()) return false;
  const absl::StatusOr<MeshFile> mesh = ReadMeshFile(location_.data_folder);
  return mesh.ok() && mesh->stopped;
}

absl::Status MeshClient::CallLeader(std::optional<Duration> timeout, Attempt attempt) {
  const Instant give_up = Now() + patience_;
  while (true) {
    // Looked up each time: a local mesh that was started again has another port.
    TESSERA_ASSIGN_OR_RETURN(const std::vector<std::string> addresses, Addresses());
    if (token_.empty()) {
      TESSERA_ASSIGN_OR_RETURN(token_, FindToken(location_.data_folder));
    }
    absl::Status status = CallOnce(addresses, timeout, attempt);
    if (!absl::IsUnavailable(status) || Now() >= give_up) return status;
    std::this_thread::sleep_for(kRetryPause);
  }
}

absl::Status MeshClient::CallOnce(const std::vector<std::string>& addresses,
                                  std::optional<Duration> timeout, Attempt attempt) {
  const absl::StatusOr<FoundLeader> leader =
      addresses.size() == 1 ? FoundLeader{addresses.front()} : SearchForLeader(addresses, token_);
  if (absl::IsUnavailable(leader.status())) return NobodyServes(MessageOf(leader.status()));
  if (!leader.ok()) return WithAdvice(leader.status(), absl::StrJoin(addresses, " or "));
  if (channel_ == nullptr || leader->address != address_) channel_ = rpc::Dial(leader->address);
  address_ = leader->address;

  grpc::ClientContext context;
  rpc::Authorize(context, token_);
  if (timeout) context.set_deadline(std::chrono::system_clock::now() + *timeout);
  const absl::Status status = attempt(context);
  if (!LeaderIsAway(status)) return WithAdvice(status, address_);
  channel_.reset();
  return NobodyServes(DescribeRefusal(address_, MessageOf(status)));
}

bool MeshClient::AnotherLeads() const {
  std::vector<std::string> others = Addresses().value_or(std::vector<std::string>());
  std::erase(others, address_);
  const absl::StatusOr<FoundLeader> leader = SearchForLeader(others, token_);
  return leader.ok() && !leader->in_doubt;
}

template <typename Response, typename Method, typename Request>
absl::StatusOr<Response> MeshClient::CallAdmin(Method method, const Request& request,
                                               Duration timeout) {
  Response response;
  TESSERA_RETURN_IF_ERROR(CallLeader(timeout, [&](grpc::ClientContext& context) {
    return rpc::FromGrpc((Admin(channel_).*method)(&context, request, &response));
  }));
  return response;
}

absl::StatusOr<v1::GetStateResponse> MeshClient::GetState() {
  return CallAdmin<v1::GetStateResponse>(&Admin::GetState, v1::GetStateRequest(), kCallTimeout);
}

absl::StatusOr<v1::GetStateResponse> MeshClient::GetSummary() {
  v1::GetStateRequest request;
  request.set_without_leases(true);
  return CallAdmin<v1::GetStateResponse>(&Admin::GetState, request, kCallTimeout);
}

absl::StatusOr<v1::HoldResponse> MeshClient::Hold(const std::string& container, double seconds) {
  v1::HoldRequest request;
  request.set_container(container);
  request.set_seconds(seconds);
  return CallAdmin<v1::HoldResponse>(&Admin::Hold, request, kCallTimeout);
}

absl::StatusOr<v1::ReleaseResponse> MeshClient::Release(const std::string& container) {
  v1::ReleaseRequest request;
  request.set_container(container);
  return CallAdmin<v1::ReleaseResponse>(&Admin::Release, request, kCallTimeout);
}

absl::StatusOr<v1::MoveResponse> MeshClient::Move(const std::string& container,
                                                  const std::string& worker) {
  v1::MoveRequest request;
  request.set_container(container);
  request.set_worker(worker);
  return CallAdmin<v1::MoveResponse>(&Admin::Move, request, kCallTimeout);
}

absl::StatusOr<v1::DrainResponse> MeshClient::Drain(const std::string& worker) {
  v1::DrainRequest request;
  request.set_worker(worker);
  return CallAdmin<v1::DrainResponse>(&Admin::Drain, request, kCallTimeout);
}

absl::StatusOr<v1::RebalanceResponse> MeshClient::Rebalance(bool dry_run) {
  v1::RebalanceRequest request;
  request.set_dry_run(dry_run);
  return CallAdmin<v1::RebalanceResponse>(&Admin::Rebalance, request, kCallTimeout);
}

absl::StatusOr<v1::SetPolicyResponse> MeshClient::SetPolicy(const std::string& policy) {
  v1::SetPolicyRequest request;
  request.set_policy(policy);
  return CallAdmin<v1::SetPolicyResponse>(&Admin::SetPolicy, request, kCallTimeout);
}

absl::StatusOr<v1::PinResponse> MeshClient::Pin(const std::string& container,
                                                const std::string& worker) {
  v1::PinRequest request;
  request.set_container(container);
  request.set_worker(worker);
  return CallAdmin<v1::PinResponse>(&Admin::Pin, request, kCallTimeout);
}

absl::StatusOr<v1::UnpinResponse> MeshClient::Unpin(const std::string& container) {
  v1::UnpinRequest request;
  request.set_container(container);
  return CallAdmin<v1::UnpinResponse>(&Admin::Unpin, request, kCallTimeout);
}

absl::StatusOr<v1::ScaleResponse> MeshClient::Scale(std::uint32_t workers) {
  v1::ScaleRequest request;
  request.set_workers(workers);
  return CallAdmin<v1::ScaleResponse>(&Admin::Scale, request, kCallTimeout);
}

absl::StatusOr<v1::ExplainResponse> MeshClient::Explain(const std::string& container) {
  v1::ExplainRequest request;
  request.set_container(container);
  return CallAdmin<v1::ExplainResponse>(&Admin::Explain, request, kCallTimeout);
}

absl::StatusOr<v1::AddContainerResponse> MeshClient::AddContainer(const v1::BoxSpec& box) {
  v1::AddContainerRequest request;
  *request.mutable_box() = box;
  return CallAdmin<v1::AddContainerResponse>(&Admin::AddContainer, request, kCallTimeout);
}

absl::StatusOr<v1::RemoveContainerResponse> MeshClient::RemoveContainer(
    const std::string& container) {
  v1::RemoveContainerRequest request;
  request.set_container(container);
  return CallAdmin<v1::RemoveContainerResponse>(&Admin::RemoveContainer, request, kCallTimeout);
}

absl::StatusOr<v1::ListContainersResponse> MeshClient::ListContainers() {
  return CallAdmin<v1::ListContainersResponse>(&Admin::ListContainers, v1::ListContainersRequest(),
                                               kCallTimeout);
}

absl::StatusOr<v1::TakeCensusResponse> MeshClient::TakeCensus() {
  return CallAdmin<v1::TakeCensusResponse>(&Admin::TakeCensus, v1::TakeCensusRequest(),
                                           kCallTimeout);
}

absl::Status MeshClient::Stop(Duration timeout) {
  const auto stopped = CallAdmin<v1::StopResponse>(&Admin::Stop, v1::StopRequest(), timeout);
  // An idle connection would keep the orchestrator from exiting for a second.
  channel_.reset();
  return stopped.status();
}

absl::Status MeshClient::ExportSave(LinesSink sink) {
  return CallLeader(std::nullopt, [&](grpc::ClientContext& context) {
    bool begun = false;
    Admin admin(channel_);
    absl::Status status = ReadAll(context, *admin.ExportSave(&context, {}), [&](const auto& part) {
      begun = true;
      return sink(part.lines());
    });
    if (!begun || !LeaderIsAway(status)) return status;
    return absl::AbortedError("the orchestrator went away, so the export is incomplete; repeat it");
  });
}

absl::Status MeshClient::RecordTrace(LinesSink sink, absl::FunctionRef<bool()> is_enough) {
  return CallLeader(std::nullopt, [&](grpc::ClientContext& context) {
    const Lookout lookout(context, [&] { return is_enough() || AnotherLeads(); });
    bool begun = false;
    const auto take = [&](const v1::RecordTraceResponse& response) {
      begun = true;
      TESSERA_RETURN_IF_ERROR(sink(response.line()));
      return is_enough() ? absl::CancelledError() : absl::OkStatus();
    };
    Admin admin(channel_);
    absl::Status status = ReadAll(context, *admin.RecordTrace(&context, {}), take);
    if (!LeaderIsAway(status)) return status;
    if (is_enough() || (begun && WorldStopped())) return absl::OkStatus();
    return begun ? absl::AbortedError("the orchestrator went away, so the trace ends early")
                 : status;
  });
}

absl::Status MeshClient::ReadEvents(std::optional<std::uint64_t>& after, bool follow,
                                    EventSink sink) {
  return CallLeader(std::nullopt, [&](grpc::ClientContext& context) {
    v1::ReadEventsRequest request;
    if (after) request.set_after(*after);
    request.set_follow(follow);
    // A leader that is frozen or cut off leaves the stream open and silent.
    const Lookout lookout(context, [this] { return AnotherLeads(); });
    v1::EventService::Stub events(channel_);
    return ReadAll(context, *events.ReadEvents(&context, request), [&](const auto& event) {
      after = event.cursor();
      return sink(event);
    });
  });
}

}  // namespace tessera::cli
