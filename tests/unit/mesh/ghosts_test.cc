// Ghosts on the wire, and with peers that are slow, gone, different or broken.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <set>

#include "common/config/world_file.h"
#include "tests/unit/mesh/two_workers.h"
#include "worker/ghosts/inlet.h"
#include "worker/ghosts/outlet.h"

namespace tessera::worker {
namespace {

constexpr WorkerId kSelf{1};
constexpr WorkerId kPeer{2};

// Its size is no multiple of a word, and more than a block.
using Blob = std::array<std::byte, 39>;

// Entities that come, go and change at random, and the frames that tell of them.
class RandomSender {
 public:
  RandomSender(const Game& game, std::uint64_t seed)
      : outlet_(game.declarations().kinds, 1), random_(seed) {}

  std::string NextFrame() {
    for (std::uint64_t number = 1; number <= 20; ++number) {
      const EntityId id{number};
      const bool still = number % 4 == 0;
      if (random_.Chance(0.1)) {
        entities.erase(id);
        outlet_.RemoveStill(id);
      } else if (!still || random_.Chance(0.2)) {
        Change(id, entities[id]);
        still ? outlet_.UpdateStill(id) : outlet_.Offer(entities[id].sighting);
      }
    }
    return std::string(outlet_.Compose(Tick{++tick_}, [&](EntityId id) {
      return entities.contains(id) ? std::optional(entities[id].sighting) : std::nullopt;
    }));
  }

  struct Original {
    Sighting sighting;
    Blob state{};
  };
  std::map<EntityId, Original> entities;

 private:
  void Change(EntityId id, Original& entity) {
    entity.sighting.id = id;
    entity.sighting.state = entity.state;
    entity.sighting.position.x += 0.1;
    if (random_.Chance(0.3))
      entity.sighting.position.z = std::bit_cast<double>(random_.Below(~0ULL));
    if (random_.Chance(0.1)) ++entity.sighting.hops;
    entity.state[random_.Below(entity.state.size())] = static_cast<std::byte>(random_.Below(3));
  }

  Outlet outlet_;
  Random random_;
  std::uint64_t tick_ = 0;
};

struct Receiver {
  explicit Receiver(const Game& game) : layouts(game.declarations().kinds) {}

  Layouts layouts;
  Directory directory;
  Gallery gallery{directory};
  Farewells farewells{kSelf, gallery, 8};
  Inlet inlet{kPeer, layouts, gallery, farewells};
};

Game BlobGame() {
  Game game;
  game.AddKind<Blob>("blob");
  return game;
}

TEST(GhostFramesTest, CarryEveryBitOfPositionAndState) {
  const Game game = BlobGame();
  RandomSender sender(game, 1);
  Receiver receiver(game);
  for (int tick = 0; tick < 500; ++tick) {
    receiver.inlet.Read(sender.NextFrame());
    ASSERT_EQ(receiver.gallery.size(), sender.entities.size());
    for (const auto& [id, original] : sender.entities) {
      const Sighting copy = receiver.gallery.Find(id)->sighting();
      using Bits = std::array<std::uint64_t, 3>;
      ASSERT_EQ(std::bit_cast<Bits>(copy.position),
                std::bit_cast<Bits>(original.sighting.position));
      ASSERT_TRUE(std::ranges::equal(copy.state, original.state));
      ASSERT_EQ(copy.hops, original.sighting.hops);
    }
  }
}

TEST(GhostFramesTest, DamagedOnesLeaveOnlyWellFormedGhostsOrNone) {
  const Game game = BlobGame();
  int broken = 0;
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    RandomSender sender(game, seed);
    Receiver receiver(game);
    Random random = Random(seed).Fork(1);
    for (int tick = 0; tick < 8; ++tick) {
      std::string frame = sender.NextFrame();
      while (random.Chance(0.3))
        frame[random.Below(frame.size())] = static_cast<char>(random.Below(256));
      if (random.Chance(0.03)) frame.resize(random.Below(frame.size()));
      if (random.Chance(0.03)) frame.insert(random.Below(frame.size() + 1), 9, '\xff');
      receiver.inlet.Read(frame);
      receiver.farewells.Expire([](WorkerId worker) { return worker == kSelf; });
      receiver.gallery.ForEach(
          [](const Ghost& ghost) { EXPECT_EQ(ghost.sighting().state.size(), sizeof(Blob)); });
    }
    if (!receiver.inlet.is_broken()) continue;
    ++broken;
    EXPECT_EQ(receiver.gallery.size(), 0);
  }
  EXPECT_GT(broken, 50);
}

TEST(GhostFramesTest, KindsOfAnotherBuildAreIgnored) {
  const Game game = BlobGame();
  std::array<Game, 3> builds;
  builds[0].AddKind<Blob>("other");
  builds[1].AddKind<Blob>("blob", {.version = 2});
  builds[2].AddKind<int>("blob");
  for (const Game& build : builds) {
    RandomSender sender(game, 1);
    Receiver receiver(build);
    for (int tick = 0; tick < 10; ++tick) receiver.inlet.Read(sender.NextFrame());
    EXPECT_FALSE(receiver.inlet.is_broken());
    EXPECT_EQ(receiver.gallery.size(), 0);
  }
}

// The first worker has a sleeper and a waker by the seam, and the second looks at them.
class GhostPeersTest : public testing::Test {
 protected:
  GhostPeersTest() {
    game_.OnSeed([this](Seeder& seeder) {
      seeder.Sleep(*seeder.Spawn(kind_, {98, 0, 50}));
      seeder.Spawn(kind_, {99, 0, 50});
    });
    game_.OnTick([this](Container& container) {
      for (const Entity<Tick> entity : container.Entities(kind_)) entity.state = container.tick();
      if (container.id() != "cell_1_0_0") return;
      seen_.clear();
      container.ForEachNear(kind_, {100, 0, 50}, 4,
                            [&](const Neighbour<Tick>& other) { seen_.insert(Raw(other.state)); });
    });
    const auto config = ParseWorldFile(
        "world.tick_hz = 20\ngrid = {origin = [0, -50, 0], cell_size = [100, 100, 100], "
        "cells = [2, 1, 1]}",
        "world", {});
    const auto no_time = [] { return Duration(); };
    workers_.emplace(
        std::array<const Game*, 2>{&game_, &game_}, config.value().world(),
        [](const Cell& cell) { return cell.x; },
        SimulationHost{[this] { return EntityId{++last_id_}; }, no_time, no_time});
    workers().Step(5);
  }

  TwoWorkers& workers() { return *workers_; }

  Game game_;
  Kind<Tick> kind_ = game_.AddKind<Tick>("thing");
  std::multiset<std::uint64_t> seen_;
  std::uint64_t last_id_ = 0;
  std::optional<TwoWorkers> workers_;
};

TEST_F(GhostPeersTest, ASleeperIsSentOnce) {
  EXPECT_THAT(seen_, testing::ElementsAre(0, 4));
  EXPECT_EQ(workers()[0].ghosts.stats().updates, 1 + 5);
  EXPECT_EQ(workers()[1].ghosts.WorkerOf(EntityId{1}), TwoWorkers::IdOf(0));
}

TEST_F(GhostPeersTest, ASilentPeersGhostsGoAfterHalfASecondAndComeBackWithIt) {
  workers()[0].stalled = true;
  workers().Step(10);
  EXPECT_THAT(seen_, testing::ElementsAre(0, 5));
  workers().Step();
  EXPECT_THAT(seen_, testing::IsEmpty());
  workers()[0].stalled = false;
  workers().Step(2);
  EXPECT_THAT(seen_, testing::ElementsAre(0, 17));
}

TEST_F(GhostPeersTest, AFencedPeersGhostsGoAtOnce) {
  workers()[0].stalled = true;
  workers()[1].links.RemovePeer(TwoWorkers::IdOf(0));
  workers()[1].ghosts.OnUpdate({});
  workers().Step();
  EXPECT_THAT(seen_, testing::IsEmpty());
}

TEST_F(GhostPeersTest, APeerThatIsNotKeepingUpIsSentNothingUntilItIs) {
  workers()[1].stalled = true;
  workers().Step(15);
  const std::uint64_t bytes = workers()[0].ghosts.stats().bytes;
  workers().Step(75);
  EXPECT_EQ(workers()[0].ghosts.stats().bytes, bytes);
  workers()[1].stalled = false;
  workers().Step(5);
  EXPECT_THAT(seen_, testing::ElementsAre(0, 99));
}

}  // namespace
}  // namespace tessera::worker
