// A small game of walkers and ships, for the replication tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "tests/unit/replication/rig.h"

namespace tessera::replication {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

inline constexpr double kRegionSize = 32;
inline constexpr int kTicksToLinger = 3 * 60;
inline constexpr std::uint64_t kSecret = 0x5ec2e75ec2e75ec2;

struct Walker {
  std::int16_t health = -5;
  std::array<char, 6> name = {'A', 'n', 'n', '\0', '#', '#'};
  std::uint64_t secret = kSecret;
  double heading = 0;
  double speed = 0;
};

struct Ship {
  double heading = 0;
};

struct Hit {
  EntityId victim{};
};

// Four cells of 100 m in a row, from (x, 0) on, and a scope.
inline v1::WorldSpec Spec(double x = 0) {
  v1::WorldSpec spec;
  spec.set_tick_hz(60);
  v1::GeometrySpec& geometry = *spec.mutable_geometry();
  geometry.set_handover_hysteresis(1);
  v1::GridSpec& grid = *geometry.mutable_grid();
  grid.mutable_origin()->set_x(x);
  grid.mutable_origin()->set_y(-50);
  grid.mutable_cell_size()->set_x(100);
  grid.mutable_cell_size()->set_y(100);
  grid.mutable_cell_size()->set_z(100);
  grid.set_cells_x(4);
  grid.set_cells_y(1);
  grid.set_cells_z(1);
  v1::ScopeSpec& cellar = *geometry.add_scopes();
  cellar.set_name("cellar");
  v1::BoxSpec& hall = *cellar.add_boxes();
  hall.set_id("hall");
  *hall.mutable_size() = grid.cell_size();
  return spec;
}

inline Vec3 Ahead(double degrees) { return Rotate(Quaternion::FromYawDegrees(degrees), {0, 0, 1}); }

// Walkers walk and ships sail, and then `script` runs.
struct Harbour {
  Harbour() {
    game.Replicate(walker, {.fields = {{"health", &Walker::health}, {"name", &Walker::name}},
                            .owner_fields = {{"secret", &Walker::secret}}});
    game.Replicate(ship);
    game.OnTick([this](Container& container) {
      for (const Entity<Walker> entity : container.Entities(walker)) {
        entity.position += Ahead(entity.state.heading) * (entity.state.speed * container.dt());
      }
      if (script) script(container);
    });
  }

  // Walkers with these ids, in order, at these places.
  std::vector<EntityId>& Seed(const std::vector<Vec3>& positions, const Walker& state = {}) {
    game.OnSeed([=, this](Seeder& seeder) {
      ids.clear();
      for (const Vec3& position : positions) ids.push_back(*seeder.Spawn(walker, position, state));
    });
    return ids;
  }

  Game game;
  Kind<Walker> walker = game.AddKind<Walker>(
      "walker", {.yaw_degrees = [](const Walker& state) { return state.heading; }});
  Kind<Ship> ship =
      game.AddKind<Ship>("ship", {.yaw_degrees = [](const Ship& state) { return state.heading; },
                                  .deck = Deck{.size = {20, 10, 30}}});
  Kind<Ship> spy = game.AddKind<Ship>("spy");
  Event<Hit> hit = game.AddEvent<Hit>("hit", {{"victim", &Hit::victim}});
  std::function<void(Container&)> script;
  std::vector<EntityId> ids;
};

inline client::SeenEntity Seen(Rig& rig, const Rig::Client& client, EntityId id) {
  return client.view.Find(id, static_cast<double>(Raw(rig.tick()))).value();
}

inline std::vector<EntityId> IdsIn(const client::View& view) {
  std::vector<EntityId> ids;
  for (const client::SeenEntity& entity : view.Entities(0)) ids.push_back(entity.id);
  return ids;
}

}  // namespace tessera::replication
