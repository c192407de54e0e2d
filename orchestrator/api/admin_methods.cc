#include "orchestrator/api/admin_methods.h"

#include <future>
#include <utility>

#include "common/process/address.h"
#include "common/process/clock.h"
#include "orchestrator/api/admin_streams.h"
#include "orchestrator/api/container_names.h"
#include "orchestrator/api/map_source.h"
#include "orchestrator/api/store_readers.h"
#include "orchestrator/leases/diagnostic_actions.h"
#include "orchestrator/leases/operator_actions.h"
#include "orchestrator/leases/state.h"
#include "orchestrator/store/character_report.h"
#include "orchestrator/store/sql/open.h"

namespace tessera::orchestrator {
namespace {

constexpr auto kCancellationCheck = std::chrono::milliseconds(50);

// A method that is one of the core's Acts.
template <typename Request, typename Response>
void AddAct(Purpose purpose, Leader& leader, Admin& admin) {
  using Outcome = absl::StatusOr<Response>;
  admin.AddUnary<Request>(purpose, [&leader](const Request& request, const Call& call) -> Outcome {
    // The core may reply after the caller has gone.
    const auto promise = std::make_shared<std::promise<Outcome>>();
    std::future<Outcome> outcome = promise->get_future();
    TESSERA_RETURN_IF_ERROR(leader.WithCore([&](Core& core, Instant now) {
      Act(core, request, now, [promise](Outcome result) { promise->set_value(std::move(result)); });
    }));
    // It looks once more after a cancellation, since Stop's own outcome ends the process.
    bool cancelled = false;
    while (outcome.wait_for(kCancellationCheck) != std::future_status::ready) {
      if (cancelled) return absl::CancelledError("the call ended before its outcome was known");
      cancelled = call.is_cancelled();
    }
    return outcome.get();
  });
}

void AddActs(Leader& leader, Admin& admin) {
  using enum Purpose;
  AddAct<v1::HoldRequest, v1::HoldResponse>(kAct, leader, admin);
  AddAct<v1::ReleaseRequest, v1::ReleaseResponse>(kAct, leader, admin);
  AddAct<v1::MoveRequest, v1::MoveResponse>(kAct, leader, admin);
  AddAct<v1::DrainRequest, v1::DrainResponse>(kAct, leader, admin);
  AddAct<v1::RebalanceRequest, v1::RebalanceResponse>(kAct, leader, admin);
  AddAct<v1::SetPolicyRequest, v1::SetPolicyResponse>(kAct, leader, admin);
  AddAct<v1::PinRequest, v1::PinResponse>(kAct, leader, admin);
  AddAct<v1::UnpinRequest, v1::UnpinResponse>(kAct, leader, admin);
  AddAct<v1::ScaleRequest, v1::ScaleResponse>(kAct, leader, admin);
  AddAct<v1::AddContainerRequest, v1::AddContainerResponse>(kAct, leader, admin);
  AddAct<v1::RemoveContainerRequest, v1::RemoveContainerResponse>(kAct, leader, admin);
  AddAct<v1::StopRequest, v1::StopResponse>(kAct, leader, admin);
  AddAct<v1::SetDiagnosticsRequest, v1::SetDiagnosticsResponse>(kAct, leader, admin);
  AddAct<v1::GetDiagnosticsRequest, v1::GetDiagnosticsResponse>(kRead, leader, admin);
  AddAct<v1::ExplainRequest, v1::ExplainResponse>(kRead, leader, admin);
  AddAct<v1::ListContainersRequest, v1::ListContainersResponse>(kRead, leader, admin);
  AddAct<v1::TakeCensusRequest, v1::TakeCensusResponse>(kRead, leader, admin);
  AddAct<v1::GetHistoryRequest, v1::GetHistoryResponse>(kRead, leader, admin);
  AddAct<v1::GetContainerHistoryRequest, v1::GetContainerHistoryResponse>(kRead, leader, admin);
  AddAct<v1::ListDecisionsRequest, v1::ListDecisionsResponse>(kRead, leader, admin);
}

absl::StatusOr<v1::GetStateResponse> GetState(Leader& leader, v1::LeaderState process,
                                              const v1::GetStateRequest& request) {
  using Outcome = absl::StatusOr<v1::GetStateResponse>;
  return leader.Ask<v1::GetStateResponse>([&](const Core& core, Instant now) -> Outcome {
    const bool lists_all = !request.without_leases() && request.containers().empty();
    v1::GetStateResponse state = lists_all ? DescribeState(core, now) : SummariseState(core, now);
    TESSERA_RETURN_IF_ERROR(AddLeasesOf(core, request.containers(), state));
    state.set_in_doubt(core.store().InDoubt(now));
    process.set_since_unix_ms(ToUnixMs(core.started()));
    *state.mutable_leader() = process;
    return state;
  });
}

absl::StatusOr<v1::ListActionsResponse> ListActions(Leader& leader, const ActionLog& actions,
                                                    const v1::ListActionsRequest& request) {
  TESSERA_RETURN_IF_ERROR(leader.CheckLeading());
  return actions.List(request);
}

absl::StatusOr<v1::GetCharacterResponse> GetCharacter(const std::string& store_url,
                                                      const v1::GetCharacterRequest& request) {
  TESSERA_ASSIGN_OR_RETURN(const auto database, store::OpenReader(store_url));
  return store::ReportCharacter(*database, request.character());
}

void AddReads(Leader& leader, const AdminOptions& options, Admin& admin) {
  using enum Purpose;
  admin.AddUnary<v1::GetStateRequest>(kRead, [&leader, options](const auto& request, const Call&) {
    return GetState(leader, options.describe_process(), request);
  });
  const auto map = std::make_shared<MapSource>(leader);
  admin.AddUnary<v1::GetMapRequest>(
      kRead, [map](const auto& request, const Call&) { return map->Get(request); });
  admin.AddUnary<v1::ListActionsRequest>(kRead, [&](const auto& request, const Call&) {
    return ListActions(leader, admin.actions(), request);
  });
  // Exports take long, so they have a limit of their own.
  const auto lookups = std::make_shared<StoreReaders>();
  const auto exports = std::make_shared<StoreReaders>();
  admin.AddUnary<v1::GetCharacterRequest>(kRead, [=](const auto& request, const Call&) {
    return lookups->Run([&] { return GetCharacter(options.store_url, request); });
  });
  admin.AddStream<v1::RecordTraceRequest>(
      kRead, [&leader](const auto&, const Call& call) { return StreamTrace(leader, call); });
  admin.AddStream<v1::ExportSaveRequest>(kRead, [=](const auto&, const Call& call) {
    return exports->Run([&] { return StreamSave(options.store_url, call); });
  });
}

absl::StatusOr<v1::CreateSignInCodeResponse> CreateSignInCode(const Leader& leader,
                                                              Credentials& credentials,
                                                              const std::string& http_address) {
  TESSERA_RETURN_IF_ERROR(leader.CheckLeading());
  TESSERA_ASSIGN_OR_RETURN(Address address, ParseAddress(http_address));
  if (address.is_wildcard()) address.host = "localhost";
  v1::CreateSignInCodeResponse response;
  TESSERA_ASSIGN_OR_RETURN(*response.mutable_code(), credentials.MakeCode(WallNow()));
  response.set_valid_seconds(ToSeconds(Credentials::kCodeLifetime));
  response.set_url("http://" + address.ToString() + "/#code=" + response.code());
  return response;
}

absl::StatusOr<v1::SignInResponse> SignIn(Credentials& credentials,
                                          const v1::SignInRequest& request) {
  const WallTime now = WallNow();
  v1::SignInResponse response;
  TESSERA_ASSIGN_OR_RETURN(*response.mutable_session(),
                           request.has_code() ? credentials.SignInWithCode(request.code(), now)
                                              : credentials.SignInWithToken(request.token(), now));
  response.set_expires_unix_ms(ToUnixMs(now + Credentials::kSessionLifetime));
  return response;
}

void AddSignIn(const Leader& leader, const AdminOptions& options, Admin& admin) {
  using enum Purpose;
  admin.AddUnary<v1::CreateSignInCodeRequest>(kInvite, [&, options](const auto&, const Call&) {
    return CreateSignInCode(leader, admin.credentials(), options.describe_process().http_address());
  });
  admin.AddUnary<v1::SignInRequest>(kSignIn, [&admin](const auto& request, const Call&) {
    return SignIn(admin.credentials(), request);
  });
}

}  // namespace

std::unique_ptr<Admin> MakeAdmin(Leader& leader, const AdminOptions& options) {
  const auto geometry = [&leader] {
    return leader.Ask<Geometry>([](const Core& core, Instant) { return core.geometry(); });
  };
  auto admin = std::make_unique<Admin>(
      options.token, [geometry](Message& response) { AddContainerNames(geometry, response); });
  AddActs(leader, *admin);
  AddReads(leader, options, *admin);
  AddSignIn(leader, options, *admin);
  return admin;
}

}  // namespace tessera::orchestrator
