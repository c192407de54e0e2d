// A game behaves the same on one worker and on several, while its containers are moved about.
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera {
namespace {

constexpr const char* kSquare = R"(
[world]
tick_hz = 20
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 10]
cells = [4, 1, 4]
[[container]]
id = "fountain"
center = [20, 0, 20]
size = [6, 6, 6]
yaw = 30
)";

// Everything that happens to a gossip, and the order in which it happens, ends up in its memory.
struct Gossip {
  std::uint64_t memory = 0;
  EntityId confidant{};

  void Remember(std::uint64_t fact) { memory = Random(memory).Fork(fact).Bits(); }
};

struct Rumour {
  std::uint64_t gist = 0;
  EntityId about{};
};

class Town {
 public:
  Town() {
    game.OnSeed([this](Seeder& seeder) { Seed(seeder); });
    game.OnTick([this](Container& container) {
      // The order of the entities in their container counts too.
      std::uint64_t place_in_line = 0;
      for (const Entity<Gossip> self : container.Entities(gossip)) {
        self.state.Remember(++place_in_line);
        Listen(container, self);
        Act(container, self);
      }
    });
    game.OnMessage(
        gossip, rumour,
        [this](Container& container, Entity<Gossip> self, const Message<Rumour>& message) {
          self.state.Remember(message.body.gist + Raw(container.tick()));
          if (message.in_reply_to) return;
          container.Reply(message, rumour, {self.state.memory});
          if (message.body.about != self.id) self.state.confidant = message.body.about;
        });
    game.OnUndelivered(
        gossip, rumour,
        [](Container& container, Entity<Gossip> self, const Undelivered<Rumour>& failure) {
          self.state.Remember(Raw(failure.cause) + Raw(container.tick()));
          if (self.state.confidant == failure.to) self.state.confidant = self.id;
        });
  }

  Game game;
  Kind<Gossip> gossip = game.AddKind<Gossip>("gossip", {.wakes_sleepers = true});
  MessageType<Rumour> rumour = game.AddMessage<Rumour>("rumour");

 private:
  void Seed(Seeder& seeder) const {
    Random random(7);
    EntityId previous{};
    for (int i = 0; i < 120; ++i) {
      const Vec3 position{random.Uniform(0, 40), 0, random.Uniform(0, 40)};
      previous = seeder.Spawn(gossip, position, {.confidant = previous}).value();
    }
  }

  // Neighbours come in no particular order, so they are added up.
  void Listen(const Container& container, Entity<Gossip> self) const {
    std::uint64_t murmur = 0;
    container.ForEachNear(gossip, self.position, 3,
                          [&](const Neighbour<Gossip>& other) { murmur += other.state.memory; });
    self.state.Remember(murmur);
  }

  void Act(Container& container, Entity<Gossip> self) const {
    Random random = container.RandomFor(self.id).Fork(self.state.memory);
    self.position.x = std::clamp(self.position.x + random.Uniform(-3, 3), 0.0, 40.0);
    self.position.z = std::clamp(self.position.z + random.Uniform(-3, 3), 0.0, 40.0);
    while (self.state.confidant != EntityId{} && random.Chance(0.3)) {
      container.Send(rumour, self.id, self.state.confidant, {random.Bits(), self.id});
    }
    if (random.Chance(0.02)) container.Sleep(self.id, {.seconds = 1, .visitor_within = 1});
    if (random.Chance(0.002)) container.Despawn(self.id);
  }
};

auto StateOf(const testing::Mesh& mesh, const Town& town) {
  std::vector<std::tuple<EntityId, std::uint64_t, double, double, std::string, bool>> state;
  for (const auto& entity : mesh.Entities(town.gossip)) {
    state.emplace_back(entity.id, entity.state.memory, entity.position.x, entity.position.z,
                       entity.container, entity.asleep);
  }
  return state;
}

TEST(DeterminismTest, MovementAndMessagesReachTheSameStateOnOneWorkerAndOnFour) {
  constexpr int kTicks = 200;
  const Town town;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    testing::Mesh one(town.game, {.world = kSquare, .workers = 1});
    testing::Mesh four(town.game, {.world = kSquare, .workers = 4, .seed = seed});
    const std::vector<std::string> containers = four.Containers();
    Random random(seed);
    int moves = 0;
    for (int tick = 1; tick <= kTicks; ++tick) {
      for (int attempt = 0; attempt < 3; ++attempt) {
        const std::string& container = containers[random.Below(containers.size())];
        const std::string worker = four.Workers()[random.Below(4)];
        if (four.OwnerOf(container) != worker && four.StartMove(container, worker)) ++moves;
      }
      one.Step();
      four.Step();
      ASSERT_EQ(StateOf(one, town), StateOf(four, town)) << "seed " << seed << ", tick " << tick;
    }
    EXPECT_GT(moves, kTicks);
    EXPECT_LT(one.Entities(town.gossip).size(), 110);
  }
}

}  // namespace
}  // namespace tessera
