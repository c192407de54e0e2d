// The sessions of the characters on one worker, through each phase of a tick.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "worker/players/characters.h"
#include "worker/players/session_calls.h"

namespace tessera::worker {

// Orders go in and reports come out, and it knows nothing of streams: see GatewayStreams. All that
// matters about a session is in its character's traits, so a line can be lost at any moment.
class Players {
 public:
  // A session whose gateway this worker cannot hear lasts at least this long, since its client may
  // well be there still.
  static constexpr double kGatewayPatienceSeconds = 10;

  Players(const Characters::Parts& parts, double tick_hz, double linger_seconds);

  // Between ticks.
  Lines& lines() { return lines_; }
  Characters& characters() { return characters_; }
  // See WorldRecord.fences.
  void OnFences(std::uint64_t fences) { fences_ = fences; }
  // Its entities have just come from the store.
  void OnRestored(OpenContainer& container);

  // A tick, in order.
  void BeginTick(Tick tick, Surroundings& surroundings);
  // The holders of the portals through which a session that is still warming has come.
  const absl::flat_hash_set<EntityId>& warming_portals() const { return warming_portals_; }
  // Calls the game's hooks for the characters on one floor.
  void RunHooks(const Floor& floor, Container& view);
  internal::PlayerRuntime& CallsOn(const Floor& floor);
  // For any entity.
  void OnPassage(const Resident& resident, EntityId holder) const;
  // Once the game has run, and before any entity goes.
  void EndTick();

 private:
  void Disown(std::uint64_t gateway, const v1::Disowning& disowning);
  void NoteWarmed(std::uint64_t gateway, const v1::Warmed& warmed);
  // Returns whether the offer still stands.
  bool Consider(std::uint64_t gateway, Line& line, const v1::Offer& offer,
                Surroundings& surroundings);
  bool Answer(std::uint64_t gateway, Line& line, const v1::Offer& offer, const Resident& character);
  void Review(EntityId id, Surroundings& surroundings);
  void ReviewLink(const Resident& character);
  void TakeCommands();
  void Report(const Resident& character);
  void KeepUpViewpoint(const Resident& character);
  void Close(const Resident& character);

  const Characters::Parts parts_;
  const std::uint64_t linger_ticks_;
  const std::uint64_t patience_ticks_;
  Characters characters_{parts_};
  Lines lines_;
  std::uint64_t fences_ = 0;

  // Of this tick.
  Tick tick_{};
  std::vector<EntityId> present_;
  std::vector<EntityId> closing_;
  absl::flat_hash_set<EntityId> warming_portals_;
  Agendas agendas_;
  SessionCalls calls_{parts_.game, parts_.residents, lines_, agendas_};
  v1::Possession possession_;  // Kept for its memory.
};

}  // namespace tessera::worker
