#include "tests/bench/replication/crowd.h"

#include <cmath>
#include <cstdlib>
#include <numbers>

#include "common/config/world_file.h"

namespace tessera::replication {
namespace {

double YawOf(const Walker& walker) {
  return std::atan2(walker.velocity_x, walker.velocity_z) * 180 / std::numbers::pi;
}

void Turn(Walker& walker, double degrees) {
  const Vec3 velocity =
      Rotate(Quaternion::FromYawDegrees(degrees), {walker.velocity_x, 0, walker.velocity_z});
  walker.velocity_x = static_cast<float>(velocity.x);
  walker.velocity_z = static_cast<float>(velocity.z);
}

void Walk(const Crowd& crowd, const Container& container, Entity<Walker> entity) {
  Walker& walker = entity.state;
  Random random = container.RandomFor(entity.id);
  if (random.Uniform() < crowd.chance) {
    Turn(walker, random.Uniform(10, 45) * (random.Uniform() < 0.5 ? -1 : 1));
    walker.turned = container.tick();
  }
  const auto keep_inside = [&](double along, float& velocity) {
    if ((along < 0 && velocity < 0) || (along > crowd.side && velocity > 0)) velocity = -velocity;
  };
  keep_inside(entity.position.x, walker.velocity_x);
  keep_inside(entity.position.z, walker.velocity_z);
  entity.position += Vec3{walker.velocity_x, 0, walker.velocity_z} * container.dt();
}

}  // namespace

Game GameOf(const Crowd& crowd) {
  Game game;
  const auto kind = game.AddKind<Walker>("walker", {.findable = false, .yaw_degrees = YawOf});
  game.Replicate(kind);
  game.OnSeed([=](Seeder& seeder) {
    Random random(1);
    for (int made = 0; made < crowd.count; ++made) {
      Walker walker{.velocity_z = static_cast<float>(random.Uniform(crowd.slowest, crowd.fastest))};
      Turn(walker, random.Uniform(0, 360));
      seeder.Spawn(kind, {random.Uniform(0, crowd.side), 0, random.Uniform(0, crowd.side)}, walker);
    }
  });
  game.OnTick([=](Container& container) {
    for (const Entity<Walker> entity : container.Entities(kind)) Walk(crowd, container, entity);
  });
  return game;
}

v1::WorldSpec MapSpec() {
  v1::WorldSpec spec = LoadWorldFile(TESSERA_EXAMPLES "/caravans/world.toml").value().world();
  spec.clear_game();
  spec.set_tick_hz(kTickHz);
  return spec;
}

void DeliverTick(Rig& rig) {
  if (!rig.Deliver(0)) std::abort();
}

void Decode(Rig::Client& client) {
  if (!client.view.Apply(client.section)) std::abort();
}

}  // namespace tessera::replication
