#include "cli/leader_search.h"

#include <grpcpp/client_context.h>
#include <grpcpp/completion_queue.h>

#include <chrono>
#include <deque>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/rpc/channel.h"
#include "common/rpc/runtime.h"
#include "tessera/v1/admin.grpc.pb.h"

namespace tessera::cli {
namespace {

constexpr std::chrono::seconds kAnswerTimeout{2};

struct Inquiry {
  void Start(const std::string& token, grpc::CompletionQueue& queue) {
    rpc::Authorize(context, token);
    context.set_deadline(std::chrono::system_clock::now() + kAnswerTimeout);
    v1::GetStateRequest request;
    request.set_without_leases(true);
    call = v1::AdminService::Stub(rpc::Dial(address)).AsyncGetState(&context, request, &queue);
    call->Finish(&state, &status, this);
  }

  bool IsSureOfLead() const { return status.ok() && !state.in_doubt(); }

  std::string address;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientAsyncResponseReader<v1::GetStateResponse>> call;
  v1::GetStateResponse state;
  grpc::Status status;
};

// Until each has ended, which the rest are made to do once one has found a sure leader.
void Await(std::deque<Inquiry>& inquiries, grpc::CompletionQueue& queue) {
  queue.Shutdown();
  void* ended = nullptr;
  bool ok = false;
  while (queue.Next(&ended, &ok)) {
    if (!static_cast<const Inquiry*>(ended)->IsSureOfLead()) continue;
    for (Inquiry& inquiry : inquiries) inquiry.context.TryCancel();
  }
}

}  // namespace

absl::StatusOr<FoundLeader> SearchForLeader(const std::vector<std::string>& addresses,
                                            const std::string& token) {
  rpc::PrepareRuntime();
  grpc::CompletionQueue queue;
  std::deque<Inquiry> inquiries;
  for (const std::string& address : addresses) {
    inquiries.emplace_back().address = address;
    inquiries.back().Start(token, queue);
  }
  Await(inquiries, queue);

  const Inquiry* doubtful = nullptr;
  const Inquiry* locked = nullptr;
  std::vector<std::string> refusals;
  for (const Inquiry& inquiry : inquiries) {
    if (inquiry.IsSureOfLead()) return FoundLeader{inquiry.address};
    if (inquiry.status.ok()) doubtful = &inquiry;
    if (inquiry.status.error_code() == grpc::UNAUTHENTICATED) locked = &inquiry;
    refusals.push_back(DescribeRefusal(inquiry.address, inquiry.status.error_message()));
  }
  if (doubtful != nullptr) return FoundLeader{doubtful->address, /*in_doubt=*/true};
  if (locked != nullptr) return absl::UnauthenticatedError(locked->status.error_message());
  return absl::UnavailableError(absl::StrJoin(refusals, " or "));
}

std::string DescribeRefusal(const std::string& address, const std::string& message) {
  // gRPC has no code for this, only its wording.
  if (absl::StrContains(message, "http1.x server")) {
    return address + " (that is an HTTP address, and --orchestrator takes the gRPC one)";
  }
  return absl::StrCat(address, " (", message, ")");
}

}  // namespace tessera::cli
