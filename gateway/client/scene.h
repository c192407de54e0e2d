// The regions that a client holds, and the entities that they add up to.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "gateway/client/view_format.h"

namespace tessera::client {

// A budget can leave regions at different ticks, so an entity that has changed region may be in two
// of them, or in none. It is still one entity, and stays in view.
class Scene {
 public:
  struct Region;

  struct Seat {
    Replica replica;
    Vec3 center;
    // Null once it has left.
    const Region* region = nullptr;
  };

  struct Region {
    Vec3 center;
    Tick tick{};
    std::unordered_map<std::uint64_t, std::unique_ptr<Seat>> slots;
  };

  // What becomes of an entity that leaves its last region.
  enum class Parting : std::uint8_t { kAtOnce, kMayTurnUp };

  Region* FindRegion(std::uint64_t handle);
  // Empty, whether or not it was open.
  Region& Open(std::uint64_t handle, const Vec3& center, Tick tick);
  void Close(std::uint64_t handle);
  void CloseAll();

  // False if the region has that entity in another slot, or the scene is full.
  bool Enter(Region& region, std::uint64_t slot, Replica replica);
  void Leave(Region& region, std::uint64_t slot, Parting parting);

  // Ends a section. Entities that are in no region go if it is complete, or after `patience` ticks.
  void Settle(Tick tick, bool is_complete, double patience);
  const std::vector<EntityId>& entered() const { return entered_; }
  const std::vector<EntityId>& left() const { return left_; }

  std::size_t size() const { return entities_.size(); }
  // Its newest copy, or null.
  const Seat* Find(EntityId id) const;
  std::vector<EntityId> Ids() const;

 private:
  struct Entity {
    std::vector<const Seat*> seats;
    // Its last seat, while it has no other.
    std::unique_ptr<Seat> vacated;
    Parting parting = Parting::kAtOnce;
    bool is_announced = false;
  };

  void Empty(Region& region, Parting parting);

  std::map<std::uint64_t, Region> regions_;
  std::map<EntityId, Entity> entities_;
  std::size_t seat_count_ = 0;
  // Those that are new or have lost their last seat, and since which tick.
  std::map<EntityId, std::optional<Tick>> unsettled_;
  std::vector<EntityId> entered_;
  std::vector<EntityId> left_;
};

}  // namespace tessera::client
