// Small games that each put one feature under load, and score it from the inside.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "tessera/game.h"
#include "tests/bench/mesh/scenes/scoreboard.h"

namespace tessera::bench {

// Something that happened, by the world's clock and by the machine's, which all workers share.
struct Moment {
  static Moment In(const Container& container) {
    return {container.tick(), std::chrono::steady_clock::now()};
  }

  Tick tick{};
  std::chrono::steady_clock::time_point time;
};

// The ticks and the time between them.
inline Score Between(const Moment& from, const Moment& to) {
  return {static_cast<float>(static_cast<std::int64_t>(Raw(to.tick) - Raw(from.tick))),
          std::chrono::duration<float, std::milli>(to.time - from.time).count()};
}

// What every scene has. It outlives the game's run.
struct Scene {
  Scoreboard& board() { return opened_board ? *opened_board : opened_board.emplace(*board_path); }

  Game game;
  // How many of its main kind of entity there are.
  Setting<int> count = game.AddSetting<int>("count", 0);
  Setting<std::string> board_path = game.AddSetting<std::string>("scoreboard", "");
  std::optional<Scoreboard> opened_board;
};

// These play on two cells of 1,000 m, with the seam at x = 0.

// Entities that each cross the seam five times a second. Scores, for each crossing, the ticks that
// it missed and the time between its turns.
void Shuttles(Scene& scene);
// Entities that move along the seam, within 4 m of it. Scores, each tick, how many a lookout on
// each side sees on the other.
void Patrols(Scene& scene);
// Entities that each send a message across the seam ten times a second. Scores the ticks and time
// that each took.
void Letters(Scene& scene, MessageOptions options);

// These play on a square of 4,096 m.

// Entities that all have timers, of which 100 in a million ring each second. Scores each waking.
// If they do not `sleep`, they are awake and do nothing.
void Sleepers(Scene& scene, bool sleep);
// Ships that sail in circles, each with 20 walkers on deck. Scores, each tick, the riders of each
// deck. Without `decks`, as many entities make the same moves on the ground.
void Ships(Scene& scene, bool decks);
// One entity visits `count` instances of the scope "dungeon" in turn, and comes home after each.
// Scores the ticks and time of each teleport. The main series has those to a loaded place.
void Teleports(Scene& scene);
// One entity runs along x at 200 m/s. Scores, for each cell that it enters, the ticks that it had
// to wait for that cell, and the time between its turns.
void Runner(Scene& scene);

}  // namespace tessera::bench
