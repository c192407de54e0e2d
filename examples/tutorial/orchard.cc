#include "orchard.h"

#include <algorithm>
#include <optional>

namespace {

using tessera::Container;
using tessera::Entity;
using tessera::Message;
using tessera::Neighbour;
using tessera::Undelivered;
using tessera::Vec3;

constexpr double kSide = 200;
constexpr double kSight = 20;
constexpr double kReach = 12;
constexpr double kSpeed = 10;

struct Shake {};

struct Apples {
  int count = 0;
};

void Wander(Container& container, Entity<Picker> self) {
  tessera::Random random = container.RandomFor(self.id);
  if (random.Chance(container.dt() / 3)) {
    self.state.velocity = {random.Uniform(-kSpeed, kSpeed), 0, random.Uniform(-kSpeed, kSpeed)};
  }
  self.position += self.state.velocity * container.dt();
  self.position.x = std::clamp(self.position.x, 0.0, kSide);
  self.position.z = std::clamp(self.position.z, 0.0, kSide);
}

struct Sighting {
  tessera::EntityId tree;
  Vec3 way;
};

std::optional<Sighting> FindApples(const Container& container, tessera::Kind<Tree> trees,
                                   const Vec3& position) {
  std::optional<Sighting> nearest;
  container.ForEachNear(trees, position, kSight, [&](const Neighbour<Tree>& tree) {
    const Vec3 way = tree.position - position;
    if (tree.state.apples == 0 || (nearest && Length(nearest->way) < Length(way))) return;
    nearest = Sighting{tree.id, way};
  });
  return nearest;
}

}  // namespace

tessera::Game MakeOrchard() {
  tessera::Game game;
  const auto trees = game.AddKind<Tree>("tree");
  const auto pickers = game.AddKind<Picker>("picker");
  const auto crew = game.AddSetting<int>("pickers", 20, {.min = 1, .max = 10'000});

  game.OnSeed([=](tessera::Seeder& seeder) {
    tessera::Random random(1);
    const auto anywhere = [&] {
      return Vec3{random.Uniform(0, kSide), 0, random.Uniform(0, kSide)};
    };
    for (int i = 0; i < 100; ++i) seeder.Spawn(trees, anywhere());
    for (int i = 0; i < *crew; ++i) seeder.Spawn(pickers, anywhere());
  });

  const auto shake = game.AddMessage<Shake>("shake");
  const auto apples = game.AddMessage<Apples>("apples", {.durable = true});

  game.OnTick([=](Container& container) {
    for (const Entity<Picker> self : container.Entities(pickers)) {
      const std::optional<Sighting> seen = FindApples(container, trees, self.position);
      if (!seen) {
        Wander(container, self);
      } else if (Length(seen->way) > kReach) {
        self.position += seen->way * (kSpeed * container.dt() / Length(seen->way));
      } else {
        container.Send(shake, self.id, seen->tree);
      }
    }
    for (const Entity<Tree> self : container.Entities(trees)) container.Sleep(self.id);
  });

  game.OnMessage(trees, shake, [=](Container& container, auto tree, const Message<Shake>& message) {
    if (tree.state.apples > 0 && container.Reply(message, apples, {1})) --tree.state.apples;
  });
  game.OnMessage(pickers, apples, [](Container&, auto picker, const Message<Apples>& message) {
    picker.state.apples += message.body.count;
  });
  game.OnUndelivered(trees, apples, [](Container&, auto tree, const Undelivered<Apples>& failed) {
    tree.state.apples += failed.body.count;
  });
  return game;
}
