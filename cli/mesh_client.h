// Finds a mesh's leading orchestrator and calls it.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/process/mesh_file.h"
#include "common/time.h"
#include "tessera/v1/admin.pb.h"
#include "tessera/v1/events.pb.h"

namespace grpc {
class Channel;
class ClientContext;
}  // namespace grpc

namespace tessera::cli {

struct MeshLocation {
  std::filesystem::path data_folder = kDefaultDataFolder;
  // Each HOST:PORT. If there is none, the data folder's mesh file gives the address.
  std::vector<std::string> orchestrators;

  bool local() const { return orchestrators.empty(); }
};

// UNAVAILABLE always means that no leader could be reached. One thread at a time may use a client.
class MeshClient {
 public:
  // Long enough for a restart or an election.
  static constexpr Duration kDefaultPatience = std::chrono::seconds(5);

  using LinesSink = absl::FunctionRef<absl::Status(const std::string&)>;
  using EventSink = absl::FunctionRef<absl::Status(const v1::ReadEventsResponse&)>;

  // Each call looks for a leader for as long as `patience`, and tries every address at least once.
  explicit MeshClient(MeshLocation location, Duration patience = kDefaultPatience);

  absl::StatusOr<v1::GetStateResponse> GetState();
  // The same without the leases.
  absl::StatusOr<v1::GetStateResponse> GetSummary();
  absl::StatusOr<v1::HoldResponse> Hold(const std::string& container, double seconds);
  absl::StatusOr<v1::ReleaseResponse> Release(const std::string& container);
  absl::StatusOr<v1::MoveResponse> Move(const std::string& container, const std::string& worker);
  absl::StatusOr<v1::DrainResponse> Drain(const std::string& worker);
  absl::StatusOr<v1::RebalanceResponse> Rebalance(bool dry_run = false);
  absl::StatusOr<v1::SetPolicyResponse> SetPolicy(const std::string& policy);
  absl::StatusOr<v1::PinResponse> Pin(const std::string& container, const std::string& worker);
  absl::StatusOr<v1::UnpinResponse> Unpin(const std::string& container);
  absl::StatusOr<v1::ScaleResponse> Scale(std::uint32_t workers);
  absl::StatusOr<v1::ExplainResponse> Explain(const std::string& container);
  absl::StatusOr<v1::AddContainerResponse> AddContainer(const v1::BoxSpec& box);
  absl::StatusOr<v1::RemoveContainerResponse> RemoveContainer(const std::string& container);
  absl::StatusOr<v1::ListContainersResponse> ListContainers();
  absl::StatusOr<v1::TakeCensusResponse> TakeCensus();
  absl::Status Stop(Duration timeout);

  // ABORTED if the leader is lost part of the way through, since an export cannot be resumed.
  absl::Status ExportSave(LinesSink sink);

  // Gives `sink` a line at a time, until the world stops or `is_enough`, which another thread also
  // asks. ABORTED if the leader is lost, since a trace cannot be resumed.
  absl::Status RecordTrace(LinesSink sink, absl::FunctionRef<bool()> is_enough);

  // Moves `after` past each event that it delivers, so that a repeated call resumes.
  absl::Status ReadEvents(std::optional<std::uint64_t>& after, bool follow, EventSink sink);

  // Whether the mesh is a local one whose world was stopped on purpose.
  bool WorldStopped() const;

 private:
  using Attempt = absl::FunctionRef<absl::Status(grpc::ClientContext&)>;

  absl::StatusOr<std::vector<std::string>> Addresses() const;
  absl::Status CallLeader(std::optional<Duration> timeout, Attempt attempt);
  absl::Status CallOnce(const std::vector<std::string>& addresses, std::optional<Duration> timeout,
                        Attempt attempt);
  // Than the one that was called last.
  bool AnotherLeads() const;

  template <typename Response, typename Method, typename Request>
  absl::StatusOr<Response> CallAdmin(Method method, const Request& request, Duration timeout);

  MeshLocation location_;
  Duration patience_;
  std::string token_;
  // The address tried last, which is the leader's after a call has succeeded.
  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace tessera::cli
