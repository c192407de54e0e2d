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
#include "worker/sim/residents.h"

namespace tessera::worker {
namespace {

constexpr WorkerId kSelf{1};
constexpr WorkerId kPeer{2};

// Its size is no multiple of a word, and more than a block.
using Blob = std::array<std::byte, 39>;

using Snapshot = std::map<EntityId, std::pair<Bits, std::vector<std::byte>>>;

void Note(EntityId id, const Vec3& position, std::span<const std::byte> state, Snapshot& snapshot) {
  const std::vector bytes(state.begin(), state.end());
  EXPECT_TRUE(snapshot.try_emplace(id, std::bit_cast<Bits>(position), bytes).second);
}

// Entities that come, go, and change their rows, tables and values at random, and the frames that
// tell of them.
class RandomSender {
 public:
  RandomSender(const Game& game, std::uint64_t seed)
      : residents_(game.declarations().kinds),
        outlet_(game.declarations().kinds, 1),
        random_(seed) {}

  std::string NextFrame() {
    for (std::uint64_t number = 1; number <= kCount; ++number) {
      if (!IsStill(EntityId{number}) || random_.Chance(0.3)) Change(EntityId{number});
    }
    sent.clear();
    for (std::uint64_t number = 1; number <= kCount; ++number) {
      const std::optional<Resident> entity = residents_.Find(EntityId{number});
      if (!entity || (!IsStill(entity->id()) && random_.Chance(0.1))) continue;
      const Sighting sighting = SightingOf(*entity->table, entity->row);
      Note(sighting.id, sighting.position, sighting.state, sent);
      if (IsStill(sighting.id)) continue;
      outlet_.Offer(*entity->table, entity->row);
      if (random_.Chance(0.1)) outlet_.Offer(*entity->table, entity->row);
    }
    return std::string(outlet_.Compose(Tick{++tick_}, [&](EntityId id) {
      const std::optional<Resident> still = residents_.Find(id);
      return still ? std::optional(SightingOf(*still->table, still->row)) : std::nullopt;
    }));
  }

  Hops HopsOf(EntityId id) const {
    const Resident entity = residents_.Find(id).value();
    return entity.table->hops()[entity.row];
  }

  Snapshot sent;

 private:
  static constexpr std::uint64_t kCount = 30;
  static bool IsStill(EntityId id) { return Raw(id) % 4 == 0; }

  void Change(EntityId id) {
    std::optional<Resident> entity = residents_.Find(id);
    if (entity && random_.Chance(0.2)) {
      entity->table->Remove(entity->row);
      entity.reset();
      outlet_.RemoveStill(id);
      if (random_.Chance(0.5)) return;
    }
    if (!entity) {
      const Blob blob{};
      containers_[random_.Below(containers_.size())]->contents.ground().TableAt({}).Add(
          id, random_.Below(2), {}, &blob);
      entity = residents_.Find(id);
    }
    Vec3& position = entity->table->EditPosition(entity->row);
    position.x += 0.1;
    if (random_.Chance(0.3)) position.z = std::bit_cast<double>(random_.Below(~0ULL));
    entity->table->EditState(entity->row)[random_.Below(sizeof(Blob))] =
        static_cast<std::byte>(random_.Below(3));
    if (IsStill(id)) outlet_.UpdateStill(id);
  }

  Residents residents_;
  std::array<OpenContainer*, 4> containers_ = {
      &residents_.Open(ContainerKey{0}), &residents_.Open(ContainerKey{1}),
      &residents_.Open(ContainerKey{2}), &residents_.Open(ContainerKey{3})};
  Outlet outlet_;
  Random random_;
  std::uint64_t tick_ = 0;
};

struct Receiver {
  explicit Receiver(const Game& game) : layouts(game.declarations().kinds) {}

  Snapshot Seen() {
    Snapshot seen;
    gallery.NoteResidents();
    directory.stirred.clear();
    gallery.ForEach([&](const Ghost& ghost) {
      if (ghost.role == Ghost::Role::kMoving) return;
      Note(ghost.sighting.id, ghost.sighting.position, ghost.sighting.state, seen);
    });
    std::vector<GhostColumns> moving;
    inlet.ListSeen(moving);
    for (const GhostColumns& ghosts : moving) {
      const std::size_t size = ghosts.states.size() / ghosts.ids.size();
      for (std::size_t index = 0; index < ghosts.ids.size(); ++index) {
        Note(ghosts.ids[index], ghosts.positions[index], ghosts.states.subspan(index * size, size),
             seen);
      }
    }
    return seen;
  }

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
    ASSERT_EQ(receiver.Seen(), sender.sent);
    for (const auto& [id, original] : sender.sent) {
      ASSERT_EQ(receiver.gallery.Find(id)->sighting.hops, sender.HopsOf(id));
    }
  }
}

TEST(GhostFramesTest, AResidentHidesItsGhostForAsLongAsItStays) {
  const Game game = BlobGame();
  RandomSender sender(game, 1);
  Receiver receiver(game);
  Random random(2);
  for (int tick = 0; tick < 200; ++tick) {
    receiver.inlet.Read(sender.NextFrame());
    const EntityId id{1 + random.Below(8)};
    if (receiver.directory.entries.erase(id) == 0) receiver.directory.entries[id] = {};
    receiver.directory.stirred.push_back(id);
    for (const auto& [resident, entry] : receiver.directory.entries) sender.sent.erase(resident);
    ASSERT_EQ(receiver.Seen(), sender.sent);
  }
}

TEST(GhostFramesTest, NewGhostsWaitForRoomAndOldOnesKeepTheirs) {
  const Game game = BlobGame();
  Residents residents(game.declarations().kinds);
  Table& table = residents.Open(ContainerKey{0}).contents.ground().TableAt({});
  const Blob blob{};
  for (std::uint64_t number = 1; number <= 4; ++number) table.Add(EntityId{number}, 0, {}, &blob);
  const std::array kinds = {PeerKind{sizeof(Blob), 0}};
  constexpr std::size_t kRoomForTwo = 2 * WeightOf(sizeof(Blob));
  Receiver receiver(game);
  TroopWriter writer;
  TroopReader reader(kPeer, receiver.gallery);
  const auto send = [&](std::initializer_list<std::uint32_t> rows) {
    for (const std::uint32_t row : rows) writer.Offer(table, row);
    ByteWriter out;
    writer.Write(kRoomForTwo, out);
    ByteReader in(out.view());
    reader.Read(kinds, kRoomForTwo, in);
    EXPECT_TRUE(in.ok());
    std::set<std::uint64_t> ids;
    reader.ForEach([&](const Ghost& ghost) { ids.insert(Raw(ghost.sighting.id)); });
    return ids;
  };
  EXPECT_THAT(send({3}), testing::ElementsAre(4));
  EXPECT_THAT(send({0, 1, 2, 3}), testing::ElementsAre(1, 4));
  send({1, 2, 3});
  EXPECT_THAT(send({1, 2, 3}), testing::ElementsAre(2, 4));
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
      for (const auto& [id, ghost] : receiver.Seen()) EXPECT_EQ(ghost.second.size(), sizeof(Blob));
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
  workers()[1].links.RemovePeer(TwoWorkers::IdOf(0), Instant());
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
