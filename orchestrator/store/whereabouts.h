// What the saved journals say about the entities that lately changed worker.
#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "common/entity_block.h"
#include "orchestrator/store/shelves.h"

namespace tessera::store {

// Workers save at different moments, so the store can hold several copies of an entity: in the
// image of a worker that has since passed it on, and in journals as a departure. The copy with the
// most hops is the true one. A saved arrival means that its worker's images have the last word: if
// the entity is not in them and has not departed again, it was despawned.
class Whereabouts {
 public:
  // Within a transaction.
  static absl::StatusOr<Whereabouts> Read(Database& database);

  // Whether a copy in an image or a delivery is out of date.
  bool IsStale(const v1::EntityBlock& block, std::size_t row) const;

  // The departures whose entities have no saved arrival, and only those entities.
  const std::vector<v1::Departure>& in_flight() const { return in_flight_; }

  // Takes out the departures that `is_lost` picks, and counts them as arrived: the caller stores
  // their entities elsewhere.
  std::vector<v1::Departure> TakeLost(absl::FunctionRef<bool(const v1::Departure&)> is_lost);

  // Forgets the arrivals that were already sealed. That is safe once every worker has committed a
  // snapshot taken after the sealing, since no older copy of those entities can then remain.
  void ForgetSealedArrivals();
  void ForgetAllArrivals() { newest_.clear(); }

  // Replaces the saved journals with one sealed journal of what is still known.
  absl::Status Seal(Shelves& shelves) const;

 private:
  // At equal hops, a later stage is the newer fact.
  enum class Stage : std::uint8_t { kDeparted, kArrivedAndSealed, kArrived };
  struct Fact {
    Hops hops = 0;
    Stage stage = Stage::kDeparted;

    friend auto operator<=>(const Fact&, const Fact&) = default;
  };

  absl::Status Learn(const std::string& saved_journal, Stage arrived);
  void Learn(EntityId id, Fact fact);
  void DropLandedDepartures();

  absl::flat_hash_map<EntityId, Fact> newest_;
  std::vector<v1::Departure> in_flight_;
};

// Whether a journal's lists agree in length.
absl::Status Validate(const v1::Journal& journal);

}  // namespace tessera::store
