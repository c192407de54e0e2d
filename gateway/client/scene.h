// The regions that a client holds, and the entities that they add up to.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "gateway/client/view_format.h"

namespace tessera::client {

// A budget can leave regions at different ticks, so an entity that has changed region may be in two
// of them, or in none. It is still one entity, and stays in view.
class Scene {
 public:
  // The motion and the id, which are all that a correction touches, share a cache line.
  struct alignas(64) Seat {
    Replica replica;
    Vec3 center;
  };

  // Regions and their seats lie in arrays, since the time of an update goes on cache misses.
  struct Region {
    // Null if the slot is free.
    Replica* Find(std::uint64_t slot) {
      const bool is_taken = slot < slots.size() && slots[slot].replica.id != EntityId{};
      return is_taken ? &slots[slot].replica : nullptr;
    }

    std::vector<Seat> slots;
    Tick tick{};
    bool is_open = false;
    Vec3 center;
  };

  // A change of an entity's motion: what is added to its course, as that stands at `tick`.
  struct Correction {
    Tick tick{};
    std::array<std::int64_t, 3> position{};
    std::array<std::int64_t, 3> velocity{};
    std::optional<std::int32_t> yaw;
  };

  // What becomes of an entity that leaves its last region.
  enum class Parting : std::uint8_t { kAtOnce, kMayTurnUp };

  explicit Scene(double tick_hz) : tick_hz_(tick_hz) {}

  Region* FindRegion(std::uint64_t handle);
  // Empty, whether or not it was open. `handle` is below kMaxHandles, and other regions may move.
  Region& Open(std::uint64_t handle, const Vec3& center, Tick tick);
  void Close(std::uint64_t handle);
  void CloseAll();

  // False if the region has that entity in another slot, or the scene is full.
  bool Enter(Region& region, std::uint64_t slot, Replica replica);
  void Leave(Region& region, std::uint64_t slot, Parting parting);

  // Corrections are applied in batches, in which their cache misses overlap. ApplyCorrections ends
  // the last, and returns false if any has ever been for a free slot or gone out of range.
  void Correct(const Region& region, std::uint64_t slot, const Correction& correction);
  bool ApplyCorrections();

  // Ends a section. Entities that are in no region go if it is complete, or after `patience` ticks.
  void Settle(Tick tick, bool is_complete, double patience);
  const std::vector<EntityId>& entered() const { return entered_; }
  const std::vector<EntityId>& left() const { return left_; }

  std::size_t size() const { return entities_.size(); }
  // Its newest copy, or null.
  const Seat* Find(EntityId id) const;
  std::vector<EntityId> Ids() const;

 private:
  struct Place {
    std::uint32_t handle = 0;
    std::uint32_t slot = 0;
  };

  struct Entity {
    std::vector<Place> seats;
    // Its last seat, while it has no other.
    std::unique_ptr<Seat> vacated;
    Parting parting = Parting::kAtOnce;
    bool is_announced = false;
  };

  std::uint32_t HandleOf(const Region& region) const { return &region - regions_.data(); }
  void Empty(Region& region, Parting parting);

  const double tick_hz_;
  std::vector<std::pair<Place, Correction>> corrections_;
  bool is_sound_ = true;
  // By handle.
  std::vector<Region> regions_;
  std::unordered_map<EntityId, Entity> entities_;
  // Of all regions, whether taken or free.
  std::size_t slot_count_ = 0;
  // Those that are new or have lost their last seat, and since which tick.
  std::map<EntityId, std::optional<Tick>> unsettled_;
  std::vector<EntityId> entered_;
  std::vector<EntityId> left_;
};

}  // namespace tessera::client
