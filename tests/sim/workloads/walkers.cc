#include "tests/sim/workloads/walkers.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_format.h"
#include "tests/sim/checked_cluster.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr double kSide = 30;
constexpr double kBorder = 10;
constexpr Duration kWorkPerWalker = 20us;
constexpr std::uint64_t kSparkTicks = 4;

constexpr std::string_view kWorld = R"(
[world]
name = "simulated"
tick_hz = 20
ghost_band_margin = 1
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 10]
cells = [3, 1, 3]
[[container]]
id = "yard"
center = [15, 0, 10]
size = [5, 5, 5]
yaw = 30
[saves]
event_minutes = 0.05
[mesh]
hang_timeout_seconds = 4
prepare_timeout_seconds = 5
)";

struct Walker {
  Vec3 velocity;
  std::uint64_t age = 0;
};

Vec3 Anywhere(Random& random) { return {random.Uniform(0, kSide), 0, random.Uniform(0, kSide)}; }

Walker NewWalker(const WalkerOptions& options, Random& random) {
  const double heading = random.Uniform(0, 2 * std::numbers::pi);
  return {.velocity = Vec3{std::cos(heading), 0, std::sin(heading)} * options.speed};
}

// A little past the grid's edge, so that some are outside every container.
void Bounce(double position, double& velocity) {
  if (position < -1) velocity = std::abs(velocity);
  if (position > kSide + 1) velocity = -std::abs(velocity);
}

void Walk(const WalkerOptions& options, double dt, Random& random, Vec3& position, Walker& walker) {
  if (options.jitter) {
    position.x = kBorder + random.Uniform(-0.15, 0.15);
  } else if (random.Chance(options.jumps * dt)) {
    position = Anywhere(random);
  } else {
    Bounce(position.x, walker.velocity.x);
    Bounce(position.z, walker.velocity.z);
    position += walker.velocity * dt;
  }
}

void NoteSpawn(CheckedCluster& cluster, std::optional<EntityId> id) {
  if (id) cluster.Tell(&Witness::OnSpawn, *id);
}

void TickSparks(CheckedCluster& cluster, const WalkerOptions& options, Kind<Walker> walkers,
                Kind<Walker> sparks, Container& container) {
  for (auto [id, position, spark] : container.Entities(sparks)) {
    position += spark.velocity * container.dt();
    if (++spark.age == kSparkTicks) container.Despawn(id);
  }
  for (auto [id, position, walker] : container.Entities(walkers)) {
    if (container.RandomFor(id).Fork(1).Chance(options.sparks * container.dt())) {
      NoteSpawn(cluster, container.Spawn(sparks, position, {.velocity = walker.velocity * 3}));
    }
  }
}

void TickWalkers(CheckedCluster& cluster, const WalkerOptions& options, WorkerProcess& worker,
                 Kind<Walker> kind, Container& container) {
  for (auto [id, position, walker] : container.Entities(kind)) {
    worker.Work(kWorkPerWalker);
    cluster.Tell(&Witness::OnEntityTick, worker, id, ++walker.age);
    Random random = container.RandomFor(id);
    Walk(options, container.dt(), random, position, walker);
    if (!random.Chance(options.deaths * container.dt())) continue;
    container.Despawn(id);
    cluster.Tell(&Witness::OnDespawn, id);
    NoteSpawn(cluster, container.Spawn(kind, Anywhere(random), NewWalker(options, random)));
  }
}

Game MakeWalkers(CheckedCluster& cluster, const WalkerOptions& options, WorkerProcess& worker) {
  Game game;
  game.AllowSplitting();
  const Kind<Walker> kind =
      game.AddKind<Walker>("walker", {.save_seconds = options.save_seconds, .findable = false});
  const Kind<Walker> sparks = game.AddKind<Walker>("spark", {.transient = true});
  game.OnSeed([&cluster, &options, kind](Seeder& seeder) {
    Random random(cluster.setup().seed);
    for (int i = 0; i < options.walkers; ++i) {
      Vec3 position = Anywhere(random);
      if (options.crowded > 0 && random.Chance(options.crowded))
        position = position * (kBorder / kSide);
      if (options.jitter) position.x = kBorder;
      NoteSpawn(cluster, seeder.Spawn(kind, position, NewWalker(options, random)));
    }
  });
  game.OnTick([&cluster, &options, &worker, kind, sparks](Container& container) {
    TickWalkers(cluster, options, worker, kind, container);
    TickSparks(cluster, options, kind, sparks, container);
  });
  game.OnPrepare([&worker, &options](const ContainerInfo&, const Ready& ready) {
    worker.Work(options.prepare_work);
    worker.After(options.prepare_wait, [ready] { ready.Signal(); });
  });
  return game;
}

class WalkerWorkload final : public Workload {
 public:
  explicit WalkerWorkload(const WalkerOptions& options) : options_(options) {}

  std::string WorldFile() const override { return std::string(kWorld); }

  Game MakeGame(CheckedCluster& cluster, WorkerProcess& worker) const override {
    return MakeWalkers(cluster, options_, worker);
  }

  std::uint64_t AgeOf(const v1::EntityBlock& block, std::size_t row) const override {
    return ColumnAt<Walker>(block.states(), row).age;
  }

  std::optional<std::size_t> SeededEntities() const override { return options_.walkers; }

  std::vector<std::string> AnotherGeometry(Random& random) const override {
    const int cells = 1 + static_cast<int>(random.Below(4));
    return {absl::StrFormat("grid.cells=[%d,1,3]", cells),
            absl::StrFormat("grid.cell_size=[%f,10,10]", kSide / cells)};
  }

 private:
  const WalkerOptions options_;
};

}  // namespace

std::shared_ptr<const Workload> Walkers(const WalkerOptions& options) {
  return std::make_shared<WalkerWorkload>(options);
}

std::shared_ptr<const Workload> ChooseWalkers(Random& random) {
  WalkerOptions options;
  options.walkers = 5 + static_cast<int>(random.Below(40));
  // From nearly still, which saves deltas, to a corner of several cells in one round trip.
  options.speed = random.Chance(0.2) ? 0 : random.Uniform(1, random.Chance(0.3) ? 100 : 10);
  options.jumps = random.Chance(0.4) ? random.Uniform(0, 2) : 0;
  options.deaths = random.Chance(0.5) ? random.Uniform(0, 0.5) : 0;
  options.sparks = random.Chance(0.3) ? 0.5 : 0;
  options.save_seconds = random.Chance(0.2) ? 3 : 0;
  options.prepare_wait = FromSeconds(random.Chance(0.3) ? random.Uniform(0, 1) : 0);
  // A crowd for the planner to split.
  if (random.Chance(0.3)) {
    options.walkers += 30;
    options.crowded = 0.8;
    options.speed /= 10;
  }
  return Walkers(options);
}

}  // namespace tessera::sim
