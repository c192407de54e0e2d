#include "orchestrator/leases/retiring.h"

#include <algorithm>

namespace tessera::orchestrator {
namespace {

// Nothing announces that a hold has begun or ended.
constexpr Duration kRecheckPeriod = std::chrono::milliseconds(200);
// Every login and logout wakes a home, which has no content that is worth keeping loaded.
constexpr Duration kHomeIdleTime = std::chrono::seconds(2);

}  // namespace

void Retiring::OnUsed(ContainerKey container, Instant now) {
  if (!IsOnDemand(container)) return;
  const ContainerKey first = CompanyOf(geometry_, container).front();
  changed_.insert(first);
  if (const auto timer = timers_.find(first); timer != timers_.end()) timer->second.last_used = now;
}

void Retiring::OnChanged(ContainerKey container) {
  if (TypeOf(container) == ContainerType::kAuthored) return;
  changed_.insert(CompanyOf(geometry_, container).front());
}

void Retiring::Review(Instant now) {
  for (auto due = reviews_.begin(); due != reviews_.end() && due->first <= now; ++due) {
    changed_.insert(due->second);
  }
  for (const ContainerKey first : std::exchange(changed_, {})) ReviewCompany(first, now);
}

void Retiring::ReviewCompany(ContainerKey first, Instant now) {
  Timer timer{.last_used = now};
  if (const auto old = timers_.extract(first)) {
    timer = old.mapped();
    reviews_.erase({timer.next_review, first});
  }
  const std::vector<ContainerKey> company = CompanyOf(geometry_, first);
  const auto is_owned = [&](ContainerKey member) {
    return !mesh_.ledger().TenureOf(member).vacant();
  };
  bool retire = !geometry_.Contains(first);
  if (!retire && IsOnDemand(first) && std::ranges::any_of(company, is_owned) &&
      !demand_.IsWanted(first)) {
    const Instant idle_at =
        timer.last_used + (IsHome(first) ? std::min(idle_time_, kHomeIdleTime) : idle_time_);
    retire = now >= idle_at && std::ranges::all_of(company, [&](ContainerKey member) {
               return !is_owned(member) || MayRetire(member, now);
             });
    timer.next_review = now >= idle_at ? now + kRecheckPeriod : idle_at;
    timers_[first] = timer;
    reviews_.insert({timer.next_review, first});
  }
  for (const ContainerKey member : company) {
    mesh_.briefing().SetRetiring(member, retire && is_owned(member));
  }
}

bool Retiring::MayRetire(ContainerKey container, Instant now) const {
  const store::Tenure tenure = mesh_.ledger().TenureOf(container);
  return !tenure.moving() && mesh_.briefing().IsActive(tenure.current()) &&
         board_.HoldsOn(geometry_.IdOf(container), now).empty();
}

}  // namespace tessera::orchestrator
