#include "orchestrator/leases/demand.h"

#include <algorithm>
#include <functional>

#include "common/wants.h"

namespace tessera::orchestrator {
namespace {

constexpr Tick kNoAlarm{0};

void SetMember(absl::btree_set<ContainerKey>& set, ContainerKey container, bool is_member) {
  if (is_member) {
    set.insert(container);
  } else {
    set.erase(container);
  }
}

}  // namespace

std::vector<ContainerKey> CompanyOf(const Geometry& geometry, ContainerKey container) {
  if (TypeOf(container) != ContainerType::kInstance || !geometry.Contains(container)) {
    return {container};
  }
  return geometry.ContainersOf(ScopeOf(container));
}

void Demand::Want(WorkerId worker, ContainerKey container, bool here) {
  if (!IsOnDemand(container) || !geometry_.Contains(container)) return;
  absl::btree_set<ContainerKey>& wanted = wants_by_worker_[worker];
  if (wanted.size() == kMaxWantsOfWorker && !wanted.contains(container)) return;
  wanted.insert(container);
  wants_[{container, worker}] = here;
  ReconsiderCompany(container);
}

bool Demand::Unwant(WorkerId worker, ContainerKey container) {
  if (wants_.erase({container, worker}) == 0) return false;
  wants_by_worker_[worker].erase(container);
  ReconsiderCompany(container);
  return true;
}

std::vector<ContainerKey> Demand::Forget(WorkerId worker) {
  const absl::btree_set<ContainerKey>& wanted = wants_by_worker_[worker];
  std::vector<ContainerKey> containers(wanted.begin(), wanted.end());
  for (const ContainerKey container : containers) Unwant(worker, container);
  wants_by_worker_.erase(worker);
  return containers;
}

std::vector<Demand::Wanter> Demand::WantersOf(ContainerKey container) const {
  std::vector<Wanter> wanters;
  if (wants_.empty()) return wanters;
  const std::vector<ContainerKey> company = CompanyOf(geometry_, container);
  for (auto want = wants_.lower_bound({company.front(), kNoWorker});
       want != wants_.end() && want->first.first <= company.back(); ++want) {
    wanters.push_back({want->first.second, want->second});
  }
  std::stable_partition(wanters.begin(), wanters.end(), std::mem_fn(&Wanter::here));
  return wanters;
}

void Demand::ReconsiderCompany(ContainerKey container) {
  for (const ContainerKey member : CompanyOf(geometry_, container)) Reconsider(member);
}

void Demand::Reconsider(ContainerKey container) {
  if (TypeOf(container) == ContainerType::kAuthored) return;
  const store::Tenure tenure = ledger_.TenureOf(container);
  const bool exists = geometry_.Contains(container);
  const bool on_demand = IsOnDemand(container) && exists;
  const bool idle = on_demand && tenure.lease != nullptr && tenure.lease->idle();
  const Tick alarm = idle ? Tick{tenure.lease->wake_tick()} : kNoAlarm;
  const bool rung = alarm != kNoAlarm && alarm <= rung_through_;
  SetAlarm(container, rung ? kNoAlarm : alarm);

  const bool in_use = !idle && (tenure.lease != nullptr || !tenure.vacant());
  const bool live = in_use || rung || (on_demand ? IsWanted(container) : exists);
  SetMember(live_, container, live);
  if (!in_use) stranded_.erase(container);
  SetMember(summoned_, container,
            live && on_demand && tenure.vacant() && !stranded_.contains(container));
}

void Demand::OnStranded(ContainerKey container) {
  if (TypeOf(container) == ContainerType::kAuthored) return;
  stranded_.insert(container);
  Reconsider(container);
}

void Demand::SetAlarm(ContainerKey container, Tick tick) {
  if (const auto old = alarm_ticks_.extract(container)) alarms_.erase({old.mapped(), container});
  if (tick == kNoAlarm) return;
  alarm_ticks_[container] = tick;
  alarms_.insert({tick, container});
}

void Demand::RingAlarms(Tick tick) {
  rung_through_ = tick;
  while (!alarms_.empty() && alarms_.begin()->first <= tick) {
    const ContainerKey container = alarms_.begin()->second;
    SetAlarm(container, kNoAlarm);
    Reconsider(container);
  }
}

}  // namespace tessera::orchestrator
