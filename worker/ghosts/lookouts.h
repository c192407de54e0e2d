// Lets riders see what is near their deck, which may reach far into other workers' containers.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "worker/ghosts/frontier.h"
#include "worker/sim/neighbour_index.h"

namespace tessera::worker {

class Lookouts {
 public:
  explicit Lookouts(Frontier& frontier) : frontier_(frontier) {}

  // They are found anew after each tick.
  void Clear() { lookouts_.clear(); }
  // `border` is the container's, or null if that is not open here.
  void AddDecks(const Contents& contents, const Border* border);
  void AddDecks(std::span<const GhostColumns> ghosts);
  // Once all have been added, and before any of the rest.
  void Index();

  bool empty() const { return lookouts_.empty(); }

  // Offers the residents that any of them sees.
  void Offer();
  // Adds the workers whose riders see the entity.
  void IncludeOnlookers(const Sighting& sighting, Audience& audience) {
    IncludeOnlookers(ScopeOf(sighting.container), sighting.position, sighting.kind, audience);
  }

 private:
  struct Lookout {
    ScopeKey scope;
    Vec3 center;
    double radius;
    // Whoever has the carrier, or may have it by the next tick.
    Audience audience;
  };

  void Add(ContainerKey container, const Border* border, const Vec3& center, const Deck& deck);
  bool Sees(const Lookout& lookout, const Vec3& position, std::size_t kind) const;
  void IncludeOnlookers(ScopeKey scope, const Vec3& position, std::size_t kind, Audience& audience);
  // Nothing outside `bounds` is seen.
  void OfferMoving(const Table& table, const Bounds& bounds);
  void OfferStill(const Lookout& lookout);

  Frontier& frontier_;
  std::vector<Lookout> lookouts_;
  // Of their centres. An id is a place in `lookouts_`.
  NeighbourIndex index_{[] { return Duration(); }};
  double widest_radius_ = 0;
};

}  // namespace tessera::worker
