// What happens in a tick: spawns, moves, neighbour queries, holds and measured cost.
#include <cmath>
#include <set>

#include "tests/unit/sdk/test_world.h"

namespace tessera::worker {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

static_assert(std::ranges::forward_range<EntityRange<int>>);

class TickTest : public testing::Test {
 protected:
  void Start(const std::vector<ContainerKey>& open, std::function<void(Container&)> tick) {
    game_.OnTick(std::move(tick));
    world_.Start(game_, open);
  }

  void Put(ContainerKey container, std::uint64_t id, const Vec3& position, int state = 0) {
    world_->Insert(BatchOf(container, {{id, position, BytesOf(state)}}));
  }

  // Moves each thing along x by its state.
  void Slide(Container& container) const {
    for (auto [id, position, step] : container.Entities(thing_)) position.x += step;
  }

  std::vector<std::uint64_t> Near(const Container& container, Vec3 center, double radius) const {
    std::vector<std::uint64_t> ids;
    container.ForEachNear(thing_, center, radius,
                          [&](const Neighbour<int>& other) { ids.push_back(Raw(other.id)); });
    return ids;
  }

  Game game_;
  Kind<int> thing_ = game_.AddKind<int>("thing", {.yaw_degrees = [](int state) { return state; }});
  TestWorld world_;
};

TEST_F(TickTest, EachOpenContainerRunsInOrderAndIsNamedWhileItDoes) {
  std::vector<std::int64_t> running;
  Start({kEast, kWest}, [&](Container& container) {
    running.push_back(world_.running_container);
    EXPECT_EQ(container.id(), world_.geometry().IdOf(running.size() == 1 ? kWest : kEast));
    EXPECT_EQ(container.tick(), Tick{1001});
    EXPECT_EQ(container.dt(), 0.1);
    EXPECT_TRUE(container.Entities(thing_).empty());
  });
  world_.RunTick();
  EXPECT_THAT(running, ElementsAre(0, 2));
  EXPECT_EQ(world_.running_container, kNoGameCode);
}

TEST_F(TickTest, SpawnsAndDespawnsWaitForTheBoundary) {
  Start({kWest, kEast}, [&](Container& container) {
    if (container.box().center != kInWest) {
      EXPECT_EQ(container.Entities(thing_).size(), 1);
      return;
    }
    container.Spawn(thing_, kInWest);
    container.Spawn(thing_, kInEast);
    container.Despawn(container.Spawn(thing_, kInWest).value_or(EntityId{}));
    container.Despawn(EntityId{1});
    container.Despawn(EntityId{2});  // Another container's.
    EXPECT_THAT(container.Entities(thing_).ids(), ElementsAre(EntityId{1}));
  });
  Put(kWest, 1, kInWest);
  Put(kEast, 2, kInEast);
  world_.RunTick();
  EXPECT_THAT(world_.IdsIn(kWest), ElementsAre(100));
  EXPECT_THAT(world_.IdsIn(kEast), ElementsAre(2, 101));
  EXPECT_EQ(world_.next_id, 103);
  EXPECT_EQ(world_->entity_count(), 3);
}

TEST_F(TickTest, SpawnIsRefusedWithoutAnIdOrAFinitePosition) {
  Start({kWest}, [&](Container& container) {
    EXPECT_EQ(container.Spawn(thing_, {0, INFINITY, 0}), std::nullopt);
    world_.refuse_ids = true;
    EXPECT_EQ(container.Spawn(thing_, kInWest), std::nullopt);
  });
  world_.RunTick();
  EXPECT_EQ(world_->entity_count(), 0);
}

TEST_F(TickTest, SpawnIsRefusedInAFullContainer) {
  using Bulky = std::array<char, kMaxStateBytes>;
  const auto bulky = game_.AddKind<Bulky>("bulky");
  Start({kWest}, [&](Container& container) {
    for (int attempt = 0; attempt < 3000; ++attempt) container.Spawn(bulky, kInWest);
  });
  world_.RunTick();
  EXPECT_EQ(world_->entity_count(), kMaxContainerBytes / (40 + sizeof(Bulky)));
}

TEST_F(TickTest, EntityThatCrossesToAnOpenContainerIsTickedOnce) {
  Start({kWest, kMiddle}, [&](Container& container) { Slide(container); });
  Put(kWest, 1, kInWest, 100);
  EXPECT_THAT(world_.RunTick(), IsEmpty());
  EXPECT_THAT(world_.IdsIn(kWest), IsEmpty());
  EXPECT_THAT(RowsOf(world_->HandOver(kMiddle)), ElementsAre(Row{1, kInMiddle, BytesOf(100)}));
}

TEST_F(TickTest, LeaversComeOutInOneBatchADestinationWithTheirHopsUnchanged) {
  Start({kWest, kMiddle}, [&](Container& container) { Slide(container); });
  world_->Insert(
      BatchOf(kWest, {{.id = 9, .position = kInWest, .state = BytesOf(200), .hops = 4}}));
  Put(kMiddle, 3, kInMiddle, 100);
  const std::vector<v1::Batch> outbound = world_.RunTick();
  ASSERT_EQ(outbound.size(), 1);
  EXPECT_EQ(outbound[0].container(), Raw(kEast));
  EXPECT_THAT(RowsOf(outbound[0]),
              ElementsAre(Row{3, kInEast, BytesOf(100)},
                          Row{.id = 9, .position = kInEast, .state = BytesOf(200), .hops = 4}));
  EXPECT_EQ(world_->entity_count(), 0);
}

TEST_F(TickTest, LeaverStaysUntilItCanBeSent) {
  Start({kWest}, nullptr);
  Put(kWest, 1, kInMiddle);
  EXPECT_THAT(world_.RunTick(/*can_send=*/false), IsEmpty());
  EXPECT_THAT(world_.IdsIn(kWest), ElementsAre(1));
  EXPECT_EQ(world_.RunTick(/*can_send=*/true).size(), 1);
}

TEST_F(TickTest, ArrivalsAreOrderedByIdAndAMoveKeepsTheOrder) {
  Start({kWest}, nullptr);
  Put(kWest, 9, kInWest);
  world_.RunTick();
  for (const std::uint64_t id : {5, 2, 7}) Put(kWest, id, kInWest);
  world_.RunTick();
  EXPECT_THAT(world_.IdsIn(kWest), ElementsAre(9, 2, 5, 7));

  const v1::Batch moving = world_->HandOver(kWest);
  world_.Open(kWest);
  world_->Insert(moving);
  world_.RunTick();
  EXPECT_THAT(world_.IdsIn(kWest), ElementsAre(9, 2, 5, 7));
}

TEST_F(TickTest, QueriesSeeAllContainersAsTheTickBegan) {
  std::vector<std::pair<double, int>> seen;
  Start({kWest, kMiddle}, [&](Container& container) {
    for (auto [id, position, state] : container.Entities(thing_)) {
      position.z += 30;
      ++state;
    }
    container.Spawn(thing_, {100, 0, 50});
    if (container.box().center != kInMiddle) return;
    container.ForEachNear(thing_, {100, 0, 50}, 5, [&](const Neighbour<int>& other) {
      seen.emplace_back(other.position.x, other.state);
    });
  });
  Put(kWest, 1, {98, 0, 50}, 10);
  Put(kMiddle, 2, {105, 0, 50}, 20);
  Put(kMiddle, 3, {105.01, 0, 50}, 30);
  world_.RunTick();
  EXPECT_THAT(seen, UnorderedElementsAre(std::pair(98, 10), std::pair(105, 20)));
}

TEST_F(TickTest, QueryEndsWhenTheVisitorSaysSo) {
  int visits = 0;
  Start({kWest}, [&](Container& container) {
    container.ForEachNear(thing_, kInWest, 1, [&](const Neighbour<int>&) { return ++visits < 3; });
  });
  for (std::uint64_t id = 1; id <= 10; ++id) Put(kWest, id, kInWest);
  world_.RunTick();
  EXPECT_EQ(visits, 3);
}

TEST_F(TickTest, QueriesIgnoreWhatIsNotANumberOrNotFindable) {
  const auto hidden = game_.AddKind<int>("hidden", {.findable = false});
  Start({kWest}, [&](Container& container) {
    EXPECT_THAT(Near(container, kInWest, INFINITY), ElementsAre(1));
    EXPECT_THAT(Near(container, kInWest, 0), ElementsAre(1));
    EXPECT_THAT(Near(container, kInWest, -1), IsEmpty());
    EXPECT_THAT(Near(container, kInWest, NAN), IsEmpty());
    EXPECT_THAT(Near(container, {NAN, 0, 0}, 10), IsEmpty());
    container.ForEachNear(hidden, kInWest, 10, [](const Neighbour<int>&) { ADD_FAILURE(); });
  });
  Put(kWest, 1, kInWest);
  Put(kWest, 2, {NAN, 0, 0});
  world_->Insert(BatchOf(kWest, {{3, kInWest, BytesOf(0), "hidden"}}));
  world_.RunTick();
  EXPECT_EQ(world_->entity_count(), 3);
}

TEST_F(TickTest, QueriesAgreeWithBruteForceAtEveryScale) {
  Random random(7);
  const auto scale = [&] { return std::pow(10, random.Uniform(-2, 7)); };
  const auto around = [&](const Vec3& center) {
    const Vec3 offset{random.Uniform(-1, 1), random.Uniform(-1, 1), random.Uniform(-1, 1)};
    return center + offset * scale();
  };
  std::vector<Vec3> positions;
  Start({kWest, kEast}, [&](Container& container) {
    for (int query = 0; query < 300; ++query) {
      const Vec3 center = around(positions[random.Below(positions.size())]);
      const double radius = scale();
      std::vector<std::uint64_t> expected;
      for (std::size_t row = 0; row < positions.size(); ++row) {
        if (Length(positions[row] - center) <= radius) expected.push_back(row + 1);
      }
      std::vector<std::uint64_t> found = Near(container, center, radius);
      std::ranges::sort(found);
      ASSERT_EQ(found, expected) << "radius " << radius;
    }
  });
  for (std::uint64_t id = 1; id <= 400; ++id) {
    positions.push_back(around(id % 3 == 0 ? Vec3{-1e7, 0, 1e7} : Vec3{}));
    Put(id % 2 == 0 ? kWest : kEast, id, positions.back());
  }
  world_.RunTick(/*can_send=*/false);
  world_.RunTick(/*can_send=*/false);
}

TEST_F(TickTest, RandomnessDependsOnEntityAndTickButNotOnPlace) {
  std::set<std::uint64_t> for_entities;
  std::set<std::uint64_t> for_containers;
  Start({kWest, kEast}, [&](Container& container) {
    for_entities.insert(container.RandomFor(EntityId{1}).Bits());
    for_entities.insert(container.RandomFor(EntityId{2}).Bits());
    for_containers.insert(container.RandomForContainer().Bits());
  });
  world_.RunTicks(3);
  EXPECT_EQ(for_entities.size(), 6);
  EXPECT_EQ(for_containers.size(), 6);
}

TEST_F(TickTest, HoldIsCappedAndTheLaterDeadlineWins) {
  double seconds = 0;
  Start({kWest}, [&](Container& container) { container.Hold(seconds); });
  const auto remaining_after_asking = [&](double asked) {
    seconds = asked;
    world_.RunTick();
    return world_->Sample().containers.at(0).hold;
  };
  EXPECT_EQ(remaining_after_asking(NAN), 0s);
  EXPECT_EQ(remaining_after_asking(5), 5s);
  EXPECT_EQ(remaining_after_asking(1), 4900ms);
  EXPECT_EQ(remaining_after_asking(INFINITY), 120s);
  world_.tick += 1200;
  EXPECT_EQ(remaining_after_asking(-1), 0s);
}

TEST_F(TickTest, CostIsTheContainersShareOfCpuTime) {
  Duration unit = 1ms;
  Start({kWest, kEast}, [&](Container& container) {
    const Duration work = container.box().center == kInWest ? unit : 3 * unit;
    world_.cpu_clock += work;
    world_.clock += 2 * work;  // Preempted for half of the time.
  });
  world_.RunTicks(9);
  EXPECT_EQ(world_->Sample().containers.at(0).tick_time, std::nullopt);
  world_.RunTick();
  const std::vector<ContainerSample> samples = world_->Sample().containers;
  EXPECT_EQ(samples.at(0).tick_time, 1ms);
  EXPECT_EQ(samples.at(1).tick_time, 3ms);

  unit = 2ms;
  world_.RunTick();
  EXPECT_EQ(world_->Sample().containers.at(0).tick_time, 2ms);
}

TEST_F(TickTest, SamplesGiveClampedWeightsAndYaw) {
  game_.AddKind<int>("giant", {.cost_weight = 5000});
  game_.AddKind<int>("mote", {.cost_weight = -3});
  Start({kWest}, nullptr);
  world_->Insert(BatchOf(kWest, {{1, kInWest, BytesOf(-90)},
                                 {2, kInWest, BytesOf(0), "giant"},
                                 {3, kInWest, BytesOf(0), "mote"}}));
  EXPECT_EQ(world_->Sample().containers.at(0).occupancy.cost, 1025);
  EXPECT_EQ(world_->Sample().containers.at(0).occupancy.awake, 3);

  std::vector<double> yaws;
  world_->VisitEntities(kWest, [&](const EntitySample& entity) {
    yaws.push_back(entity.yaw_degrees);
    return yaws.size() < 2;
  });
  EXPECT_THAT(yaws, ElementsAre(270, 0));
}

}  // namespace
}  // namespace tessera::worker
