// Reads entities out of their tables, riders with their carrier, and shows those that are watched.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "worker/replication/tracks.h"
#include "worker/sim/world.h"

namespace tessera::worker {

// It works in rounds, one for each tick, and reads an entity at most once in each.
class EntityReader {
 public:
  EntityReader(World& world, WatchedColumns& columns, Tracks& tracks);

  // Its entities are replicated and cannot change unless they stir, so ReadContents passes it over.
  bool IsStill(const Table& table) const;

  void BeginRound();
  void ReadContents(Contents& contents);
  // With whatever it rides on, and all the other riders.
  void Read(const Resident& resident);

  bool HasRead(const Track& track) const { return track.read_in == round_; }
  std::size_t read_count() const { return read_.size(); }
  // Those that were read in the round before and not yet in this, unless they were still. Some are
  // null, and more become so as they are read.
  const std::vector<Track*>& expected() const { return expected_; }
  // Before a track that has been read is hidden.
  void Forget(const Track& track);

 private:
  // The carrier that riders are shown on: the nearest that is replicated.
  struct Anchor {
    EntityId id{};
    Spot spot;
    // In the world: where it is, and where clients have it.
    Pose truth;
    Pose shown;
  };

  struct Kind {
    // Null if it is not replicated.
    const internal::ReplicaDeclaration* replica = nullptr;
    double reach = 0;
  };

  // What the rows of one table have in common.
  struct Sheet {
    const Anchor* anchor = nullptr;
    const Kind& kind;
    ScopeKey scope{};
    bool is_still = false;
    bool has_hysteresis = false;
    // The parts that differ are filled in for each row.
    Appearance appearance;
  };

  void ReadFloor(Floor& floor, const Anchor* anchor);
  Sheet SheetOf(const Table& table, const Anchor* anchor) const;
  void ReadRow(const Resident& resident, Sheet& sheet);
  void ReadRiders(const Resident& carrier, const Anchor* anchor);
  // Null if it is not shown.
  const Track* Show(const Resident& resident, Sheet& sheet);
  Track* FindTrack(EntityId id);
  void NoteRead(Track& track, bool is_still);
  Spot SpotFor(const Vec3& position, const Sheet& sheet, const Track* track);
  void TakeFix(const Resident& resident, const Vec3& in_world, Sheet& sheet) const;
  Anchor AnchorOf(const Resident& carrier, const Track& track, const Anchor* below) const;

  World& world_;
  WatchedColumns& columns_;
  Tracks& tracks_;
  std::vector<Kind> kinds_;

  std::uint64_t round_ = 0;
  // Both in the order of reading, which changes little from one round to the next.
  std::vector<Track*> read_;
  std::vector<Track*> expected_;
  std::size_t next_expected_ = 0;
  std::string record_;
};

}  // namespace tessera::worker
