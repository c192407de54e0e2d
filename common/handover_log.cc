#include "common/handover_log.h"

#include <algorithm>
#include <utility>

#include "common/status.h"

namespace tessera {

absl::Status Validate(const v1::Journal& journal) {
  if (journal.arrived_ids_size() != journal.arrived_hops_size()) {
    return absl::DataLossError("a journal's lists of arrivals differ in length");
  }
  for (const v1::Departure& departure : journal.departures()) {
    TESSERA_RETURN_IF_ERROR(Validate(departure.batch()));
  }
  return absl::OkStatus();
}

void HandoverLog::Learn(EntityId id, Fact fact) {
  Fact& newest = newest_[id];
  newest = std::max(newest, fact);
}

void HandoverLog::Learn(const v1::Batch& batch, Stage stage) {
  ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
    if (!block.transient()) Learn(IdAt(block, row), {HopsAt(block, row), stage});
  });
}

void HandoverLog::NoteArrival(const v1::Batch& batch) { Learn(batch, Stage::kArrived); }

void HandoverLog::NoteDeparture(v1::Departure departure) {
  constexpr std::size_t kSpareRows = 1024;
  Learn(departure.batch(), Stage::kDeparted);
  departed_rows_ += EntityCount(departure.batch());
  departures_.push_back(std::move(departure));
  if (departed_rows_ > 2 * newest_.size() + kSpareRows) DropLanded();
}

void HandoverLog::Merge(v1::Journal journal, Age age) {
  const Stage arrived = age == Age::kSealed ? Stage::kArrivedAndSealed : Stage::kArrived;
  for (int i = 0; i < journal.arrived_ids_size(); ++i) {
    Learn(EntityId{journal.arrived_ids(i)}, {journal.arrived_hops(i), arrived});
  }
  for (v1::Departure& departure : *journal.mutable_departures()) {
    NoteDeparture(std::move(departure));
  }
}

void HandoverLog::DropLanded() {
  departed_rows_ = 0;
  for (v1::Departure& departure : departures_) {
    v1::Batch in_flight;
    in_flight.set_container(departure.batch().container());
    const auto is_in_flight = [&](const v1::EntityBlock& block, std::size_t row) {
      return !block.transient() &&
             newest_[IdAt(block, row)] == Fact{HopsAt(block, row), Stage::kDeparted};
    };
    AppendRows(departure.batch(), is_in_flight, in_flight);
    departed_rows_ += EntityCount(in_flight);
    *departure.mutable_batch() = std::move(in_flight);
  }
  std::erase_if(departures_,
                [](const v1::Departure& departure) { return departure.batch().blocks().empty(); });
}

bool HandoverLog::IsStale(const v1::EntityBlock& block, std::size_t row) const {
  const auto found = newest_.find(IdAt(block, row));
  return found != newest_.end() && found->second.hops > HopsAt(block, row);
}

const std::vector<v1::Departure>& HandoverLog::InFlight() {
  DropLanded();
  return departures_;
}

std::vector<v1::Departure> HandoverLog::TakeLost(
    absl::FunctionRef<bool(const v1::Departure&)> is_lost) {
  DropLanded();
  std::vector<v1::Departure> lost;
  for (v1::Departure& departure : std::exchange(departures_, {})) {
    (is_lost(departure) ? lost : departures_).push_back(std::move(departure));
  }
  for (const v1::Departure& departure : lost) NoteArrival(departure.batch());
  return lost;
}

void HandoverLog::ForgetSealedArrivals() {
  DropLanded();
  absl::erase_if(newest_,
                 [](const auto& entry) { return entry.second.stage == Stage::kArrivedAndSealed; });
}

v1::Journal HandoverLog::Take() {
  DropLanded();
  v1::Journal journal;
  for (v1::Departure& departure : departures_) *journal.add_departures() = std::move(departure);
  for (const auto& [id, fact] : newest_) {
    if (fact.stage == Stage::kDeparted) continue;
    journal.add_arrived_ids(Raw(id));
    journal.add_arrived_hops(fact.hops);
  }
  *this = HandoverLog();
  return journal;
}

}  // namespace tessera
