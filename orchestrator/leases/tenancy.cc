#include "orchestrator/leases/tenancy.h"

#include "common/geometry/keys.h"

namespace tessera::orchestrator {

void Tenancy::Set(ContainerKey container, WorkerId owner, bool is_loading) {
  if (IsHome(container)) return;
  if (is_loading) {
    loading_.insert(container);
  } else {
    loading_.erase(container);
  }
  const WorkerId former = OwnerOf(container);
  if (former == owner) return;
  if (former != kNoWorker && --counts_[former] == 0) counts_.erase(former);
  if (owner != kNoWorker) ++counts_[owner];

  if (TypeOf(container) == ContainerType::kAuthored) {
    if (Raw(container) >= authored_.size()) authored_.resize(Raw(container) + 1, kNoWorker);
    authored_[Raw(container)] = owner;
  } else if (owner != kNoWorker) {
    others_[container] = owner;
  } else {
    others_.erase(container);
  }
}

WorkerId Tenancy::OwnerOf(ContainerKey container) const {
  if (Raw(container) < authored_.size()) return authored_[Raw(container)];
  const auto found = others_.find(container);
  return found == others_.end() ? kNoWorker : found->second;
}

std::uint32_t Tenancy::CountOf(WorkerId worker) const {
  const auto found = counts_.find(worker);
  return found == counts_.end() ? 0 : found->second;
}

}  // namespace tessera::orchestrator
