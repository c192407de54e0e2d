// Which entities and events a viewer is sent, and when.
#include <cmath>

#include "common/geometry/keys.h"
#include "tests/unit/replication/harbour.h"

namespace tessera::replication {
namespace {

TEST(Interest, AViewerSeesOnlyItsOwnScopeAndNothingWhileUnplaced) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{5, 0, 5}});
  Rig rig(harbour.game, Spec(), 1);
  const EntityId outside = ids[0];
  const ContainerKey hall = rig.geometry().Find("cellar/1/hall").value();
  v1::Batch batch = rig.worker(0)->simulation->Seed(rig.tick()).at(0);
  batch.set_container(Raw(hall));
  rig.Insert(0, batch);
  const EntityId inside = ids[0];

  Rig::Client& client = rig.AddClient({});
  const auto ids_after = [&](const gateway::ViewSettings& settings) {
    client.settings = settings;
    EXPECT_TRUE(rig.Step(3));
    return IdsIn(client.view);
  };
  EXPECT_THAT(ids_after({}), IsEmpty());
  EXPECT_THAT(ids_after({.viewpoint = Vec3{}}), ElementsAre(outside));
  EXPECT_THAT(ids_after({.scope = ScopeOf(hall), .viewpoint = Vec3{}, .radius = 1e300}),
              ElementsAre(inside));
  EXPECT_FALSE(rig.interest().HasShown(client.viewer, outside));
  EXPECT_THAT(ids_after({.viewpoint = Vec3{std::nan(""), 0, 0}}), IsEmpty());
  EXPECT_EQ(rig.worker(0)->publisher->Sample().columns, 0);
}

TEST(Interest, PacingAtAnEdgeMakesNothingEnterOrLeave) {
  Harbour harbour;
  harbour.Seed({{15, 0, 0}, {60, 0, 0}});
  int step = 0;
  harbour.script = [&](Container& container) {
    for (const Entity<Walker> entity : container.Entities(harbour.walker)) {
      if (entity.position.x < 30) entity.position.x = 15.5 + step % 2;
    }
  };
  Rig rig(harbour.game, Spec(), 1, kRegionSize);
  Rig::Client& client = rig.AddClient({.viewpoint = Vec3{18, 0, 0}, .radius = 30});
  ASSERT_TRUE(rig.Step(3));
  for (; step < 20; ++step) {
    client.settings.viewpoint->x = 14 + step % 2 * 4;
    ASSERT_TRUE(rig.Step());
    EXPECT_EQ(client.view.size(), 2);
  }
  EXPECT_EQ(rig.interest().Counters().regions_closed, 0);
  EXPECT_EQ(rig.interest().Counters().region_changes, 0);
}

TEST(Interest, TheNearestComeFirstAndABusyCrowdStarvesNobody) {
  Harbour harbour;
  std::vector<Vec3> places(100, Vec3{5, 0, 5});
  places.push_back({70, 0, 5});
  const std::vector<EntityId>& ids = harbour.Seed(places);
  harbour.script = [&](Container& container) {
    for (const Entity<Walker> entity : container.Entities(harbour.walker)) ++entity.state.health;
  };
  Rig rig(harbour.game, Spec(), 1, kRegionSize);
  rig.AddClient({.viewpoint = Vec3{5, 0, 5}});
  ASSERT_TRUE(rig.Step(3));
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{5, 0, 5}, .budget = 100});
  for (int tick = 0; tick < 100 && client.view.size() == 0; ++tick) ASSERT_TRUE(rig.Step());
  EXPECT_TRUE(client.view.Contains(ids.front()));
  ASSERT_TRUE(rig.Step(100));
  const double health = Seen(rig, client, ids.back()).fields.Number("health").value();
  ASSERT_TRUE(rig.Step(100));
  EXPECT_GT(Seen(rig, client, ids.back()).fields.Number("health"), health);
  EXPECT_GT(rig.interest().Counters().deferred_enters, 0);
}

TEST(Interest, ASkippedFrameCountsAsNotShownAndItsEventsFollow) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{50, 0, 50}});
  Rig rig(harbour.game, Spec(), 1, kRegionSize);
  Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 0, 50}, .radius = 50});
  const Rig::Client& distant = rig.AddClient({.viewpoint = Vec3{350, 0, 50}, .radius = 50});
  ASSERT_TRUE(rig.Step(3));
  EntityId heir{};
  harbour.script = [&](Container& container) {
    if (!container.Find(harbour.walker, ids[0])) return;
    container.Despawn(ids[0]);
    heir = container.Spawn(harbour.walker, {50, 0, 50}).value();
    EXPECT_TRUE(container.Emit(harbour.hit, {10, 0, 50}, {ids[0]}));
  };
  client.is_skipped = true;
  ASSERT_TRUE(rig.Step());
  EXPECT_THAT(distant.view.events(), IsEmpty());
  ASSERT_TRUE(rig.Step(10));
  EXPECT_TRUE(rig.interest().HasShown(client.viewer, ids[0]));
  EXPECT_FALSE(rig.interest().HasShown(client.viewer, heir));

  client.is_skipped = false;
  ASSERT_TRUE(rig.Step());
  EXPECT_FALSE(rig.interest().HasShown(client.viewer, ids[0]));
  EXPECT_TRUE(rig.interest().HasShown(client.viewer, heir));
  EXPECT_EQ(std::vector(client.view.left().begin(), client.view.left().end()), ids);
  ASSERT_EQ(client.view.events().size(), 1);
  EXPECT_EQ(client.view.events()[0].fields.Entity("victim"), ids[0]);
  EXPECT_EQ(client.view.events()[0].position, (Vec3{10, 0, 50}));
  ASSERT_TRUE(rig.Step());
  EXPECT_EQ(client.view.events().size(), 0);
}

TEST(Interest, AClientThatIsAwayForLongGetsOneSnapshotAndNoBacklog) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{50, 0, 50}});
  harbour.script = [&](Container& container) {
    for (const Entity<Walker> entity : container.Entities(harbour.walker)) ++entity.state.health;
  };
  Rig rig(harbour.game, Spec(), 1, kRegionSize);
  Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 0, 50}, .radius = 30});
  ASSERT_TRUE(rig.Step(3));
  client.is_skipped = true;
  ASSERT_TRUE(rig.Step(700));
  client.is_skipped = false;
  ASSERT_TRUE(rig.Step());
  EXPECT_LT(client.section.size(), 64);
  EXPECT_THAT(client.view.left(), IsEmpty());
  EXPECT_EQ(Seen(rig, client, ids[0]).fields.Number("health"), Walker().health + 704);
  EXPECT_EQ(rig.interest().Counters().resyncs, 1);
}

TEST(Interest, ASlotAndAnIdThatAreUsedAgainWhileAClientIsSkippedMisleadNobody) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{50, 0, 50}});
  Rig rig(harbour.game, Spec(), 1, kRegionSize);
  const v1::Batch first_life = rig.worker(0)->simulation->Seed(rig.tick()).at(0);
  const EntityId revenant = ids[0];
  rig.Insert(0, first_life);
  Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 0, 50}, .radius = 30});
  ASSERT_TRUE(rig.Step(3));
  const auto once = [&](const std::function<void(Container&)>& script) {
    harbour.script = script;
    EXPECT_TRUE(rig.Step());
    harbour.script = nullptr;
    EXPECT_TRUE(rig.Step(2));
  };
  once([&](Container& container) {
    if (const auto entity = container.Find(harbour.walker, revenant)) entity->state.health = 77;
  });

  client.is_skipped = true;
  EntityId heir{};
  once([&](Container& container) {
    if (!container.Find(harbour.walker, revenant)) return;
    container.Despawn(revenant);
  });
  once([&](Container& container) {
    if (container.Entities(harbour.walker).empty()) return;
    heir = container.Spawn(harbour.walker, {51, 0, 50}, {.health = 1}).value();
  });
  rig.Insert(0, first_life);
  ASSERT_TRUE(rig.Step(3));
  EXPECT_EQ(Seen(rig, client, revenant).fields.Number("health"), 77);

  client.is_skipped = false;
  ASSERT_TRUE(rig.Step());
  EXPECT_EQ(client.view.size(), 3);
  EXPECT_THAT(client.view.entered(), ElementsAre(heir));
  EXPECT_THAT(client.view.left(), IsEmpty());
  EXPECT_EQ(Seen(rig, client, revenant).fields.Number("health"), Walker().health);
  EXPECT_EQ(Seen(rig, client, heir).fields.Number("health"), 1);
}

TEST(Interest, AViewReachesAsFarUpAndDownAsAcross) {
  Harbour harbour;
  const std::vector<EntityId>& ids =
      harbour.Seed({{50, 100, 50}, {50, 210, 50}, {50, 290, 50}, {50, 400, 50}});
  Rig rig(harbour.game, Spec(), 1, kRegionSize);
  // Two columns meet at a height of 240 m.
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 250, 50}, .radius = 50});
  ASSERT_TRUE(rig.Step(40));
  EXPECT_THAT(IdsIn(client.view), ElementsAre(ids[1], ids[2]));
  EXPECT_FALSE(rig.interest().HasShown(client.viewer, ids[0]));
}

TEST(Interest, AViewIsFilledOnceEveryWorkerHasAnsweredAndAllIsSent) {
  Harbour harbour;
  harbour.Seed(std::vector<Vec3>(20, {50, 0, 50}));
  Rig rig(harbour.game, Spec(), 2, kRegionSize);
  Rig::Client& client = rig.AddClient({});
  const auto is_filled = [&] { return rig.interest().IsFilled(client.viewer); };
  EXPECT_TRUE(is_filled());
  client.settings = {.viewpoint = Vec3{50, 0, 50}, .budget = 64};
  for (int tick = 0; tick < 30; ++tick) {
    rig.RunTick();
    ASSERT_TRUE(rig.Deliver(0));
    rig.BuildFrame();
    ASSERT_TRUE(rig.ApplyFrame());
    ASSERT_FALSE(is_filled());
  }
  ASSERT_TRUE(rig.Step());
  EXPECT_TRUE(is_filled());

  Rig::Client& second = rig.AddClient(client.settings);
  for (int tick = 0; tick < 30; ++tick) {
    ASSERT_TRUE(rig.Step());
    ASSERT_EQ(rig.interest().IsFilled(second.viewer), second.view.size() == 20);
  }
  EXPECT_EQ(second.view.size(), 20);
  rig.interest().Configure(client.viewer, {.viewpoint = Vec3{350, 0, 50}});
  EXPECT_FALSE(is_filled());
}

TEST(Interest, TheCountersSayWhyEntitiesCameAndWent) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{30, 0, 30}, {30, 0, 30}, {30, 0, 30}});
  Rig rig(harbour.game, Spec(), 1, kRegionSize);
  Rig::Client& client = rig.AddClient({.viewpoint = Vec3{30, 0, 30}, .radius = 30});
  rig.AddClient(client.settings);
  ASSERT_TRUE(rig.Step(3));
  EXPECT_EQ(rig.interest().Counters().entities_in_views, 6);
  harbour.script = [&](Container& container) {
    for (const Entity<Walker> entity : container.Entities(harbour.walker)) {
      if (entity.id == ids[0]) container.Despawn(entity.id);
      if (entity.id == ids[1]) entity.position.x = 390;
      if (entity.id == ids[2]) entity.position.x = 60;
    }
  };
  client.settings.viewpoint->z += 1;
  ASSERT_TRUE(rig.Step(3));
  const gateway::InterestCounters counters = rig.interest().Counters();
  EXPECT_EQ(counters.enters, 3);
  EXPECT_EQ(counters.leaves_despawned, 1);
  EXPECT_EQ(counters.leaves_out_of_sight, 1);
  EXPECT_EQ(counters.region_changes, 1);
  EXPECT_EQ(counters.entities_in_views, 2);
  EXPECT_EQ(counters.watches, 2 * counters.regions);
  EXPECT_EQ(counters.viewer_metres, 1);

  for (const Rig::Client& any : rig.clients()) rig.interest().RemoveViewer(any.viewer);
  const gateway::InterestCounters none = rig.interest().Counters();
  EXPECT_THAT((std::array{none.viewers, none.placed_viewers, none.columns, none.regions,
                          none.watches, none.entities_in_views}),
              testing::Each(0));
}

}  // namespace
}  // namespace tessera::replication
