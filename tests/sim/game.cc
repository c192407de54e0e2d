#include "tests/sim/game.h"

#include <cmath>
#include <numbers>

#include "tests/sim/cluster.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr double kSide = 30;
constexpr double kBorder = 10;
constexpr Duration kWorkPerWalker = 20us;
constexpr std::uint64_t kSparkTicks = 4;

Vec3 Anywhere(Random& random) { return {random.Uniform(0, kSide), 0, random.Uniform(0, kSide)}; }

Walker NewWalker(const Workload& workload, Random& random) {
  const double heading = random.Uniform(0, 2 * std::numbers::pi);
  return {.velocity = Vec3{std::cos(heading), 0, std::sin(heading)} * workload.speed};
}

// A little past the grid's edge, so that some are outside every container.
void Bounce(double position, double& velocity) {
  if (position < -1) velocity = std::abs(velocity);
  if (position > kSide + 1) velocity = -std::abs(velocity);
}

void Walk(const Workload& workload, double dt, Random& random, Vec3& position, Walker& walker) {
  if (workload.jitter) {
    position.x = kBorder + random.Uniform(-0.15, 0.15);
  } else if (random.Chance(workload.jumps * dt)) {
    position = Anywhere(random);
  } else {
    Bounce(position.x, walker.velocity.x);
    Bounce(position.z, walker.velocity.z);
    position += walker.velocity * dt;
  }
}

void NoteSpawn(Cluster& cluster, std::optional<EntityId> id) {
  if (id) cluster.Tell(&Witness::OnSpawn, *id);
}

void TickSparks(Cluster& cluster, Kind<Walker> walkers, Kind<Walker> sparks, Container& container) {
  for (auto [id, position, spark] : container.Entities(sparks)) {
    position += spark.velocity * container.dt();
    if (++spark.age == kSparkTicks) container.Despawn(id);
  }
  for (auto [id, position, walker] : container.Entities(walkers)) {
    if (container.RandomFor(id).Fork(1).Chance(cluster.setup().workload.sparks * container.dt())) {
      NoteSpawn(cluster, container.Spawn(sparks, position, {.velocity = walker.velocity * 3}));
    }
  }
}

void TickWalkers(Cluster& cluster, WorkerProcess& worker, Kind<Walker> kind, Container& container) {
  const Workload& workload = cluster.setup().workload;
  for (auto [id, position, walker] : container.Entities(kind)) {
    worker.Work(kWorkPerWalker);
    cluster.Tell(&Witness::OnEntityTick, worker, id, ++walker.age);
    Random random = container.RandomFor(id);
    Walk(workload, container.dt(), random, position, walker);
    if (!random.Chance(workload.deaths * container.dt())) continue;
    container.Despawn(id);
    cluster.Tell(&Witness::OnDespawn, id);
    NoteSpawn(cluster, container.Spawn(kind, Anywhere(random), NewWalker(workload, random)));
  }
}

}  // namespace

Game MakeGame(Cluster& cluster, WorkerProcess& worker) {
  const Workload& workload = cluster.setup().workload;
  Game game;
  const Kind<Walker> kind =
      game.AddKind<Walker>("walker", {.save_seconds = workload.save_seconds, .findable = false});
  const Kind<Walker> sparks = game.AddKind<Walker>("spark", {.transient = true});
  game.OnSeed([&cluster, &workload, kind](Seeder& seeder) {
    Random random(cluster.setup().seed);
    for (int i = 0; i < workload.walkers; ++i) {
      Vec3 position = Anywhere(random);
      if (workload.jitter) position.x = kBorder;
      NoteSpawn(cluster, seeder.Spawn(kind, position, NewWalker(workload, random)));
    }
  });
  game.OnTick([&cluster, &worker, kind, sparks](Container& container) {
    if (!worker.EnterGameCode(container.id())) return;
    TickWalkers(cluster, worker, kind, container);
    TickSparks(cluster, kind, sparks, container);
  });
  game.OnPrepare([&cluster, &worker, &workload](const ContainerInfo& info, const Ready& ready) {
    if (info.id == cluster.unpreparable_container) return;
    worker.Work(workload.prepare_work);
    worker.After(workload.prepare_wait, [ready] { ready.Signal(); });
  });
  return game;
}

}  // namespace tessera::sim
