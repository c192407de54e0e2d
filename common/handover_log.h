// The newest thing known about each entity that lately changed worker.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "common/entity_block.h"

namespace tessera {

// Workers save at different moments, so the store can hold several copies of an entity: in the
// image of a worker that has since passed it on, and in journals as a departure. The copy with the
// most hops is the true one. A saved arrival means that its worker's images have the last word: if
// the entity is not in them and has not departed again, it was despawned.
//
// A worker keeps one log between saves, and the store merges the saved ones. Its size follows the
// number of entities, however often they cross. Transient entities are left out.
class HandoverLog {
 public:
  // Whether an arrival is old enough for ForgetSealedArrivals.
  enum class Age : std::uint8_t { kSealed, kRecent };

  void NoteArrival(const v1::Batch& batch);
  void NoteDeparture(v1::Departure departure);
  // For a journal that has been through Validate.
  void Merge(v1::Journal journal, Age age);

  // Whether a copy in an image or a delivery is out of date.
  bool IsStale(const v1::EntityBlock& block, std::size_t row) const;

  // The departures, reduced to the entities of which nothing newer is known.
  const std::vector<v1::Departure>& InFlight();

  // Takes out the departures in flight that `is_lost` picks, and counts them as arrived: the caller
  // stores their entities elsewhere.
  std::vector<v1::Departure> TakeLost(absl::FunctionRef<bool(const v1::Departure&)> is_lost);

  void ForgetSealedArrivals();

  // All that is known. The log starts afresh.
  v1::Journal Take();

  std::size_t size() const { return newest_.size(); }

 private:
  // At equal hops, a later stage is the newer fact.
  enum class Stage : std::uint8_t { kDeparted, kArrivedAndSealed, kArrived };
  struct Fact {
    Hops hops = 0;
    Stage stage = Stage::kDeparted;

    friend auto operator<=>(const Fact&, const Fact&) = default;
  };

  void Learn(EntityId id, Fact fact);
  void Learn(const v1::Batch& batch, Stage stage);
  void DropLanded();

  absl::flat_hash_map<EntityId, Fact> newest_;
  std::vector<v1::Departure> departures_;
  std::size_t departed_rows_ = 0;
};

// Whether a journal's lists agree in length.
absl::Status Validate(const v1::Journal& journal);

}  // namespace tessera
