#include "worker/sim/tick.h"

#include <utility>

#include "worker/sim/decks.h"

namespace tessera::worker {
namespace {

void SortArrivals(const World& world) {
  for (const auto& [key, container] : world.residents.containers()) {
    container->contents.SortArrivals();
  }
}

// Arrivals take their places before anybody wakes, whether they came from near or far.
void SetTheScene(World& world, Surroundings& surroundings) {
  world.residents.ForgetDeparted();
  SortArrivals(world);
  SettleDecks(world.residents, world.host);
  // Visitors first: one that a timer is about to wake is still asleep to other workers.
  for (const EntityId id : world.sight.FindDisturbed()) world.sleepers.Wake(id);
  world.sleepers.WakeThoseDue(world.tick);
  world.players.BeginTick(world.tick, surroundings);
  world.mail.BeginTick(world.tick, surroundings);
  SortArrivals(world);
  world.portals.Review(surroundings, world.players.warming_portals());
  world.sight.Begin();
  world.boarding.Begin(world.sight.ghost_berths());
}

// Returns the time that it took, by the cheap clock.
Duration RunGame(World& world, ContainerTicker& ticker, Surroundings& surroundings) {
  const auto own_time = [&] { return world.host.clock() - world.sight.shared_time(); };
  const Duration start = own_time();
  Duration previous = start;
  for (const auto& [key, container] : world.residents.containers()) {
    ticker.Run(*container, surroundings);
    world.boarding.FindSteps(*container);
    world.crossings.FindLeavers(*container);
    world.sight.OnContainerRun(*container);
    const Duration now = own_time();
    container->elapsed = now - std::exchange(previous, now);
  }
  return previous - start;
}

// Entities board before their carrier crosses, so that they cross with it.
void MoveEntities(World& world, ContainerTicker& ticker, Surroundings& surroundings) {
  world.mail.EndTick();
  ticker.CarryOutOrders();
  world.players.EndTick();
  SettleDecks(world.residents, world.host, 1 / world.tick_hz);
  world.boarding.TakeSteps(world.host, surroundings);
  world.crossings.Run(surroundings);
  SettleDecks(world.residents, world.host);
  for (auto& [key, contents] : world.residents.departed()) SurveyDecks(contents);
}

// The cheap clock also runs while the thread is preempted, so it only says what share of the
// tick's CPU time each container had.
void ShareOut(const World& world, Duration cpu_time, Duration elapsed) {
  const double scale = elapsed > Duration{} ? ToSeconds(cpu_time) / ToSeconds(elapsed) : 0;
  const auto scaled = [&](Duration time) {
    return std::chrono::duration_cast<Duration>(time * scale);
  };
  for (const auto& [key, container] : world.residents.containers()) {
    container->cost.Record(scaled(container->elapsed));
    for (Floor* deck : container->decks) deck->carriage.cost.Record(scaled(deck->carriage.elapsed));
  }
}

}  // namespace

void RunTick(World& world, ContainerTicker& ticker, Tick tick, Surroundings& surroundings) {
  const Duration cpu_start = world.host.cpu_clock();
  world.tick = tick;
  SetTheScene(world, surroundings);
  const Duration elapsed = RunGame(world, ticker, surroundings);
  MoveEntities(world, ticker, surroundings);
  world.sight.End();
  ShareOut(world, world.host.cpu_clock() - cpu_start, elapsed);
}

void GreetNewcomers(World& world) {
  for (const EntityId id : std::exchange(world.residents.directory().newcomers, {})) {
    world.mail.OnArrived(id);
    world.players.characters().OnArrived(id);
    const std::optional<Resident> newcomer = world.residents.FindLiving(id);
    if (!newcomer) continue;
    world.sleepers.OnArrived(*newcomer);
    world.groups.OnArrived(*newcomer);
    world.crossings.OnArrived(*newcomer);
    world.portals.OnArrived(*newcomer);
  }
}

}  // namespace tessera::worker
