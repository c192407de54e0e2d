#include "orchestrator/leases/census.h"

#include <algorithm>
#include <utility>

namespace tessera::orchestrator {
namespace {

// Rises whenever a worker comes or goes.
std::uint64_t TurnoverOf(const store::Ledger& ledger) {
  return ledger.world().last_worker() + ledger.world().fences();
}

v1::TakeCensusResponse Tally(Tick tick, std::vector<std::uint64_t> ids,
                             const std::vector<std::uint64_t>& travellers) {
  v1::TakeCensusResponse response;
  response.set_tick(Raw(tick));
  std::ranges::sort(ids);
  for (std::size_t i = 1; i < ids.size(); ++i) {
    const bool listed = i >= 2 && ids[i - 2] == ids[i];
    if (ids[i - 1] == ids[i] && !listed) response.add_doubled(ids[i]);
  }
  ids.insert(ids.end(), travellers.begin(), travellers.end());
  std::ranges::sort(ids);
  response.mutable_ids()->Add(ids.begin(), std::ranges::unique(ids).begin());
  return response;
}

}  // namespace

void Census::Start(Tick tick, Instant deadline, Done done) {
  if (count_ != nullptr) {
    done(absl::AbortedError("another census is being taken"));
    return;
  }
  count_ = std::make_unique<Count>(Count{tick, deadline, TurnoverOf(ledger_), std::move(done)});
  v1::AttendResponse request;
  request.set_census_tick(Raw(tick));
  for (const auto& [worker, record] : ledger_.workers()) {
    count_->awaited.insert(worker);
    roster_.Send(worker, request);
  }
}

void Census::OnReport(WorkerId worker, const v1::CensusReport& report) {
  if (count_ == nullptr || report.tick() != Raw(count_->tick)) return;
  if (report.late()) {
    Finish(absl::AbortedError("a worker heard of the census too late"));
    return;
  }
  if (count_->awaited.erase(worker) == 0) return;
  count_->residents.insert(count_->residents.end(), report.resident_ids().begin(),
                           report.resident_ids().end());
  count_->travellers.insert(count_->travellers.end(), report.travelling_ids().begin(),
                            report.travelling_ids().end());
}

void Census::Review(Instant now) {
  if (count_ == nullptr) return;
  if (TurnoverOf(ledger_) != count_->turnover) {
    Finish(absl::AbortedError("a worker came or went during the census"));
  } else if (count_->awaited.empty()) {
    Finish(Tally(count_->tick, std::move(count_->residents), count_->travellers));
  } else if (now > count_->deadline) {
    Finish(absl::AbortedError("a worker did not answer the census"));
  }
}

void Census::Finish(absl::StatusOr<v1::TakeCensusResponse> result) {
  std::exchange(count_, nullptr)->done(std::move(result));
}

}  // namespace tessera::orchestrator
