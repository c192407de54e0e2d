#include "orchestrator/api/admin.h"

#include <google/protobuf/util/json_util.h>

#include <memory>

#include "common/process/clock.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::orchestrator {
namespace {

absl::Status Authorize(const Caller& caller, Purpose purpose) {
  if (purpose == Purpose::kSignIn) return absl::OkStatus();
  if (caller.credential == Credential::kNone) {
    return absl::UnauthenticatedError(
        "the operator token is missing or wrong, or the session has expired");
  }
  if (purpose == Purpose::kInvite && caller.credential != Credential::kToken) {
    return absl::PermissionDeniedError("this takes the operator token, not a session");
  }
  return absl::OkStatus();
}

bool IsDryRun(const Message& request) {
  const auto* dry_run = request.GetDescriptor()->FindFieldByName("dry_run");
  return dry_run != nullptr && request.GetReflection()->GetBool(request, dry_run);
}

std::string JsonForLog(const Message& request) {
  std::string json;
  return google::protobuf::util::MessageToJsonString(request, &json).ok() ? json : "";
}

}  // namespace

const google::protobuf::ServiceDescriptor& Admin::Service() {
  return *v1::HoldRequest::descriptor()->file()->FindServiceByName("AdminService");
}

absl::Status Admin::Serve(const google::protobuf::MethodDescriptor& method, const Call& call) {
  const auto found = methods_.find(method.input_type());
  if (found == methods_.end()) return absl::UnimplementedError("no such method");
  const auto& [purpose, request_prototype, run] = found->second;
  const Caller caller = credentials_.Identify(call.introduction, WallNow());
  const auto record = [&, purpose = purpose](const std::string& json, const absl::Status& outcome) {
    if (purpose != Purpose::kRead) actions_.Record(caller, method.name(), json, outcome, WallNow());
  };

  if (absl::Status refusal = Authorize(caller, purpose); !refusal.ok()) {
    record("", refusal);
    return refusal;
  }
  const std::unique_ptr<Message> request(request_prototype->New());
  if (absl::Status refusal = call.read(*request); !refusal.ok()) {
    // A parser's message quotes the request, which may hold a secret.
    record("", {refusal.code(), "the request is malformed"});
    return refusal;
  }
  absl::Status outcome = run(*request, call);
  if (!IsDryRun(*request)) record(purpose == Purpose::kSignIn ? "" : JsonForLog(*request), outcome);
  return outcome;
}

}  // namespace tessera::orchestrator
