// What holds of every view, in seeded worlds where everything happens at once.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <set>

#include "tessera/client/bytes.h"
#include "tests/fuzz/fuzzers.h"
#include "tests/unit/replication/harbour.h"

namespace tessera::replication {
namespace {

// As docs/interest.md has it.
constexpr double kMarginOnLevelGround = 1.76 * kRegionSize;

// Everything at once: turns, jumps, wounds, sleep, births, deaths, and ships that sweep walkers up.
struct Bustle : Harbour {
  Bustle(std::uint64_t seed, double x) : corner{x, 0, 0} {
    game.OnSeed([=, this](Seeder& seeder) {
      Random random(seed);
      for (int made = 0; made < 60; ++made) seeder.Spawn(walker, Anywhere(random));
      for (int made = 0; made < 4; ++made) seeder.Spawn(ship, Anywhere(random));
      seeder.Spawn(spy, Anywhere(random));
    });
    script = [this](Container& container) {
      for (const Entity<Walker> entity : container.Entities(walker)) Stir(container, entity);
      if (is_calm) return;
      for (const Entity<Ship> entity : container.Entities(ship)) {
        entity.state.heading += 0.3;
        entity.position += Ahead(entity.state.heading) * 0.3;
      }
    };
  }

  Vec3 Anywhere(Random& random) const {
    return corner + Vec3{random.Uniform(0, 400), random.Uniform(0, 2), random.Uniform(0, 100)};
  }

  void Stir(Container& container, Entity<Walker> entity) const {
    if (is_calm) {
      entity.state.speed = 0;
      return;
    }
    Random random = container.RandomFor(entity.id);
    const double luck = random.Uniform(0, 1000);
    if (luck < 40) {
      entity.state.heading = random.Uniform(0, 360);
      entity.state.speed = random.Uniform(0, 30);
    } else if (luck < 60) {
      ++entity.state.health;
    } else if (luck < 64) {
      entity.position = container.frame().ToLocal(Anywhere(random));
    } else if (luck < 70) {
      container.Sleep(entity.id, {.seconds = 0.5});
    } else if (luck < 73) {
      container.Despawn(entity.id);
      container.Spawn(walker, container.frame().ToLocal(Anywhere(random)));
    }
  }

  const Vec3 corner;
  bool is_calm = false;
};

const Truth& OutermostOf(const Truth& truth, const std::map<EntityId, Truth>& truths) {
  const Truth* outermost = &truth;
  while (outermost->carrier != EntityId{}) outermost = &truths.at(outermost->carrier);
  return *outermost;
}

// Says what is wrong with a view that should be up to date, or nothing.
std::string FaultOf(Rig& rig, const Rig::Client& client, const std::map<EntityId, Truth>& truths) {
  const Vec3 viewpoint = client.settings.viewpoint.value();
  for (const auto& [id, truth] : truths) {
    // Riders are seen with their carrier.
    const bool is_due =
        Length(OutermostOf(truth, truths).position - viewpoint) <= client.settings.radius;
    if (is_due && truth.kind != "spy" && !client.view.Contains(id)) return "one is missing";
  }
  for (const client::SeenEntity& seen :
       client.view.Entities(static_cast<double>(Raw(rig.tick())))) {
    if (!truths.contains(seen.id)) return "one does not exist";
    const Truth& truth = truths.at(seen.id);
    const double error = Length(seen.position - truth.position);
    if (client.view.schema().kinds[seen.kind].name != truth.kind) return "a kind is wrong";
    if (truth.kind == "spy") return "a kind that is not replicated is shown";
    if (error > 0.05) return "a position is off by " + std::to_string(error);
    if (std::abs(std::remainder(seen.yaw_degrees - truth.yaw_degrees, 360)) > 11)
      return "a yaw is off";
    const double beyond =
        Length(OutermostOf(truth, truths).position - viewpoint) - client.settings.radius;
    if (beyond > kMarginOnLevelGround) return "one is too far away";
    if (!rig.interest().HasShown(client.viewer, seen.id)) return "HasShown denies one";
    if (truth.kind != "walker") continue;
    Walker state;
    std::memcpy(&state, truth.state.data(), sizeof(state));
    if (seen.fields.Number("health") != state.health) return "a field is wrong";
  }
  return "";
}

class SeededTest : public testing::TestWithParam<int> {
 protected:
  // Half of the seeds are 10,000 km out.
  const double x_ = GetParam() % 2 == 0 ? 0 : 1e7;
  Bustle bustle_{static_cast<std::uint64_t>(GetParam()), x_};
  Rig rig_{bustle_.game, Spec(x_), 3, kRegionSize};
  std::mt19937 random_{static_cast<std::uint32_t>(GetParam())};

  void SometimesMoveSplitOrMerge(Rig& rig) {
    if (random_() % 20 == 0) rig.MoveContainer(ContainerKey{random_() % 4}, random_() % 3);
    if (random_() % 30 != 0) return;
    const ContainerKey whole{random_() % 4};
    rig.geometry().IsSplit(whole) ? rig.Merge(whole) : rig.Split(whole, random_() % 3);
  }

  void FlipSomeBits(std::string& bytes) {
    for (std::uint32_t flips = 1 + random_() % 3; flips > 0 && !bytes.empty(); --flips) {
      char& byte = bytes[random_() % bytes.size()];
      byte = static_cast<char>(byte ^ 1 << random_() % 8);
    }
  }

  bool StepWithLateFeeds(Rig& rig) {
    SometimesMoveSplitOrMerge(rig);
    rig.RunTick();
    for (std::size_t worker = 0; worker < 3; ++worker) {
      if (!rig.Deliver(worker, random_() % 4 == 0 ? 0 : 6)) return false;
    }
    rig.BuildFrame();
    return rig.ApplyFrame();
  }
};

TEST_P(SeededTest, AViewIsWithinFiveCentimetresAfterEveryTick) {
  const Rig::Client& wide =
      rig_.AddClient({.viewpoint = Vec3{x_ + 200, 0, 50}, .radius = 190, .budget = 1 << 16});
  const Rig::Client& narrow = rig_.AddClient({.viewpoint = Vec3{x_ + 100, 0, 50}, .radius = 30});
  ASSERT_TRUE(rig_.Step(2));
  int riders_seen = 0;
  for (int tick = 0; tick < 300; ++tick) {
    SometimesMoveSplitOrMerge(rig_);
    ASSERT_TRUE(rig_.Step());
    const std::map<EntityId, Truth> truths = rig_.Truths();
    ASSERT_EQ(FaultOf(rig_, wide, truths), "") << "at tick " << tick;
    ASSERT_EQ(FaultOf(rig_, narrow, truths), "") << "at tick " << tick;
    ASSERT_EQ(rig_.interest().Counters().entities_in_views, wide.view.size() + narrow.view.size());
    for (const client::SeenEntity& seen : wide.view.Entities(0))
      riders_seen += seen.carrier ? 1 : 0;
  }
  EXPECT_GT(riders_seen, 0);
}

TEST_P(SeededTest, ViewsConvergeDespiteLateFeedsSkippedFramesAndSmallBudgets) {
  for (const std::size_t budget : {64, 64, 200, 4096})
    rig_.AddClient({.radius = 60, .budget = budget});
  const auto skip_most = [&] {
    for (Rig::Client& client : rig_.clients()) {
      client.is_skipped = Raw(client.viewer) % 2 == 1 && random_() % 10 != 0;
    }
  };
  Random places(GetParam());
  std::set<EntityId> ever;
  for (int tick = 0; tick < 300; ++tick) {
    skip_most();
    for (Rig::Client& client : rig_.clients()) {
      if (tick == 0 || random_() % 100 == 0) client.settings.viewpoint = bustle_.Anywhere(places);
      client.settings.viewpoint->x += 0.2;
    }
    ASSERT_TRUE(StepWithLateFeeds(rig_));
    for (const auto& [id, truth] : rig_.Truths()) ever.insert(id);
    for (const Rig::Client& client : rig_.clients()) {
      ASSERT_LE(client.section.size(), client.settings.budget);
      for (const EntityId id : ever) {
        ASSERT_TRUE(client.view.Contains(id) || !rig_.interest().HasShown(client.viewer, id));
      }
    }
  }
  bustle_.is_calm = true;
  const auto is_complete = [](const Rig::Client& client) { return client.view.is_complete(); };
  for (int tick = 0; tick < 200 || !std::ranges::all_of(rig_.clients(), is_complete); ++tick) {
    ASSERT_LT(tick, 5000);
    skip_most();
    ASSERT_TRUE(rig_.Step());
  }
  const std::map<EntityId, Truth> truths = rig_.Truths();
  for (const Rig::Client& client : rig_.clients()) {
    EXPECT_TRUE(client.view.is_complete());
    EXPECT_EQ(FaultOf(rig_, client, truths), "");
    for (const client::SeenEntity& seen : client.view.Entities(0)) {
      EXPECT_EQ(seen.worker, truths.at(seen.id).worker);
      EXPECT_EQ(seen.carrier.value_or(EntityId{}), truths.at(seen.id).carrier);
    }
  }
}

TEST_P(SeededTest, AMovingViewerHasAllWithinItsRadiusAndLittleBeyond) {
  // It keeps the workers' answers from lagging behind the other.
  rig_.AddClient({.viewpoint = Vec3{x_ + 200, 0, 50}, .radius = 190});
  Rig::Client& rover = rig_.AddClient({.viewpoint = Vec3{x_ + 200, 0, 50}, .radius = 45});
  ASSERT_TRUE(rig_.Step(2));
  Random random(GetParam());
  Vec3 goal = bustle_.Anywhere(random);
  for (int tick = 0; tick < 300; ++tick) {
    Vec3& viewpoint = *rover.settings.viewpoint;
    if (Length(goal - viewpoint) < 3) goal = bustle_.Anywhere(random);
    viewpoint += (goal - viewpoint) * (random.Uniform(0, 3) / Length(goal - viewpoint));
    ASSERT_TRUE(rig_.Step());
    ASSERT_EQ(FaultOf(rig_, rover, rig_.Truths()), "") << "at tick " << tick;
  }
}

TEST_P(SeededTest, NothingBlinksOrPausesAtASeamAMoveACutOrARegionsEdge) {
  Harbour harbour;
  std::vector<Vec3> line(20);
  for (int place = 0; place < 20; ++place) line[place] = {80 + place * 5.0, 0, 50};
  const std::vector<EntityId>& ids = harbour.Seed(line, {.heading = 90, .speed = 20});
  Rig rig(harbour.game, Spec(), 3, kRegionSize);
  const Rig::Client& ample = rig.AddClient({.viewpoint = Vec3{200, 0, 50}, .radius = 190});
  Rig::Client& starved =
      rig.AddClient({.viewpoint = Vec3{200, 0, 50}, .radius = 190, .budget = 64});
  ASSERT_TRUE(rig.Step(40));
  for (int tick = 0; tick < 300; ++tick) {
    starved.is_skipped = random_() % 2 == 0;
    ASSERT_TRUE(StepWithLateFeeds(rig));
    ASSERT_EQ(ample.view.size(), ids.size());
    ASSERT_EQ(starved.view.size(), ids.size());
    const std::map<EntityId, Truth> truths = rig.Truths();
    for (const EntityId id : ids) {
      ASSERT_LT(Length(Seen(rig, ample, id).position - truths.at(id).position), 0.05) << tick;
    }
  }
}

TEST_P(SeededTest, TheDecoderSurvivesMutatedSections) {
  const Rig::Client& client =
      rig_.AddClient({.viewpoint = Vec3{x_ + 200, 0, 50}, .radius = 40, .budget = 150});
  std::string recording;
  for (int tick = 0; tick < 30; ++tick) {
    ASSERT_TRUE(rig_.Step());
    client::ByteWriter(recording).String(client.section);
  }
  ASSERT_GT(client.view.size(), 0);
  for (int trial = 0; trial < 300; ++trial) {
    std::string mutant = recording;
    FlipSomeBits(mutant);
    fuzz::FuzzView(mutant);
  }
}

TEST_P(SeededTest, NoMutatedFeedMakesAClientRefuseASection) {
  rig_.AddClient({.viewpoint = Vec3{x_ + 200, 0, 50}, .radius = 190});
  for (int tick = 0; tick < 100; ++tick) {
    rig_.RunTick();
    const std::size_t victim = random_() % 3;
    std::optional<v1::Feed>& feed = rig_.worker(victim)->feeds.back();
    if (feed) FlipSomeBits(tick % 2 == 0 ? *feed->mutable_entries() : *feed->mutable_courses());
    for (std::size_t worker = 0; worker < 3; ++worker) {
      if (!rig_.Deliver(worker)) rig_.Reopen(worker);
    }
    rig_.BuildFrame();
    ASSERT_TRUE(rig_.ApplyFrame());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededTest, testing::Range(0, 4));

}  // namespace
}  // namespace tessera::replication
