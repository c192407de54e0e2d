// Times ticks, snapshots and neighbour queries on one simulation, beside a bare integrate loop.
#include <benchmark/benchmark.h>

#include <chrono>
#include <ctime>
#include <memory>
#include <string>
#include <vector>

#include "common/config/world_file.h"
#include "examples/caravans/caravans.h"
#include "tessera/game.h"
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

// A game on Caravans' map, with every container open and seeded.
class World {
 public:
  World(const Game& game, const std::vector<v1::GameSetting>& settings) {
    v1::WorldSpec spec = LoadWorldFile(TESSERA_EXAMPLES "/caravans/world.toml").value().world();
    spec.mutable_game()->Assign(settings.begin(), settings.end());
    const Geometry& geometry = geometry_.emplace(Geometry::Create(spec.geometry()).value());
    const SimulationHost host{
        .mint_id = [this] { return EntityId{++last_id_}; },
        .clock = [] { return std::chrono::steady_clock::now().time_since_epoch(); },
        .cpu_clock = ThreadCpuTime};
    simulation_ = Simulation::Create(game, spec, geometry, host).value();
    for (std::uint32_t index = 0; index < geometry.size(); ++index) {
      containers_.push_back(ContainerKey{index});
      simulation_->Prepare(containers_.back());
      simulation_->Open(containers_.back(), {}).IgnoreError();  // Nothing saved, so none damaged.
    }
    for (const v1::Batch& batch : simulation_->Seed(Tick{0})) simulation_->Insert(batch);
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
  std::uint64_t last_id_ = 0;
  std::uint64_t tick_ = 0;
  std::vector<ContainerKey> containers_;
  std::optional<Geometry> geometry_;
  std::unique_ptr<Simulation> simulation_;
};

World CaravansWorld(std::int64_t travellers, bool avoidance, Game& game) {
  caravans::AddTo(game);
  std::vector<v1::GameSetting> settings(2);
  settings[0].set_key("travellers");
  settings[0].set_integer(travellers);
  settings[1].set_key("avoidance");
  settings[1].set_flag(avoidance);
  return {game, settings};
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

}  // namespace
}  // namespace tessera::worker
