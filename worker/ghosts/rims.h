// Chooses the moving entities that are near enough to a seam for other workers to see.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "worker/ghosts/lookouts.h"
#include "worker/ghosts/sieve.h"

namespace tessera::worker {

// A rim is an open container whose border is not quiet. Its entities on the ground are sifted just
// after they have run, while they are in the cache. At the end of the tick, only the rows that have
// changed since then are sifted again.
class Rims {
 public:
  explicit Rims(Frontier& frontier) : frontier_(frontier) {}

  // When the borders have been refreshed or cleared.
  void Forget();
  void BeginTick();

  // A tick asks these of its containers in order. ChooseEarly is for the one that IsNext.
  bool IsNext(ContainerKey container) const { return container == next_key_; }
  void ChooseEarly();

  // After the tick. Also adds the lookouts that are near a seam.
  void Offer(Lookouts& lookouts);

 private:
  struct Rim {
    ContainerKey key;
    const OpenContainer* container;
    const Border* border;
    // Of the kinds that have been met.
    absl::InlinedVector<Sieve, 1> sieves = {};
  };

  struct EarlyChoice {
    const Table* table;
    // In `early_picks_`.
    std::size_t first;
    std::size_t size;
  };

  void MoveTo(std::size_t rim);
  const Sieve& SieveOf(Rim& rim, const Table& table);
  void OfferRim(Rim& rim, Lookouts& lookouts, std::span<const EarlyChoice>& early);
  void OfferTable(Rim& rim, const Table& table, const EarlyChoice* early);
  void OfferPicks(const Table& table, std::span<const Pick> picks);

  Frontier& frontier_;
  // In order of key.
  std::vector<Rim> rims_;
  // Of the residents, when `rims_` was made.
  std::optional<std::uint64_t> revision_;

  // Of this tick.
  std::size_t next_ = 0;
  std::optional<ContainerKey> next_key_;
  std::vector<EarlyChoice> early_choices_;
  std::vector<Pick> early_picks_;

  // Kept for their memory.
  std::vector<Pick> picks_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> changed_rows_;
};

}  // namespace tessera::worker
