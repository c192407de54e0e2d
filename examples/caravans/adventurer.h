// The kind of the players' characters.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "examples/caravans/atlas.h"
#include "tessera/game.h"

namespace caravans {

// UTF-8, padded with zeros.
using Name = std::array<char, 24>;
using TownName = std::array<char, 32>;

// `text` must not be cut in the middle of a character by the array's end.
template <typename Text>
Text Padded(std::string_view text) {
  Text padded{};
  std::ranges::copy(text.substr(0, padded.size()), padded.begin());
  return padded;
}

// What changes often, or is shown to clients. The rest is in the character's record: chronicle.h.
struct Adventurer {
  // In metres a second.
  float velocity_x = 0;
  float velocity_z = 0;
  float yaw_degrees = 0;
  // Nobody starts with any, so that a new character makes no gold.
  std::uint32_t gold = 0;
  // The record has the time that was played until then.
  tessera::Tick chronicled_at{};
  float unchronicled_seconds_walked = 0;
  TownIndex destination = 0;
  // The town that it is in, or kNoTown.
  TownIndex town = kNoTown;
  Name name{};

  // From the record, for its player to see.
  TownName objective{};
  float objective_x = 0;
  float objective_z = 0;
  std::uint32_t towns_visited = 0;
  std::uint32_t day = 0;
  std::uint8_t hour = 0;
};

inline tessera::Kind<Adventurer> AddAdventurers(tessera::Game& game) {
  const auto kind = game.AddKind<Adventurer>(
      "adventurer", {.findable = false,
                     .yaw_degrees = [](const Adventurer& state) { return state.yaw_degrees; },
                     .rides = false});
  game.Replicate(kind, {.fields = {{"name", &Adventurer::name}},
                        .owner_fields = {{"gold", &Adventurer::gold},
                                         {"towns_visited", &Adventurer::towns_visited},
                                         {"day", &Adventurer::day},
                                         {"hour", &Adventurer::hour},
                                         {"objective", &Adventurer::objective},
                                         {"objective_x", &Adventurer::objective_x},
                                         {"objective_z", &Adventurer::objective_z}}});
  return kind;
}

}  // namespace caravans
