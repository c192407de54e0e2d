// Which worker's copy of an entity clients see, as it changes worker and as workers are lost.
#include <optional>

#include "tests/unit/replication/harbour.h"

namespace tessera::replication {
namespace {

// Runs a tick whose feeds reach the gateway from only one worker.
bool StepHearingOnly(Rig& rig, std::size_t worker) {
  rig.RunTick();
  if (!rig.Deliver(worker)) return false;
  rig.BuildFrame();
  return rig.ApplyFrame();
}

TEST(Mirror, WhicheverOwnerIsLateAnEntityStaysInViewAsItIsHandedOver) {
  for (const std::size_t prompt : {0, 1}) {
    Harbour harbour;
    const std::vector<EntityId>& ids = harbour.Seed({{95, 0, 50}}, {.heading = 90, .speed = 20});
    Rig rig(harbour.game, Spec(), 2);
    const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{100, 0, 50}});
    ASSERT_TRUE(rig.Step(5));
    for (int tick = 0; tick < kTicksToLinger + 60; ++tick) {
      ASSERT_TRUE(tick < 40 ? StepHearingOnly(rig, prompt) : rig.Step());
      ASSERT_THAT(IdsIn(client.view), ElementsAre(ids[0]));
      const Vec3 truth = rig.Truths().at(ids[0]).position;
      ASSERT_LT(Length(Seen(rig, client, ids[0]).position - truth), 0.05);
    }
    EXPECT_EQ(Seen(rig, client, ids[0]).worker, "w2");
  }
}

TEST(Mirror, AnEntityThatEndsOrJumpsAwayInItsFirstTickOnAnotherWorkerLeavesAtOnce) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{50, 0, 50}, {50, 0, 50}});
  Rig rig(harbour.game, Spec(), 2);
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 0, 50}, .radius = 30});
  ASSERT_TRUE(rig.Step(3));
  rig.MoveContainer(ContainerKey{0}, 1);
  ASSERT_TRUE(rig.Step());
  ASSERT_EQ(client.view.size(), 2);
  harbour.script = [&](Container& container) {
    for (const Entity<Walker> entity : container.Entities(harbour.walker)) {
      entity.position.x = 390;
      if (entity.id == ids[0]) container.Despawn(entity.id);
    }
  };
  ASSERT_TRUE(rig.Step());
  EXPECT_EQ(client.view.size(), 0);
  EXPECT_EQ(rig.interest().Counters().leaves_despawned, 1);
  EXPECT_EQ(rig.interest().Counters().leaves_out_of_sight, 1);
}

TEST(Mirror, ALostWorkersEntityStopsWhereClientsLastSawIt) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{10, 0, 50}}, {.heading = 90, .speed = 2});
  Rig rig(harbour.game, Spec(), 1, 500);
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{10, 0, 50}});
  ASSERT_TRUE(rig.Step(200));
  const Vec3 last = Seen(rig, client, ids[0]).position;
  rig.Kill(0);
  rig.interest().OnWorkerLost(WorkerId{1});
  ASSERT_TRUE(rig.Step(10));
  EXPECT_LT(Length(Seen(rig, client, ids[0]).position - last), 0.05);
}

TEST(Mirror, ALostWorkersEntitiesStandStillAndThenRollBackOrGo) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{95, 0, 50}}, {.heading = 90, .speed = 20});
  Rig rig(harbour.game, Spec(), 2);
  const EntityId unsaved = ids[0];
  const v1::Batch saved = rig.worker(0)->simulation->Seed(rig.tick()).at(0);
  rig.Insert(0, saved);
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{100, 0, 50}});
  ASSERT_TRUE(rig.Step(60));
  ASSERT_EQ(Seen(rig, client, ids[0]).worker, "w2");

  // It is restored, with fewer hops, before the gateway hears of the loss.
  rig.Kill(1);
  rig.Insert(0, saved);
  ASSERT_TRUE(rig.Step(2));
  rig.interest().OnWorkerLost(WorkerId{2});
  ASSERT_TRUE(rig.Step());
  EXPECT_NEAR(Seen(rig, client, ids[0]).position.x, 96, 0.05);
  const Vec3 frozen = Seen(rig, client, unsaved).position;
  ASSERT_TRUE(rig.Step(10));
  EXPECT_EQ(Seen(rig, client, unsaved).position, frozen);
  ASSERT_TRUE(rig.Step(kTicksToLinger));
  EXPECT_FALSE(client.view.Contains(unsaved));
  EXPECT_TRUE(client.view.Contains(ids[0]));
  EXPECT_EQ(rig.interest().Counters().leaves_timed_out, 1);
}

TEST(Mirror, AMalformedFeedCostsOnlyItsStream) {
  Harbour harbour;
  harbour.Seed({{50, 0, 50}});
  Rig rig(harbour.game, Spec(), 1);
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 0, 50}});
  ASSERT_TRUE(rig.Step(3));
  v1::Feed feed;
  feed.set_entries("short");
  EXPECT_FALSE(rig.interest().OnFeed(WorkerId{1}, feed).ok());

  rig.Reopen(0);
  for (int tick = 0; tick < kTicksToLinger + 10; ++tick) {
    ASSERT_TRUE(rig.Step());
    ASSERT_EQ(client.view.size(), 1);
  }
}

}  // namespace
}  // namespace tessera::replication
