// Finds a mesh's leading orchestrator and calls it.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "cli/mesh_location.h"
#include "common/status.h"
#include "common/time.h"
#include "tessera/v1/admin.pb.h"
#include "tessera/v1/events.pb.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace tessera::cli {

// UNAVAILABLE always means that no leader could be reached. One thread at a time may use a client.
class MeshClient {
 public:
  // Long enough for a restart or an election.
  static constexpr Duration kDefaultPatience = std::chrono::seconds(5);

  static constexpr Duration kCallTimeout = std::chrono::seconds(30);

  using Message = google::protobuf::Message;
  using LinesSink = absl::FunctionRef<absl::Status(const std::string&)>;
  using EventSink = absl::FunctionRef<absl::Status(const v1::ReadEventsResponse&)>;

  // Each call looks for a leader for as long as `patience`, and tries every address at least once.
  explicit MeshClient(MeshLocation location, Duration patience = kDefaultPatience);

  // Calls the method that takes this type of request, of any service that the orchestrator has.
  template <typename Response>
  absl::StatusOr<Response> Call(const Message& request, Duration timeout = kCallTimeout) {
    Response response;
    TESSERA_RETURN_IF_ERROR(CallInto(request, response, timeout));
    return response;
  }

  // The same for a method that answers with a stream. An error from `sink` ends the call. ABORTED
  // if the leader is lost part of the way through.
  template <typename Response>
  absl::Status Stream(const Message& request,
                      absl::FunctionRef<absl::Status(const Response&)> sink) {
    Response response;
    return StreamInto(request, response, [&] { return sink(response); });
  }

  absl::StatusOr<v1::GetStateResponse> GetState();
  // The same without the leases.
  absl::StatusOr<v1::GetStateResponse> GetSummary();
  absl::StatusOr<v1::HoldResponse> Hold(const std::string& container, double seconds);
  absl::StatusOr<v1::ReleaseResponse> Release(const std::string& container);
  absl::StatusOr<v1::DrainResponse> Drain(const std::string& worker);
  absl::Status Stop(Duration timeout);

  absl::Status ExportSave(LinesSink sink);

  // Gives `sink` a line at a time, until the world stops or `is_enough`, which another thread also
  // asks. ABORTED if the leader is lost, since a trace cannot be resumed.
  absl::Status RecordTrace(LinesSink sink, absl::FunctionRef<bool()> is_enough);

  // Moves `after` past each event that it delivers, so that a repeated call resumes.
  absl::Status ReadEvents(std::optional<std::uint64_t>& after, bool follow, EventSink sink);

  // Whether the mesh is a local one whose world was stopped on purpose.
  bool WorldStopped() const;

 private:
  using OnResponse = absl::FunctionRef<absl::Status()>;
  using Attempt = absl::FunctionRef<absl::Status(grpc::ClientContext&)>;

  absl::StatusOr<std::vector<std::string>> Addresses() const;
  absl::Status CallLeader(std::optional<Duration> timeout, Attempt attempt);
  absl::Status CallOnce(const std::vector<std::string>& addresses, std::optional<Duration> timeout,
                        Attempt attempt);
  // Than the one that was called last.
  bool AnotherLeads() const;

  // Reads each answer into `response`.
  absl::Status Exchange(grpc::ClientContext& context, const Message& request, Message& response,
                        OnResponse on_response);
  absl::Status CallInto(const Message& request, Message& response, Duration timeout);
  absl::Status StreamInto(const Message& request, Message& response, OnResponse on_response);

  MeshLocation location_;
  Duration patience_;
  std::string token_;
  // The address tried last, which is the leader's after a call has succeeded.
  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace tessera::cli
