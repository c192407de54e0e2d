// What a worker keeps for each container that it simulates.
#pragma once

#include <cstdint>
#include <vector>

#include "common/ids.h"
#include "common/time.h"
#include "worker/sim/contents.h"
#include "worker/sim/cost_meter.h"
#include "worker/sim/save_history.h"

namespace tessera::worker {

struct OpenContainer {
  OpenContainer(ContainerKey key, Layouts& layouts, Directory& directory)
      : key(key), contents(key, layouts, &directory) {}

  // Many are found sooner by a look at all.
  void NoteStray(EntityId id) {
    constexpr std::size_t kMostStrays = 256;
    any_may_stray |= strays.size() == kMostStrays;
    if (!any_may_stray) strays.push_back(id);
  }

  const ContainerKey key;
  Contents contents;
  // The carried floors as of the latest SurveyDecks, each after the floor that its carrier is on.
  std::vector<Floor*> decks;
  // Entities have come or gone since then.
  bool is_rearranged = true;
  // Entities that do not move by themselves, and may be outside its box: these, or any of them.
  std::vector<EntityId> strays;
  bool any_may_stray = true;
  // As of the latest sweep of wants, something in it or near it keeps it loaded.
  bool anchored = true;
  std::uint64_t ticks_run = 0;
  // Of the latest tick, by the cheap clock, with its decks.
  Duration elapsed{};
  CostMeter cost;
  // The game's hold lasts until this tick.
  Tick held_until{};
  SaveHistory saves;
};

}  // namespace tessera::worker
