// A game for tests to script: bodies that drift at their velocity, of whatever kinds a test adds.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera {

struct Body {
  Vec3 velocity;
  // Degrees, and degrees a second.
  double yaw = 0;
  double spin = 0;
  // How many ticks it has taken part in.
  int age = 0;
};

inline void PrintTo(const Vec3& v, std::ostream* out) { *out << v.x << ' ' << v.y << ' ' << v.z; }

MATCHER_P(IsAt, expected, "") { return Length(arg - expected) < 1e-6; }

class PuppetTest : public ::testing::Test {
 protected:
  // Four cells of 100 m along x, at 10 ticks a second.
  static constexpr const char* kStrip = R"(
[world]
tick_hz = 10
[grid]
origin = [0, -50, 0]
cell_size = [100, 100, 100]
cells = [4, 1, 1]
)";

  Kind<Body> AddKind(const std::string& name, KindOptions<Body> options = {}) {
    options.yaw_degrees = [](const Body& body) { return body.yaw; };
    return kinds_.emplace_back(game.AddKind<Body>(name, std::move(options)));
  }

  // With several workers, neighbouring authored cells are on different ones.
  void Start(const std::function<void(Seeder&)>& seed, testing::MeshOptions options = {}) {
    game.OnSeed(seed);
    game.OnTick([this](Container& container) { RunTick(container); });
    if (options.world.empty()) options.world = kStrip;
    mesh_.emplace(game, options);
    if (options.world.starts_with(kStrip)) Alternate(options.workers);
  }

  // Runs `action` in the next tick, in the container of an awake entity.
  void Do(Kind<Body> kind, EntityId id,
          const std::function<void(Container&, Entity<Body>)>& action) {
    bool done = false;
    once_ = [&](Container& container) {
      if (const auto entity = container.Find(kind, id)) {
        action(container, *entity);
        done = true;
      }
    };
    mesh().Step();
    once_ = nullptr;
    EXPECT_TRUE(done) << "no container had the entity awake";
  }

  testing::Entity<Body> Get(Kind<Body> kind, EntityId id) { return mesh().Find(kind, id).value(); }
  testing::Mesh& mesh() { return mesh_.value(); }

  Game game;
  // Runs in every container, after its bodies have moved.
  std::function<void(Container&)> script;

 private:
  void Alternate(int workers) {
    for (int cell = 0; cell < 4; ++cell) {
      mesh().Move("cell_" + std::to_string(cell) + "_0_0",
                  "w" + std::to_string(cell % workers + 1));
    }
  }

  void RunTick(Container& container) {
    for (const Kind<Body> kind : kinds_) {
      const EntityRange<Body> bodies = container.Entities(kind);
      for (auto [id, position, body] : bodies) {
        position += body.velocity * bodies.dt();
        body.yaw += body.spin * bodies.dt();
        ++body.age;
      }
    }
    if (script) script(container);
    if (once_) once_(container);
  }

  std::vector<Kind<Body>> kinds_;
  std::function<void(Container&)> once_;
  std::optional<testing::Mesh> mesh_;
};

}  // namespace tessera
