// Times ticks, snapshots, neighbour queries, sleepers and ghosts, beside a bare integrate loop.
#include <benchmark/benchmark.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <memory>
#include <string>
#include <vector>

#include "common/config/world_file.h"
#include "examples/caravans/caravans.h"
#include "tessera/game.h"
#include "tests/unit/mesh/two_workers.h"
#include "tests/unit/sdk/alone.h"
#include "worker/sim/simulation.h"

namespace tessera::worker {
namespace {

constexpr int kMany = 250'000;

Duration ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

SimulationHost Host() {
  return {.mint_id = [last = std::make_shared<std::uint64_t>()] { return EntityId{++*last}; },
          .clock = [] { return std::chrono::steady_clock::now().time_since_epoch(); },
          .cpu_clock = ThreadCpuTime};
}

v1::WorldSpec CaravansSpec(const std::vector<v1::GameSetting>& settings) {
  v1::WorldSpec spec = LoadWorldFile(TESSERA_EXAMPLES "/caravans/world.toml").value().world();
  spec.mutable_game()->Assign(settings.begin(), settings.end());
  return spec;
}

// A game on Caravans' map, with every container open and seeded.
class World {
 public:
  World(const Game& game, const std::vector<v1::GameSetting>& settings) {
    const v1::WorldSpec spec = CaravansSpec(settings);
    const Geometry& geometry = geometry_.emplace(Geometry::Create(spec.geometry()).value());
    simulation_ = Simulation::Create(game, spec, geometry, Host()).value();
    for (std::uint32_t index = 0; index < geometry.size(); ++index) {
      containers_.push_back(ContainerKey{index});
      simulation_->Prepare(containers_.back());
      simulation_->Open(containers_.back(), {}).IgnoreError();  // Nothing saved, so none damaged.
    }
    for (const v1::Batch& batch : simulation_->Seed(Tick{0})) {
      if (!IsOnDemand(ContainerKey{batch.container()})) simulation_->Insert(batch);
    }
    RunTick();
    SnapshotAll();
  }

  void RunTick() {
    Alone alone;
    simulation_->RunTick(Tick{++tick_}, alone);
  }

  // All the batches are alive at once, as they are in a save.
  void SnapshotAll() {
    std::vector<std::optional<ContainerChanges>> save;
    save.reserve(containers_.size());
    for (const ContainerKey container : containers_) {
      save.push_back(simulation_->Snapshot(container, false));
    }
    benchmark::DoNotOptimize(save);
  }

  std::size_t container_count() const { return containers_.size(); }

 private:
  std::uint64_t tick_ = 0;
  std::vector<ContainerKey> containers_;
  std::optional<Geometry> geometry_;
  std::unique_ptr<Simulation> simulation_;
};

std::vector<v1::GameSetting> CaravansSettings(std::int64_t travellers, bool avoidance) {
  std::vector<v1::GameSetting> settings(3);
  settings[0].set_key("travellers");
  settings[0].set_integer(travellers);
  settings[1].set_key("avoidance");
  settings[1].set_flag(avoidance);
  // With no orchestrator to open the market, enquiries would pile up.
  settings[2].set_key("trades_per_second");
  settings[2].set_integer(0);
  return settings;
}

World CaravansWorld(std::int64_t travellers, bool avoidance, Game& game) {
  caravans::AddTo(game);
  return {game, CaravansSettings(travellers, avoidance)};
}

void ReportTimePer(benchmark::State& state, const std::string& unit, double count) {
  state.counters["per_" + unit] = benchmark::Counter(
      count, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

// The least that a tick of as many travellers could cost.
void BareIntegrate(benchmark::State& state) {
  std::vector<Vec3> positions(kMany);
  const std::vector<caravans::Traveller> travellers(kMany, {.velocity_x = 3, .velocity_z = 4});
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t row = 0; row < positions.size(); ++row) {
      positions[row].x += travellers[row].velocity_x * (1.0 / 60);
      positions[row].z += travellers[row].velocity_z * (1.0 / 60);
    }
    benchmark::DoNotOptimize(positions.data());
    benchmark::ClobberMemory();
  }
  ReportTimePer(state, "entity", kMany);
}
BENCHMARK(BareIntegrate)->Unit(benchmark::kMillisecond);

void CaravansTick(benchmark::State& state) {
  Game game;
  World world = CaravansWorld(state.range(0), state.range(1) != 0, game);
  for ([[maybe_unused]] auto iteration : state) world.RunTick();
  ReportTimePer(state, "entity", static_cast<double>(state.range(0)));
}
BENCHMARK(CaravansTick)
    ->ArgNames({"travellers", "avoidance"})
    ->Args({kMany, 0})
    ->Args({20'000, 1})
    ->Unit(benchmark::kMillisecond);

void CaravansTickAndSnapshot(benchmark::State& state) {
  Game game;
  World world = CaravansWorld(kMany, false, game);
  for ([[maybe_unused]] auto iteration : state) {
    world.RunTick();
    world.SnapshotAll();
  }
  ReportTimePer(state, "entity", kMany);
}
BENCHMARK(CaravansTickAndSnapshot)->Unit(benchmark::kMillisecond);

void SnapshotOfNoChange(benchmark::State& state) {
  Game game;
  World world = CaravansWorld(kMany, false, game);
  for ([[maybe_unused]] auto iteration : state) world.SnapshotAll();
  ReportTimePer(state, "entity", kMany);
}
BENCHMARK(SnapshotOfNoChange)->Unit(benchmark::kMillisecond);

void EmptyContainersTick(benchmark::State& state) {
  Game game;
  World world = CaravansWorld(0, true, game);
  for ([[maybe_unused]] auto iteration : state) world.RunTick();
  ReportTimePer(state, "container", static_cast<double>(world.container_count()));
}
BENCHMARK(EmptyContainersTick)->Unit(benchmark::kMicrosecond);

// Everyone in a square crowd looks for eight others within two metres.
void CrowdQueries(benchmark::State& state) {
  constexpr int kCrowd = 20'000;
  const auto side = static_cast<double>(state.range(0));
  Game game;
  const Kind<int> person = game.AddKind<int>("person");
  game.OnSeed([&](Seeder& seeder) {
    Random random(1);
    for (int made = 0; made < kCrowd; ++made) {
      seeder.Spawn(person, {random.Uniform(0, side), 0, random.Uniform(0, side)});
    }
  });
  game.OnTick([&](Container& container) {
    for (const Entity<int> entity : container.Entities(person)) {
      entity.state = 0;
      container.ForEachNear(person, entity.position, 2,
                            [&](const Neighbour<int>&) { return ++entity.state < 8; });
    }
  });
  World world(game, {});
  for ([[maybe_unused]] auto iteration : state) world.RunTick();
  ReportTimePer(state, "query", kCrowd);
}
BENCHMARK(CrowdQueries)
    ->ArgName("side_metres")
    ->Arg(20)
    ->Arg(200)
    ->Arg(8000)
    ->Unit(benchmark::kMillisecond);

// A million sleepers, of whom some wake in each tick and go back to sleep. Walkers look for them,
// and wake those that they pass.
void MillionSleepers(benchmark::State& state) {
  constexpr int kSleepers = 1'000'000;
  constexpr double kSecondsAsleep = kSleepers / 60.0 / 10;
  const auto side = static_cast<double>(state.range(0));
  Game game;
  const Kind<int> sleeper = game.AddKind<int>("sleeper");
  const Kind<int> walker = game.AddKind<int>("walker", {.wakes_sleepers = true});
  game.OnSeed([&](Seeder& seeder) {
    Random random(1);
    const auto anywhere = [&] { return Vec3{random.Uniform(0, side), 0, random.Uniform(0, side)}; };
    for (int made = 0; made < state.range(1); ++made) seeder.Spawn(walker, anywhere());
    for (int made = 0; made < kSleepers; ++made) {
      seeder.Sleep(seeder.Spawn(sleeper, anywhere()).value_or(EntityId{}),
                   {.seconds = random.Uniform(0, kSecondsAsleep), .visitor_within = 0.2});
    }
  });
  game.OnTick([&](Container& container) {
    for (const Entity<int> entity : container.Entities(sleeper)) {
      container.Sleep(entity.id, {.seconds = kSecondsAsleep, .visitor_within = 0.2});
    }
    for (const Entity<int> entity : container.Entities(walker)) {
      entity.position.x = std::fmod(entity.position.x + 0.2, side);
      container.ForEachNear(sleeper, entity.position, 3,
                            [&](const Neighbour<int>&) { ++entity.state; });
    }
  });
  World world(game, {});
  for ([[maybe_unused]] auto iteration : state) world.RunTick();
}
BENCHMARK(MillionSleepers)
    ->ArgNames({"side_metres", "walkers"})
    ->Args({8000, 0})
    ->Args({8000, 500})
    ->Args({500, 20})
    ->Iterations(600)
    ->Unit(benchmark::kMillisecond);

// Caravans on two workers, which have a half of the map each, or the squares of a chequerboard. The
// time of a ghost is that of finding, sending and taking in.
void CaravansGhosts(benchmark::State& state) {
  const bool chequered = state.range(2) != 0;
  Game game;
  caravans::AddTo(game);
  // Caravans would make no ghosts without avoidance.
  const_cast<internal::KindDeclaration&>(game.declarations().kinds.front()).findable = true;
  TwoWorkers workers(
      {&game, &game}, CaravansSpec(CaravansSettings(state.range(0), state.range(1) != 0)),
      [&](const Cell& cell) { return chequered ? (cell.x + cell.z) % 2 : cell.x / 20; }, Host());
  const auto total = [&](auto GhostStats::* figure) {
    return workers[0].ghosts.stats().*figure + workers[1].ghosts.stats().*figure;
  };
  workers.Step(10);
  const GhostStats before{.updates = total(&GhostStats::updates),
                          .bytes = total(&GhostStats::bytes),
                          .cpu_time = total(&GhostStats::cpu_time)};
  for ([[maybe_unused]] auto iteration : state) workers.Step();
  const auto updates = static_cast<double>(total(&GhostStats::updates) - before.updates);
  state.counters["ghosts"] = benchmark::Counter(updates, benchmark::Counter::kAvgIterations);
  state.counters["ns_per_ghost"] =
      1e9 * ToSeconds(total(&GhostStats::cpu_time) - before.cpu_time) / updates;
  state.counters["bytes_per_ghost"] =
      static_cast<double>(total(&GhostStats::bytes) - before.bytes) / updates;
}
BENCHMARK(CaravansGhosts)
    ->ArgNames({"travellers", "avoidance", "chequered"})
    ->ArgsProduct({{kMany}, {0}, {0, 1}})
    ->ArgsProduct({{50'000}, {1}, {0, 1}})
    ->Iterations(100)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tessera::worker
