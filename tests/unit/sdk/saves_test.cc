// What snapshots hold, and how saved entities are read by a later build of the game.
#include <algorithm>

#include "common/status.h"
#include "tests/unit/sdk/test_world.h"

namespace tessera::worker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

// West holds things 1 to 10, and the first snapshot has been taken.
class SnapshotTest : public testing::Test {
 protected:
  void SetUp() override {
    world_.Start(game_, {kWest, kMiddle});
    for (std::uint64_t id = 1; id <= 10; ++id) Put({id, kInWest, BytesOf(0)});
    ASSERT_TRUE(Snapshot().whole);
  }

  void Put(const Row& row) { world_->Insert(BatchOf(kWest, {row})); }

  std::vector<v1::Batch> Change(Kind<int> kind, std::uint64_t id,
                                const std::function<void(Entity<int>)>& change) {
    game_.OnTick([&](Container& container) {
      for (const Entity<int> entity : container.Entities(kind)) {
        if (Raw(entity.id) == id) change(entity);
      }
    });
    std::vector<v1::Batch> outbound = world_.RunTick();
    game_.OnTick(nullptr);
    return outbound;
  }

  static void Increment(Entity<int> entity) { ++entity.state; }

  ContainerChanges Snapshot(ContainerKey container = kWest, bool everything = false) {
    return world_->Snapshot(container, everything).value_or(ContainerChanges{});
  }

  Game game_;
  Kind<int> thing_ = game_.AddKind<int>("thing");
  Kind<int> tree_ = game_.AddKind<int>("tree", {.save_seconds = 5});
  Kind<int> spark_ = game_.AddKind<int>("spark", {.transient = true});
  TestWorld world_;
};

TEST_F(SnapshotTest, IsNothingWhenNothingChanged) {
  world_.RunTicks(3);
  EXPECT_FALSE(world_->Snapshot(kWest, true).has_value());
  EXPECT_FALSE(world_->Snapshot(kMiddle, true).has_value());
}

TEST_F(SnapshotTest, DeltaHoldsOnlyWhatChangedOrWent) {
  Change(thing_, 2, Increment);
  Change(thing_, 3, [](Entity<int> entity) { entity.position.z += 1; });
  Change(thing_, 4, [](Entity<int> entity) { entity.position = kInEast; });
  const ContainerChanges changes = Snapshot();
  EXPECT_FALSE(changes.whole);
  EXPECT_EQ(changes.entities_written, 2);
  EXPECT_THAT(IdsOf(Parsed(changes.batch)), ElementsAre(2, 3));
  EXPECT_THAT(Parsed(changes.batch).removed(), ElementsAre(4));
}

TEST_F(SnapshotTest, IsWholeWhenMostChanged) {
  for (std::uint64_t id = 1; id <= 9; ++id) Change(thing_, id, Increment);
  const ContainerChanges changes = Snapshot();
  EXPECT_TRUE(changes.whole);
  EXPECT_EQ(changes.entities_written, 9);
  EXPECT_EQ(EntityCount(Parsed(changes.batch)), 10);
}

TEST_F(SnapshotTest, IsWholeOnceTheDeltasHaveOutgrownIt) {
  int deltas = 0;
  for (; deltas < 20; ++deltas) {
    Change(thing_, 1, Increment);
    if (Snapshot().whole) break;
  }
  EXPECT_GT(deltas, 2);
  EXPECT_LE(deltas, 10);
}

TEST_F(SnapshotTest, PassersByAreNotRemembered) {
  for (std::uint64_t id = 50; id < 100; ++id) {
    Put({id, kInEast, BytesOf(0)});
    ASSERT_EQ(world_.RunTick().size(), 1);
  }
  EXPECT_FALSE(world_->Snapshot(kWest, true).has_value());
}

TEST_F(SnapshotTest, EntityThatComesBackUnchangedIsSavedWithItsNewHops) {
  Change(thing_, 1, [](Entity<int> entity) { entity.position = kInEast; });
  const Row back{.id = 1, .position = kInWest, .state = BytesOf(0), .hops = 2};
  Put(back);
  EXPECT_THAT(RowsOf(Parsed(Snapshot().batch)), ElementsAre(back));
}

TEST_F(SnapshotTest, KindSavedLessOftenWaitsUntilItIsDueOrEverythingIsAskedFor) {
  Put({20, kInWest, BytesOf(0), "tree"});
  EXPECT_EQ(Snapshot().entities_written, 1);
  Change(tree_, 20, Increment);
  EXPECT_EQ(Snapshot().entities_written, 0);
  world_.RunTicks(50);
  EXPECT_EQ(Snapshot().entities_written, 1);
  Change(tree_, 20, Increment);
  EXPECT_EQ(Snapshot().entities_written, 0);
  EXPECT_EQ(Snapshot(kWest, /*everything=*/true).entities_written, 1);
}

TEST_F(SnapshotTest, ChangeOfContainerNeverWaits) {
  Put({20, kInWest, BytesOf(0), "tree"});
  Snapshot();
  Change(tree_, 20, [](Entity<int> entity) { entity.position = kInMiddle; });
  EXPECT_THAT(Parsed(Snapshot(kWest).batch).removed(), ElementsAre(20));
  EXPECT_THAT(IdsOf(Parsed(Snapshot(kMiddle).batch)), ElementsAre(20));
}

TEST_F(SnapshotTest, TransientEntitiesTravelFlaggedButAreNeverSaved) {
  const Row staying{20, kInWest, BytesOf(0), "spark", 1, 0, true};
  const Row leaving{21, kInEast, BytesOf(0), "spark", 1, 0, true};
  Put(staying);
  Put(leaving);
  EXPECT_THAT(RowsOf(world_.RunTick().at(0)), ElementsAre(leaving));
  EXPECT_FALSE(world_->Snapshot(kWest, true).has_value());
  EXPECT_THAT(RowsOf(world_->HandOver(kWest)), testing::Contains(staying));
}

TEST_F(SnapshotTest, DamagedSaveOpensNothing) {
  v1::Batch uneven = BatchOf(kEast, {{30, kInEast, BytesOf(0)}});
  const std::string good = uneven.SerializeAsString();
  uneven.mutable_blocks(0)->clear_hops();
  world_->Prepare(kEast);
  EXPECT_THAT(MessageOf(world_->Open(kEast, std::vector<std::string>{good, "\xff\xff"})),
              HasSubstr("a saved batch cannot be read"));
  EXPECT_THAT(MessageOf(world_->Open(kEast, std::vector{uneven.SerializeAsString()})),
              HasSubstr("differ in length"));
  EXPECT_EQ(world_->Sample().containers.size(), 2);
}

// Version 3 of "thing" is a double. Older ones were ints, and a negative one cannot be converted.
class VersionTest : public testing::Test {
 protected:
  void SetUp() override {
    const auto migrate = [](const OldState& old) -> std::optional<double> {
      const std::optional<int> value = old.As<int>();
      if (!value || *value < 0) return std::nullopt;
      return *value + old.version / 10.0;
    };
    const auto thing = game_.AddKind<double>("thing", {.version = 3, .migrate = migrate});
    game_.AddKind<int>("rock", {.version = 2});
    game_.AddKind<int>("spark", {.transient = true});
    game_.OnTick([this, thing](Container& container) {
      for (const double state : container.Entities(thing).states()) seen_.push_back(state);
    });
    world_.Start(game_, {});
  }

  Game game_;
  TestWorld world_;
  std::vector<double> seen_;
};

TEST_F(VersionTest, OlderStateIsMigratedOnOpenAndOnInsertAndThenSaved) {
  world_.Open(kWest, {BatchOf(kWest, {{1, kInWest, BytesOf(5), "thing", 1}}).SerializeAsString()});
  EXPECT_THAT(RowsOf(Parsed(world_->Snapshot(kWest, false).value_or(ContainerChanges{}).batch)),
              ElementsAre(Row{1, kInWest, BytesOf(5.1), "thing", 3}));
  world_->Insert(BatchOf(kWest, {{2, kInWest, BytesOf(6), "thing", 2}}));
  world_.RunTick();
  EXPECT_THAT(seen_, ElementsAre(5.1, 6.2));
}

TEST_F(VersionTest, UnreadableEntitiesLieDormantUnchangedAndSaved) {
  const std::vector<Row> unreadable = {
      {1, kInEast, "mystery", "dragon", 1, 7},  // An unknown kind, outside its container too.
      {2, kInWest, BytesOf(1.0), "thing", 4},   // A newer version.
      {3, kInWest, BytesOf(1), "thing", 3},     // The same version with another size.
      {4, kInWest, BytesOf(-1), "thing", 1},    // Turned down by migrate.
      {5, kInWest, BytesOf(1), "rock", 1},      // No migrate.
      {6, kInWest, "", "void", 1}};
  world_.Open(kWest);
  world_->Insert(BatchOf(kWest, unreadable));
  EXPECT_THAT(world_.RunTick(), IsEmpty());
  EXPECT_THAT(seen_, IsEmpty());
  const std::string saved = world_->Snapshot(kWest, false).value_or(ContainerChanges{}).batch;
  EXPECT_THAT(RowsOf(world_->HandOver(kWest)), UnorderedElementsAreArray(unreadable));

  world_.Open(kWest, {saved});
  EXPECT_FALSE(world_->Snapshot(kWest, true).has_value());
  EXPECT_THAT(RowsOf(world_->HandOver(kWest)), UnorderedElementsAreArray(unreadable));
}

TEST_F(VersionTest, KindThatHasBecomeTransientLeavesTheSave) {
  world_.Open(kWest, {BatchOf(kWest, {{1, kInWest, BytesOf(5), "spark"}}).SerializeAsString()});
  const ContainerChanges changes = world_->Snapshot(kWest, false).value_or(ContainerChanges{});
  EXPECT_TRUE(changes.whole);
  EXPECT_THAT(IdsOf(Parsed(changes.batch)), IsEmpty());
  EXPECT_THAT(world_.IdsIn(kWest), UnorderedElementsAre(1));
}

// A game that changes at random, in west and middle. What goes east comes back later.
class ChurnTest : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    game_.OnTick([this](Container& container) {
      for (const Kind<int> kind : kinds_) Churn(container, kind);
    });
    world_.Start(game_, {kWest, kMiddle});
  }

  Vec3 Anywhere() { return {random_.Uniform(0, 300), 0, 50}; }

  void Churn(Container& container, Kind<int> kind) {
    if (random_.Chance(0.4)) container.Spawn(kind, Anywhere());
    for (auto [id, position, state] : container.Entities(kind)) {
      if (random_.Chance(restlessness_)) state = static_cast<int>(random_.Below(3));
      if (random_.Chance(restlessness_ / 3)) position = Anywhere();
      if (random_.Chance(0.01)) container.Despawn(id);
    }
  }

  void Step() {
    if (random_.Chance(0.1)) restlessness_ = random_.Chance(0.2) ? 0.8 : 0.03;
    for (const v1::Batch& batch : world_.RunTick(random_.Chance(0.8))) {
      std::ranges::copy(RowsOf(batch), std::back_inserter(away_));
    }
    while (!away_.empty() && random_.Chance(0.6)) {
      away_.back().position = kInMiddle;
      away_.back().hops += 2;
      world_->Insert(BatchOf(kMiddle, {away_.back()}));
      away_.pop_back();
    }
  }

  void Save(ContainerKey container, bool everything) {
    const std::optional<ContainerChanges> changes = world_->Snapshot(container, everything);
    if (!changes) return;
    std::vector<std::string>& chain = chains_[container];
    EXPECT_TRUE(changes->whole || !chain.empty());
    if (changes->whole) chain.clear();
    chain.push_back(changes->batch);
    longest_chain_ = std::max(longest_chain_, chain.size());
  }

  // What must be saved of a batch's entities, by id.
  static std::vector<Row> Essentials(const v1::Batch& batch, bool everything) {
    std::vector<Row> rows = RowsOf(batch);
    std::erase_if(rows, [](const Row& row) { return row.transient; });
    for (Row& row : rows) {
      if (row.kind == "tree" && !everything) row = {.id = row.id, .hops = row.hops};
    }
    std::ranges::sort(rows, {}, &Row::id);
    return rows;
  }

  Random random_{static_cast<std::uint64_t>(GetParam())};
  double restlessness_ = 0.03;
  Game game_;
  std::array<Kind<int>, 3> kinds_ = {game_.AddKind<int>("thing"),
                                     game_.AddKind<int>("tree", {.save_seconds = 1}),
                                     game_.AddKind<int>("spark", {.transient = true})};
  TestWorld world_;
  std::vector<Row> away_;
  std::map<ContainerKey, std::vector<std::string>> chains_;
  std::size_t longest_chain_ = 0;
};

TEST_P(ChurnTest, OpeningTheSnapshotsSoFarGivesTheLiveContainer) {
  for (int step = 0; step < 400; ++step) {
    Step();
    for (const ContainerKey container : {kWest, kMiddle}) {
      if (random_.Chance(0.4)) continue;
      const bool everything = random_.Chance(0.2);
      Save(container, everything);
      if (random_.Chance(0.85)) continue;

      // As after a crash. The world then goes on from the save, and continues its chain.
      const std::vector<Row> live = Essentials(world_->HandOver(container), everything);
      world_.Open(container, chains_[container]);
      ASSERT_EQ(Essentials(world_->HandOver(container), everything), live) << "step " << step;
      world_.Open(container, chains_[container]);
    }
  }
  EXPECT_GT(longest_chain_, 3);
}

INSTANTIATE_TEST_SUITE_P(Seeds, ChurnTest, testing::Range(1, 13));

}  // namespace
}  // namespace tessera::worker
