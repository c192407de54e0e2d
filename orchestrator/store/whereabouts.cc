#include "orchestrator/store/whereabouts.h"

#include <algorithm>
#include <utility>

#include "common/status.h"

namespace tessera::store {

absl::Status Validate(const v1::Journal& journal) {
  if (journal.arrived_ids_size() != journal.arrived_hops_size()) {
    return absl::DataLossError("a journal's lists of arrivals differ in length");
  }
  for (const v1::Departure& departure : journal.departures()) {
    TESSERA_RETURN_IF_ERROR(tessera::Validate(departure.batch()));
  }
  return absl::OkStatus();
}

absl::StatusOr<Whereabouts> Whereabouts::Read(Database& database) {
  Whereabouts whereabouts;
  for (const auto& [shelf, arrived] : {std::pair(Shelf::SealedJournal(), Stage::kArrivedAndSealed),
                                       std::pair(Shelf::Journal(), Stage::kArrived)}) {
    TESSERA_ASSIGN_OR_RETURN(const std::vector<std::string> journals, ReadShelf(database, shelf));
    for (const std::string& journal : journals) {
      TESSERA_RETURN_IF_ERROR(whereabouts.Learn(journal, arrived));
    }
  }
  whereabouts.DropLandedDepartures();
  return whereabouts;
}

absl::Status Whereabouts::Learn(const std::string& saved_journal, Stage arrived) {
  v1::Journal journal;
  if (!journal.ParseFromString(saved_journal)) {
    return absl::DataLossError("a saved journal cannot be read");
  }
  TESSERA_RETURN_IF_ERROR(Validate(journal));
  for (int i = 0; i < journal.arrived_ids_size(); ++i) {
    Learn(EntityId{journal.arrived_ids(i)}, {journal.arrived_hops(i), arrived});
  }
  for (v1::Departure& departure : *journal.mutable_departures()) {
    ForEachRow(departure.batch(), [&](const v1::EntityBlock& block, std::size_t row) {
      Learn(IdAt(block, row), {HopsAt(block, row), Stage::kDeparted});
    });
    in_flight_.push_back(std::move(departure));
  }
  return absl::OkStatus();
}

void Whereabouts::Learn(EntityId id, Fact fact) {
  Fact& newest = newest_[id];
  newest = std::max(newest, fact);
}

void Whereabouts::DropLandedDepartures() {
  for (v1::Departure& departure : in_flight_) {
    v1::Batch unlanded;
    unlanded.set_container(departure.batch().container());
    ForEachRow(departure.batch(), [&](const v1::EntityBlock& block, std::size_t row) {
      if (newest_[IdAt(block, row)] == Fact{HopsAt(block, row), Stage::kDeparted}) {
        AppendRow(block, row, unlanded);
      }
    });
    *departure.mutable_batch() = std::move(unlanded);
  }
  std::erase_if(in_flight_,
                [](const v1::Departure& departure) { return departure.batch().blocks().empty(); });
}

bool Whereabouts::IsStale(const v1::EntityBlock& block, std::size_t row) const {
  const auto found = newest_.find(IdAt(block, row));
  return found != newest_.end() && found->second.hops > HopsAt(block, row);
}

std::vector<v1::Departure> Whereabouts::TakeLost(
    absl::FunctionRef<bool(const v1::Departure&)> is_lost) {
  std::vector<v1::Departure> lost;
  for (v1::Departure& departure : std::exchange(in_flight_, {})) {
    (is_lost(departure) ? lost : in_flight_).push_back(std::move(departure));
  }
  for (const v1::Departure& departure : lost) {
    ForEachRow(departure.batch(), [&](const v1::EntityBlock& block, std::size_t row) {
      Learn(IdAt(block, row), {HopsAt(block, row), Stage::kArrived});
    });
  }
  return lost;
}

void Whereabouts::ForgetSealedArrivals() {
  absl::erase_if(newest_,
                 [](const auto& entry) { return entry.second.stage == Stage::kArrivedAndSealed; });
}

absl::Status Whereabouts::Seal(Shelves& shelves) const {
  v1::Journal journal;
  journal.mutable_departures()->Add(in_flight_.begin(), in_flight_.end());
  for (const auto& [id, fact] : newest_) {
    if (fact.stage == Stage::kDeparted) continue;
    journal.add_arrived_ids(Raw(id));
    journal.add_arrived_hops(fact.hops);
  }
  TESSERA_RETURN_IF_ERROR(shelves.Clear(Shelf::Journal()));
  TESSERA_RETURN_IF_ERROR(shelves.Clear(Shelf::SealedJournal()));
  const std::string bytes = journal.SerializeAsString();
  return bytes.empty() ? absl::OkStatus() : shelves.Put(bytes, Shelf::SealedJournal()).status();
}

}  // namespace tessera::store
