// From a game's declarations to its clients' views.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>
#include <set>

#include "common/geometry/keys.h"
#include "tessera/client/bytes.h"
#include "tests/fuzz/fuzzers.h"
#include "tests/unit/replication/rig.h"
#include "worker/sim/declarations.h"
#include "worker/sim/records.h"

namespace tessera::replication {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double kRegionSize = 32;
constexpr int kTicksToLinger = 3 * 60;
constexpr std::uint64_t kSecret = 0x5ec2e75ec2e75ec2;

struct Walker {
  std::int16_t health = -5;
  std::array<char, 6> name = {'A', 'n', 'n', '\0', '#', '#'};
  std::uint64_t secret = kSecret;
  double heading = 0;
  double speed = 0;
};

struct Ship {
  double heading = 0;
};

struct Hit {
  EntityId victim{};
};

// Four cells of 100 m in a row, from (x, 0) on, and a scope.
v1::WorldSpec Spec(double x = 0) {
  v1::WorldSpec spec;
  spec.set_tick_hz(60);
  v1::GeometrySpec& geometry = *spec.mutable_geometry();
  geometry.set_handover_hysteresis(1);
  v1::GridSpec& grid = *geometry.mutable_grid();
  grid.mutable_origin()->set_x(x);
  grid.mutable_origin()->set_y(-50);
  grid.mutable_cell_size()->set_x(100);
  grid.mutable_cell_size()->set_y(100);
  grid.mutable_cell_size()->set_z(100);
  grid.set_cells_x(4);
  grid.set_cells_y(1);
  grid.set_cells_z(1);
  v1::ScopeSpec& cellar = *geometry.add_scopes();
  cellar.set_name("cellar");
  v1::BoxSpec& hall = *cellar.add_boxes();
  hall.set_id("hall");
  *hall.mutable_size() = grid.cell_size();
  return spec;
}

Vec3 Ahead(double degrees) { return Rotate(Quaternion::FromYawDegrees(degrees), {0, 0, 1}); }

// Walkers walk and ships sail, and then `script` runs.
struct Harbour {
  Harbour() {
    game.Replicate(walker, {.fields = {{"health", &Walker::health}, {"name", &Walker::name}},
                            .owner_fields = {{"secret", &Walker::secret}}});
    game.Replicate(ship);
    game.OnTick([this](Container& container) {
      for (const Entity<Walker> entity : container.Entities(walker)) {
        entity.position += Ahead(entity.state.heading) * (entity.state.speed * container.dt());
      }
      if (script) script(container);
    });
  }

  // Walkers with these ids, in order, at these places.
  std::vector<EntityId>& Seed(const std::vector<Vec3>& positions, const Walker& state = {}) {
    game.OnSeed([=, this](Seeder& seeder) {
      ids.clear();
      for (const Vec3& position : positions) ids.push_back(*seeder.Spawn(walker, position, state));
    });
    return ids;
  }

  Game game;
  Kind<Walker> walker = game.AddKind<Walker>(
      "walker", {.yaw_degrees = [](const Walker& state) { return state.heading; }});
  Kind<Ship> ship =
      game.AddKind<Ship>("ship", {.yaw_degrees = [](const Ship& state) { return state.heading; },
                                  .deck = Deck{.size = {20, 10, 30}}});
  Kind<Ship> spy = game.AddKind<Ship>("spy");
  Event<Hit> hit = game.AddEvent<Hit>("hit", {{"victim", &Hit::victim}});
  std::function<void(Container&)> script;
  std::vector<EntityId> ids;
};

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

client::SeenEntity Seen(Rig& rig, const Rig::Client& client, EntityId id) {
  return client.view.Find(id, static_cast<double>(Raw(rig.tick()))).value();
}

// Says what is wrong with a view that should be up to date, or nothing.
std::string FaultOf(Rig& rig, const Rig::Client& client, const std::map<EntityId, Truth>& truths) {
  const Vec3 viewpoint = client.settings.viewpoint.value();
  for (const auto& [id, truth] : truths) {
    // Riders are seen with their carrier.
    const Truth* outermost = &truth;
    while (outermost->carrier != EntityId{}) outermost = &truths.at(outermost->carrier);
    const bool is_due = Length(outermost->position - viewpoint) <= client.settings.radius;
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
    if (std::abs(std::remainder(seen.yaw_degrees - truth.yaw_degrees, 360)) > 6)
      return "a yaw is off";
    if (Length(truth.position - viewpoint) > client.settings.radius + 3 * kRegionSize) {
      return "one is too far away";
    }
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

  void SometimesMoveAContainer() {
    if (random_() % 20 == 0) rig_.MoveContainer(ContainerKey{random_() % 4}, random_() % 3);
    if (random_() % 30 != 0) return;
    const ContainerKey whole{random_() % 4};
    rig_.geometry().IsSplit(whole) ? rig_.Merge(whole) : rig_.Split(whole, random_() % 3);
  }

  bool StepWithLateFeeds() {
    SometimesMoveAContainer();
    rig_.RunTick();
    for (std::size_t worker = 0; worker < 3; ++worker) {
      if (!rig_.Deliver(worker, random_() % 4 == 0 ? 0 : 6)) return false;
    }
    rig_.BuildFrame();
    return rig_.ApplyFrame();
  }
};

TEST_P(SeededTest, AViewIsWithinFiveCentimetresAfterEveryTick) {
  const Rig::Client& wide =
      rig_.AddClient({.viewpoint = Vec3{x_ + 200, 0, 50}, .radius = 190, .budget = 1 << 16});
  const Rig::Client& narrow = rig_.AddClient({.viewpoint = Vec3{x_ + 100, 0, 50}, .radius = 30});
  ASSERT_TRUE(rig_.Step(2));
  int riders_seen = 0;
  for (int tick = 0; tick < 300; ++tick) {
    SometimesMoveAContainer();
    ASSERT_TRUE(rig_.Step());
    const std::map<EntityId, Truth> truths = rig_.Truths();
    ASSERT_EQ(FaultOf(rig_, wide, truths), "") << "at tick " << tick;
    ASSERT_EQ(FaultOf(rig_, narrow, truths), "") << "at tick " << tick;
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
  for (int tick = 0; tick < 300; ++tick) {
    skip_most();
    for (Rig::Client& client : rig_.clients()) {
      if (tick == 0 || random_() % 100 == 0) client.settings.viewpoint = bustle_.Anywhere(places);
      client.settings.viewpoint->x += 0.2;
    }
    ASSERT_TRUE(StepWithLateFeeds());
    for (const Rig::Client& client : rig_.clients()) {
      ASSERT_LE(client.section.size(), client.settings.budget);
      for (const auto& [id, truth] : rig_.Truths()) {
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

TEST_P(SeededTest, NothingBlinksOrPausesAtASeamAMoveOrARegionsEdge) {
  Harbour harbour;
  std::vector<Vec3> line;
  for (int made = 0; made < 20; ++made) line.push_back({80 + made * 5.0, 0, 50});
  const std::vector<EntityId>& ids = harbour.Seed(line, {.heading = 90, .speed = 20});
  Rig rig(harbour.game, Spec(), 3, kRegionSize);
  const Rig::Client& ample = rig.AddClient({.viewpoint = Vec3{200, 0, 50}, .radius = 190});
  Rig::Client& starved =
      rig.AddClient({.viewpoint = Vec3{200, 0, 50}, .radius = 190, .budget = 64});
  ASSERT_TRUE(rig.Step(40));
  for (int tick = 0; tick < 300; ++tick) {
    if (random_() % 20 == 0) rig.MoveContainer(ContainerKey{random_() % 4}, random_() % 3);
    rig.RunTick();
    for (std::size_t worker = 0; worker < 3; ++worker) {
      ASSERT_TRUE(rig.Deliver(worker, random_() % 4 == 0 ? 0 : 6));
    }
    starved.is_skipped = random_() % 2 == 0;
    rig.BuildFrame();
    ASSERT_TRUE(rig.ApplyFrame());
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
    for (std::uint32_t flips = 1 + random_() % 3; flips > 0; --flips) {
      char& byte = mutant[random_() % mutant.size()];
      byte = static_cast<char>(byte ^ 1 << random_() % 8);
    }
    fuzz::FuzzView(mutant);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededTest, testing::Range(0, 4));

TEST(Declarations, MistakesAreNamed) {
  const auto error_of = [](const std::function<void(Harbour&)>& declare) {
    Harbour harbour;
    declare(harbour);
    return std::string(worker::CheckDeclarations(harbour.game.declarations()).message());
  };
  struct Essay {
    std::array<char, kMaxRecordBytes + 1> text;
  };
  EXPECT_EQ(error_of([](Harbour&) {}), "");
  EXPECT_THAT(error_of([](Harbour& h) { h.game.Replicate(h.ship); }),
              HasSubstr("replicated twice"));
  EXPECT_THAT(error_of([](Harbour& h) { h.game.AddEvent<Hit>("hit"); }),
              HasSubstr("declared twice"));
  EXPECT_THAT(
      error_of([](Harbour& h) { h.game.Replicate(h.spy, {.fields = {{"a b", &Ship::heading}}}); }),
      HasSubstr("kind \"spy\" has a field \"a b\" that needs a name"));
  EXPECT_THAT(
      error_of([](Harbour& h) { h.game.AddEvent<Essay>("essay", {{"text", &Essay::text}}); }),
      HasSubstr("1024 bytes"));
}

TEST(Records, UnpackingRefusesWhatIsNoValue) {
  struct Order {
    bool runs = false;
    float pace = 0;
  };
  const auto fields = internal::RecordOf<Order>({{"runs", &Order::runs}, {"pace", &Order::pace}});
  const auto packed = [&](const Order& order) {
    std::string record;
    worker::PackRecord(fields, &order, record);
    return record;
  };
  Order order;
  EXPECT_FALSE(worker::UnpackRecord(fields, packed({true, 2}) + "x", &order));
  EXPECT_FALSE(worker::UnpackRecord(fields, "\2" + packed({true, 2}).substr(1), &order));
  EXPECT_FALSE(worker::UnpackRecord(fields, packed({true, std::nanf("")}), &order));
  EXPECT_FALSE(order.runs);
  EXPECT_TRUE(worker::UnpackRecord(fields, packed({true, 2}), &order));
  EXPECT_TRUE(order.runs);
  EXPECT_EQ(order.pace, 2);
}

TEST(Publisher, OnlyDeclaredFieldsLeaveTheWorker) {
  Harbour harbour;
  const std::vector<EntityId>& ids = harbour.Seed({{50, 0, 50}});
  Rig rig(harbour.game, Spec(), 1);
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 0, 50}});
  ASSERT_TRUE(rig.Step());
  rig.RunTick();
  const std::string blocks = rig.worker(0)->feeds.back().value().entries();
  EXPECT_THAT(blocks, HasSubstr(std::string("Ann\0\0\0", 6)));
  EXPECT_EQ(blocks.find(std::string_view(reinterpret_cast<const char*>(&kSecret), 8)), blocks.npos);
  ASSERT_TRUE(rig.Step());
  EXPECT_EQ(Seen(rig, client, ids[0]).fields.Text("name"), "Ann");
  EXPECT_EQ(Seen(rig, client, ids[0]).fields.Number("health"), -5);
  EXPECT_EQ(Seen(rig, client, ids[0]).fields.Number("secret"), std::nullopt);
}

TEST(Publisher, ReadsNeitherSleepersNorEntitiesThatNobodySees) {
  Game game;
  int readings = 0;
  const auto kind =
      game.AddKind<Ship>("buoy", {.yaw_degrees = [&](const Ship&) { return ++readings; }});
  game.Replicate(kind);
  game.OnSeed([=](Seeder& seeder) {
    seeder.Sleep(*seeder.Spawn(kind, {10, 0, 50}));
    seeder.Spawn(kind, {390, 0, 50});
  });
  Rig rig(game, Spec(), 1);
  ASSERT_TRUE(rig.Step(5));
  EXPECT_EQ(readings, 0);
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{10, 0, 50}, .radius = 20});
  ASSERT_TRUE(rig.Step(5));
  EXPECT_EQ(client.view.size(), 1);
  readings = 0;
  ASSERT_TRUE(rig.Step(50));
  EXPECT_EQ(readings, 0);
  EXPECT_THAT(client.section, IsEmpty());
}

TEST(Publisher, CountsBytesAgainstTheirContainerOnceForEachGateway) {
  Harbour harbour;
  harbour.Seed({{150, 0, 50}});
  harbour.script = [&](Container& container) {
    for (const Entity<Walker> entity : container.Entities(harbour.walker)) ++entity.state.health;
  };
  Rig rig(harbour.game, Spec(), 1, 4096);
  worker::Publisher& publisher = *rig.worker(0)->publisher;
  rig.AddClient({.viewpoint = Vec3{150, 0, 50}});
  const auto sample = [&] {
    EXPECT_TRUE(rig.Step(3));
    publisher.Sample();
    publisher.CountGatewayBytes(ContainerKey{2}, 7);
    EXPECT_TRUE(rig.Step(60));
    return publisher.Sample();
  };
  worker::InterestSample one = sample();
  EXPECT_EQ(one.entries_sent, 60);
  EXPECT_GT(one.containers[ContainerKey{1}].bytes_out, 0);
  EXPECT_EQ(one.containers[ContainerKey{2}].gateway_bytes, 7);
  EXPECT_EQ(one.gateways.at(0).viewers, 1);

  const worker::SubscriberId second = publisher.AddSubscriber("second");
  v1::Subscriptions origin;
  origin.add_added();
  ASSERT_TRUE(publisher.OnSubscriptions(second, origin).ok());
  EXPECT_EQ(sample().containers[ContainerKey{1}].bytes_out,
            2 * one.containers[ContainerKey{1}].bytes_out);
  publisher.RemoveSubscriber(second);
  EXPECT_EQ(sample().bytes_sent, one.bytes_sent);
}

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
    std::vector<EntityId> seen;
    for (const client::SeenEntity& entity : client.view.Entities(0)) seen.push_back(entity.id);
    return seen;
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
    client.settings.viewpoint->x = 12 + step % 2 * 6;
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

TEST(Interest, ALostWorkersEntitiesStandStillAndThenRollBackOrGo) {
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

TEST(Interest, AMalformedFeedCostsOnlyItsStream) {
  Harbour harbour;
  harbour.Seed({{50, 0, 50}});
  Rig rig(harbour.game, Spec(), 1);
  const Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 0, 50}});
  ASSERT_TRUE(rig.Step(3));
  v1::Feed feed;
  feed.set_entries("short");
  EXPECT_FALSE(rig.interest().OnFeed(WorkerId{1}, feed).ok());

  Rig::Worker& worker = *rig.worker(0);
  worker.publisher->RemoveSubscriber(worker.subscriber);
  worker.subscriber = worker.publisher->AddSubscriber("gateway");
  rig.interest().OnWorkerOpened(worker.id, "w1");
  for (int tick = 0; tick < kTicksToLinger + 10; ++tick) {
    ASSERT_TRUE(rig.Step());
    ASSERT_EQ(client.view.size(), 1);
  }
}

}  // namespace
}  // namespace tessera::replication
