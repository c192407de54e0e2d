// What a game may declare to be shown, and what its worker tells gateways of it.
#include <cmath>

#include "tests/unit/replication/harbour.h"
#include "worker/replication/schema.h"
#include "worker/sim/declarations.h"
#include "worker/sim/records.h"
#include "worker/sim/world.h"

namespace tessera::replication {
namespace {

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

TEST(Declarations, RegionsFitTheNarrowestViewAndCutNoneShort) {
  const auto size_for = [](double view_radius, double setting) {
    Game game;
    game.AddProfile("other", {.view_radius = view_radius});
    return worker::RegionSizeOf(game.declarations(), setting);
  };
  EXPECT_EQ(size_for(100, 0), 34);
  EXPECT_EQ(size_for(60, 0), 20);
  EXPECT_EQ(size_for(1, 0), 17);
  EXPECT_EQ(size_for(1200, 0), 200);
  EXPECT_EQ(size_for(100, 64), 64);
  EXPECT_EQ(size_for(1200, 64), 200);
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

TEST(Publisher, AStraightWalkCostsNothingAndACurveLessThanItsTangents) {
  Harbour harbour;
  harbour.Seed({{50, 0, 50}}, {.heading = 90, .speed = 10});
  Rig rig(harbour.game, Spec(), 1, 500);
  rig.AddClient({.viewpoint = Vec3{50, 0, 50}});
  const auto updates_in = [&](int ticks) {
    const std::uint64_t before = rig.interest().Counters().updates;
    EXPECT_TRUE(rig.Step(ticks));
    return rig.interest().Counters().updates - before;
  };
  updates_in(5);
  EXPECT_EQ(updates_in(120), 0);
  harbour.script = [&](Container& container) {
    for (const Entity<Walker> entity : container.Entities(harbour.walker)) {
      entity.state.heading += 0.5;
    }
  };
  // A tangent is 5 cm off after 8 ticks.
  EXPECT_LE(updates_in(320), 320 / 8 * 6 / 10);
}

TEST(Publisher, DoesNothingOnceNobodyWatches) {
  Harbour harbour;
  harbour.Seed({{50, 0, 50}}, {.speed = 1});
  Rig rig(harbour.game, Spec(), 1);
  Rig::Worker& worker = *rig.worker(0);
  Rig::Client& client = rig.AddClient({.viewpoint = Vec3{50, 0, 50}});
  ASSERT_TRUE(rig.Step(3));
  ASSERT_GT(worker.publisher->Sample().publish_time, Duration::zero());
  client.settings = {};
  ASSERT_TRUE(rig.Step(3));
  worker.publisher->Sample();
  rig.RunTick();
  EXPECT_FALSE(worker.feeds.back());
  EXPECT_EQ(worker.publisher->Sample().publish_time, Duration::zero());
  EXPECT_FALSE(worker.simulation->world().bulletin.has_reader);
  EXPECT_EQ(rig.interest().Counters().entities, 0);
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

}  // namespace
}  // namespace tessera::replication
