#include "cli/mesh_client.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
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
#include "common/rpc/untyped_streams.h"

namespace tessera::cli {
namespace {

constexpr std::size_t kLongestOperatorName = 64;
constexpr Duration kRetryPause = std::chrono::milliseconds(100);
constexpr absl::Duration kLookoutPeriod = absl::Milliseconds(500);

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

std::string FindOperatorName() {
  std::string name(absl::NullSafeStringView(std::getenv("TESSERA_OPERATOR")));
  if (name.empty()) {
    const passwd* user = getpwuid(getuid());
    name = user != nullptr ? user->pw_name : absl::StrCat("uid ", getuid());
  }
  // gRPC refuses any other byte in a header, and the whole call if its headers are long.
  name.resize(std::min(name.size(), kLongestOperatorName));
  std::ranges::replace_if(name, std::not_fn(absl::ascii_isprint), '?');
  return name;
}

// For the orchestrator's log of actions.
const std::string& OperatorName() {
  static const std::string name = FindOperatorName();
  return name;
}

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
  if (absl::IsUnimplemented(status)) {
    return absl::UnimplementedError(
        absl::StrCat("the server at ", address,
                     " does not know this call; check that it is an orchestrator, "
                     "and no older than this `tessera`"));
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
  context.AddMetadata("tessera-operator", OperatorName());
  if (timeout) context.set_deadline(std::chrono::system_clock::now() + *timeout);
  const absl::Status status = attempt(context);
  if (!LeaderIsAway(status)) return WithAdvice(status, address_);
  // It has answered, so asking again helps only if another has taken the lead.
  if (absl::StartsWith(status.message(), "the store failed") && !AnotherLeads()) {
    return absl::FailedPreconditionError(
        absl::StrCat(status.message(),
                     "; mend the store, and try again once `tessera status` shows no failure"));
  }
  channel_.reset();
  return NobodyServes(DescribeRefusal(address_, MessageOf(status)));
}

bool MeshClient::AnotherLeads() const {
  std::vector<std::string> others = Addresses().value_or(std::vector<std::string>());
  std::erase(others, address_);
  const absl::StatusOr<FoundLeader> leader = SearchForLeader(others, token_);
  return leader.ok() && !leader->in_doubt;
}

absl::Status MeshClient::Exchange(grpc::ClientContext& context, const Message& request,
                                  Message& response, OnResponse on_response) {
  grpc::CompletionQueue queue;
  // One operation is under way at a time, so its tag says nothing.
  void* tag = &queue;
  const auto succeeded = [&] {
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  const auto call = grpc::TemplatedGenericStub<Message, Message>(channel_).PrepareCall(
      &context, rpc::MethodTaking(request), &queue);
  call->StartCall(tag);
  succeeded();
  call->WriteLast(request, {}, tag);
  succeeded();

  absl::Status taken;
  while (taken.ok()) {
    call->Read(&response, tag);
    if (!succeeded()) break;
    taken = on_response();
  }
  // gRPC has no call to finish until it has been read to its end or cancelled.
  if (!taken.ok()) context.TryCancel();
  grpc::Status status;
  call->Finish(&status, tag);
  succeeded();
  taken.Update(rpc::FromGrpc(status));
  return taken;
}

absl::Status MeshClient::CallInto(const Message& request, Message& response, Duration timeout) {
  return CallLeader(timeout, [&](grpc::ClientContext& context) {
    return Exchange(context, request, response, absl::OkStatus);
  });
}

absl::Status MeshClient::StreamInto(const Message& request, Message& response,
                                    OnResponse on_response) {
  return CallLeader(std::nullopt, [&](grpc::ClientContext& context) {
    bool begun = false;
    absl::Status status = Exchange(context, request, response, [&] {
      begun = true;
      return on_response();
    });
    if (!begun || !LeaderIsAway(status)) return status;
    return absl::AbortedError("the orchestrator went away, so the output is incomplete; try again");
  });
}

absl::StatusOr<v1::GetStateResponse> MeshClient::GetState() {
  return Call<v1::GetStateResponse>(v1::GetStateRequest());
}

absl::StatusOr<v1::GetStateResponse> MeshClient::GetSummary() {
  v1::GetStateRequest request;
  request.set_without_leases(true);
  return Call<v1::GetStateResponse>(request);
}

absl::StatusOr<v1::HoldResponse> MeshClient::Hold(const std::string& container, double seconds) {
  v1::HoldRequest request;
  request.set_container(container);
  request.set_seconds(seconds);
  return Call<v1::HoldResponse>(request);
}

absl::StatusOr<v1::ReleaseResponse> MeshClient::Release(const std::string& container) {
  v1::ReleaseRequest request;
  request.set_container(container);
  return Call<v1::ReleaseResponse>(request);
}

absl::StatusOr<v1::DrainResponse> MeshClient::Drain(const std::string& worker) {
  v1::DrainRequest request;
  request.set_worker(worker);
  return Call<v1::DrainResponse>(request);
}

absl::Status MeshClient::Stop(Duration timeout) {
  const auto stopped = Call<v1::StopResponse>(v1::StopRequest(), timeout);
  // An idle connection would keep the orchestrator from exiting for a second.
  channel_.reset();
  return stopped.status();
}

absl::Status MeshClient::ExportSave(LinesSink sink) {
  return Stream<v1::ExportSaveResponse>(
      v1::ExportSaveRequest(),
      [&](const v1::ExportSaveResponse& part) { return sink(part.lines()); });
}

absl::Status MeshClient::RecordTrace(LinesSink sink, absl::FunctionRef<bool()> is_enough) {
  return CallLeader(std::nullopt, [&](grpc::ClientContext& context) {
    const Lookout lookout(context, [&] { return is_enough() || AnotherLeads(); });
    bool begun = false;
    v1::RecordTraceResponse response;
    const auto take = [&] {
      begun = true;
      TESSERA_RETURN_IF_ERROR(sink(response.line()));
      return is_enough() ? absl::CancelledError() : absl::OkStatus();
    };
    absl::Status status = Exchange(context, v1::RecordTraceRequest(), response, take);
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
    v1::ReadEventsResponse event;
    return Exchange(context, request, event, [&] {
      after = event.cursor();
      return sink(event);
    });
  });
}

}  // namespace tessera::cli
