#include "tests/sim/workloads/adventures.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_format.h"
#include "orchestrator/store/export.h"
#include "tests/sim/checkers/checkers.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr double kSide = 30;
constexpr int kShips = 2;
constexpr int kPartySize = 3;
constexpr int kDungeons = 3;
constexpr int kCamps = 3;
constexpr Vec3 kEntrance{5, 0, 5};

constexpr char kWorld[] = R"(
[world]
name = "adventures"
tick_hz = 20
ghost_band_margin = 1
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 15]
%s
[[container]]
scope = "dungeon"
id = "hall"
center = [5, 0, 5]
size = [10, 10, 10]
[[container]]
scope = "dungeon"
id = "vault"
center = [15, 0, 5]
size = [10, 10, 10]
[saves]
event_minutes = 0.05
[mesh]
hang_timeout_seconds = 4
prepare_timeout_seconds = 5
idle_seconds = 0.7
)";

struct Options {
  bool unbounded = false;
  int heroes = 0;
  int parties = 0;
  double speed = 0;
  // Chances a second.
  double naps = 0;
  double quests = 0;
  double camps = 0;
  double sinkings = 0;
  Duration prepare_wait{};
};

struct Actor {
  Vec3 velocity;
  std::uint64_t age = 0;
};

Vec3 Anywhere(Random& random) { return {random.Uniform(0, kSide), 0, random.Uniform(0, kSide)}; }

Actor Heading(double speed, Random& random) {
  const double angle = random.Uniform(0, 2 * std::numbers::pi);
  return {.velocity = Vec3{std::cos(angle), 0, std::sin(angle)} * speed};
}

class Adventure {
 public:
  Adventure(CheckedCluster& cluster, WorkerProcess& worker, const Options& options, Game& game)
      : cluster_(cluster),
        worker_(worker),
        options_(options),
        hero_(game.AddKind<Actor>("hero")),
        member_(game.AddKind<Actor>("member", {.rides = false})),
        ship_(game.AddKind<Actor>(
            "ship", {.yaw_degrees = [](const Actor& ship) { return static_cast<double>(ship.age); },
                     .deck = Deck{.size = {6, 4, 6}, .rooms = {{"cabin", {2, 0, 2}, {2, 2, 2}}}}})),
        cart_(game.AddKind<Actor>("cart", {.deck = Deck{.size = {2, 2, 2}}})),
        door_(game.AddKind<Actor>("door", {.tick_interval = 3, .rides = false})),
        statue_(game.AddKind<Actor>("statue", {.keeps_loaded = false, .rides = false})) {}

  void Seed(Seeder& seeder) {
    Random random(cluster_.setup().seed);
    for (int i = 0; i < kShips; ++i) Launch(seeder, random);
    for (int i = 0; i < options_.heroes; ++i) {
      Note(seeder.Spawn(hero_, Anywhere(random), Heading(options_.speed, random)));
    }
    for (int party = 1; party <= options_.parties; ++party) {
      // Within one cell: a party that is seeded across a seam is for the planner to reunite.
      const Vec3 position{10.0 * party + 1, 0, 1};
      const Actor actor = Heading(options_.speed, random);
      for (int i = 0; i < kPartySize; ++i) {
        const auto id = Note(seeder.Spawn(member_, position + Vec3{0.4, 0, 0.3} * i, actor));
        if (id) seeder.SetGroup(*id, static_cast<GroupId>(party));
      }
    }
    Note(seeder.Spawn(door_, Anywhere(random)));
  }

  // A statue marks each place that has been created.
  void Create(Container& container) {
    if (!container.scope().is_public()) Note(container.Spawn(statue_, container.box().center));
  }

  void Tick(Container& container) {
    for (const Kind<Actor> kind : {hero_, member_, ship_, cart_, door_, statue_}) {
      for (const Entity<Actor> entity : container.Entities(kind)) Act(container, entity);
    }
    for (const Entity<Actor> hero : container.Entities(hero_)) TickHero(container, hero);
    for (const Entity<Actor> door : container.Entities(door_)) TickDoor(container, door);
    for (const Entity<Actor> ship : container.Entities(ship_)) {
      Random random = container.RandomFor(ship.id);
      if (!random.Chance(options_.sinkings * container.dt())) continue;
      container.Despawn(ship.id);
      cluster_.Tell(&Witness::OnDespawn, ship.id);
      Note(container.Spawn(ship_, Anywhere(random), Heading(options_.speed, random)));
    }
  }

 private:
  std::optional<EntityId> Note(std::optional<EntityId> id) {
    if (id) cluster_.Tell(&Witness::OnSpawn, *id);
    return id;
  }

  void Launch(Seeder& seeder, Random& random) {
    const Vec3 position = Anywhere(random);
    Note(seeder.Spawn(ship_, position, Heading(options_.speed, random)));
    Note(seeder.Spawn(cart_, position));
    Note(seeder.Spawn(hero_, position));
  }

  void Act(const Container& container, Entity<Actor> entity) {
    worker_.Work(20us);
    cluster_.Tell(&Witness::OnEntityTick, worker_, entity.id, ++entity.state.age);
    // By its age, so that the members of a party turn together.
    const double way = entity.state.age / 40 % 2 == 0 ? 1 : -1;
    entity.position += entity.state.velocity * (way * container.dt());
  }

  void TickHero(Container& container, Entity<Actor> hero) {
    Random random = container.RandomFor(hero.id);
    if (random.Chance(options_.naps * container.dt())) {
      container.Sleep(hero.id, {.seconds = random.Uniform(0.1, 4)});
    }
    if (!random.Chance(options_.quests * container.dt())) return;
    const Place dungeon{kEntrance, {"dungeon", random.Below(kDungeons)}};
    container.Teleport(hero.id, container.scope().is_public() ? dungeon : Place{Anywhere(random)});
  }

  void TickDoor(Container& container, Entity<Actor> door) {
    Random random = container.RandomFor(door.id);
    if (random.Chance(options_.quests / 10)) {
      container.OpenPortal(door.id, {"gate", {kEntrance, {"dungeon", random.Below(kDungeons)}}});
    } else if (random.Chance(options_.quests / 5)) {
      container.ClosePortal(door.id);
    }
    for (const Entity<Actor> hero : container.Entities(hero_)) {
      container.PassThrough(hero.id, door.id);
    }
    if (!random.Chance(options_.camps / 5)) return;
    const std::string name = absl::StrCat("camp-", random.Below(kCamps));
    if (random.Chance(0.5)) return container.RemoveContainer(name);
    container.AddContainer(name, {Anywhere(random), {8, 8, 8}});
  }

  CheckedCluster& cluster_;
  WorkerProcess& worker_;
  const Options& options_;
  const Kind<Actor> hero_;
  const Kind<Actor> member_;
  const Kind<Actor> ship_;
  const Kind<Actor> cart_;
  const Kind<Actor> door_;
  const Kind<Actor> statue_;
};

// A place is created once, no hero is forgotten in one that rests, and until a worker has gone, no
// party is on two workers.
class Togetherness final : public Checker {
 public:
  explicit Togetherness(CheckedCluster& cluster) : Checker(cluster, "togetherness") {}

  void OnInspection() override {
    absl::flat_hash_map<std::uint32_t, WorkerId> parties;
    for (const WorkerProcess* worker : LivingWorkers()) {
      for (const auto& [container, holding] : worker->core()->holdings().all()) {
        int statues = 0;
        worker->core()->simulation().VisitEntities(
            container, [&](const worker::EntitySample& entity) {
              if (entity.kind == "statue" && ++statues > 1)
                Fail(Raw(container), " was created twice");
              if (entity.traits == nullptr || entity.traits->group() == 0) return true;
              const auto party = parties.try_emplace(entity.traits->group(), worker->id()).first;
              if (party->second != worker->id() && ledger().world().fences() == 0) {
                Fail("party ", party->first, " is on two workers");
              }
              return true;
            });
      }
    }
  }

  void OnCalm() override {
    store::Database& database = cluster().disk().truth();
    const absl::Status status = database.Read([&] {
      return store::VisitSavedEntities(
          database, [&](ContainerKey container, const v1::EntityBlock& block, std::size_t row) {
            const v1::LeaseRecord* lease = ledger().TenureOf(container).lease;
            const bool forgotten = lease != nullptr && lease->idle() && lease->wake_tick() == 0;
            if (forgotten && block.kind() == "hero") {
              Fail("hero ", Raw(IdAt(block, row)), " rests where nothing will wake it");
            }
            return absl::OkStatus();
          });
    });
    if (!status.ok()) Fail(status.message());
  }
};

class AdventureWorkload final : public Workload {
 public:
  explicit AdventureWorkload(const Options& options) : options_(options) {}

  std::string WorldFile() const override {
    return absl::StrFormat(kWorld, options_.unbounded ? "unbounded = true" : "cells = [3, 1, 2]");
  }

  Game MakeGame(CheckedCluster& cluster, WorkerProcess& worker) const override {
    Game game;
    game.AllowSplitting();
    const auto adventure = std::make_shared<Adventure>(cluster, worker, options_, game);
    game.OnSeed([adventure](Seeder& seeder) { adventure->Seed(seeder); });
    game.OnCreate([adventure](Container& container) { adventure->Create(container); });
    game.OnTick([adventure](Container& container) { adventure->Tick(container); });
    game.OnPrepare([&worker, this](const ContainerInfo&, const Ready& ready) {
      worker.After(options_.prepare_wait, [ready] { ready.Signal(); });
    });
    return game;
  }

  std::vector<std::unique_ptr<Witness>> MakeCheckers(CheckedCluster& cluster) const override {
    std::vector<std::unique_ptr<Witness>> checkers;
    checkers.push_back(std::make_unique<Togetherness>(cluster));
    return checkers;
  }

  std::uint64_t AgeOf(const v1::EntityBlock& block, std::size_t row) const override {
    return ColumnAt<Actor>(block.states(), row).age;
  }

  // Longer than any nap.
  Duration LongestStandstill() const override { return 6s; }

  std::vector<std::string> AnotherGeometry(Random& random) const override {
    return {absl::StrFormat("grid.cell_size=[%d,10,15]", 10 + random.Below(6))};
  }

 private:
  const Options options_;
};

}  // namespace

std::shared_ptr<const Workload> ChooseAdventures(Random& random) {
  const auto sometimes = [&](double most) {
    return random.Chance(0.6) ? random.Uniform(0, most) : 0;
  };
  return std::make_shared<AdventureWorkload>(Options{.unbounded = random.Chance(0.4),
                                                     .heroes = static_cast<int>(random.Below(8)),
                                                     .parties = static_cast<int>(random.Below(3)),
                                                     .speed = random.Uniform(1, 12),
                                                     .naps = sometimes(1),
                                                     .quests = sometimes(0.6),
                                                     .camps = sometimes(0.5),
                                                     .sinkings = sometimes(0.2),
                                                     .prepare_wait = FromSeconds(sometimes(0.3))});
}

}  // namespace tessera::sim
