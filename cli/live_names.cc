#include "cli/live_names.h"

#include "cli/mesh_client.h"
#include "cli/render.h"

namespace tessera::cli {
namespace {

template <typename Response>
Response AskBriefly(const MeshLocation& location, const google::protobuf::Message& request) {
  MeshClient mesh(location, /*patience=*/Duration::zero());
  return mesh.Call<Response>(request, std::chrono::seconds(1)).value_or(Response());
}

}  // namespace

std::vector<std::string> LiveNames(Offer offer, const MeshLocation& location) {
  std::vector<std::string> names;
  if (offer == Offer::kRuntimeContainers) {
    const auto list = AskBriefly<v1::ListContainersResponse>(location, v1::ListContainersRequest());
    for (const auto& container : list.containers()) names.push_back(container.box().id());
    return names;
  }
  v1::GetStateRequest request;
  request.set_without_leases(offer != Offer::kContainers);
  const auto state = AskBriefly<v1::GetStateResponse>(location, request);
  if (offer == Offer::kPolicies) return {state.policies().begin(), state.policies().end()};
  if (offer == Offer::kWorkers) {
    for (const v1::WorkerState& worker : state.workers()) names.push_back(worker.id());
    return names;
  }
  for (const v1::LeaseState& lease : state.leases()) {
    names.push_back(NameOfLease(lease, state.names()));
  }
  for (const std::string& id : state.quarantined()) names.push_back(NameOf(id, state.names()));
  return names;
}

}  // namespace tessera::cli
