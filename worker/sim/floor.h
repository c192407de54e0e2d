// What the game sees as one container: the ground of a leased container, or a deck or room that is
// carried in it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "common/time.h"
#include "tessera/place.h"
#include "worker/sim/cost_meter.h"
#include "worker/sim/table.h"

namespace tessera::worker {

class Contents;

// All zero for the ground. See v1::Ride.
struct FloorKey {
  EntityId carrier{};
  std::uint32_t room = 0;

  friend auto operator<=>(const FloorKey&, const FloorKey&) = default;
};

class Floor {
 public:
  Floor(Contents& contents, FloorKey key) : contents_(contents), key_(key) {}

  Floor(const Floor&) = delete;
  Floor& operator=(const Floor&) = delete;

  Contents& contents() const { return contents_; }
  const FloorKey& key() const { return key_; }
  bool is_ground() const { return key_.carrier == EntityId{}; }
  bool empty() const;
  Vec3 ToWorld(const Vec3& local) const { return is_ground() ? local : frame.ToWorld(local); }

  // In order of key. Tables are made on demand, and last as long as the floor.
  std::span<const std::unique_ptr<Table>> tables() const { return tables_; }
  Table* FindTable(const TableKey& key) const;
  // Invalidates tables(), but not the tables.
  Table& TableAt(const TableKey& key);
  Table& TableFor(const Layout& layout, v1::Presence presence, EntityId id);

  ContainerInfo info;
  Pose frame;

  // Of a carried floor, as of the latest SurveyDecks.
  struct Carriage {
    // Null if its carrier was not found.
    const Deck* deck = nullptr;
    // Where the carrier stands.
    Floor* parent = nullptr;
    int depth = 0;
    // The carrier's, in the world's frame.
    Vec3 velocity;
    // See OpenContainer.
    Duration elapsed{};
    CostMeter cost;
  } carriage;

 private:
  Contents& contents_;
  const FloorKey key_;
  std::vector<std::unique_ptr<Table>> tables_;
};

}  // namespace tessera::worker
