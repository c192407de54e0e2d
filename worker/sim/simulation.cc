#include "worker/sim/simulation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "common/log.h"
#include "common/status.h"
#include "tessera/game.h"
#include "worker/sim/container_ticker.h"
#include "worker/sim/declarations.h"
#include "worker/sim/game_code_scope.h"
#include "worker/sim/open_container.h"
#include "worker/sim/spawning.h"

namespace tessera::worker {
namespace {

using CanSendTo = absl::FunctionRef<bool(ContainerKey)>;

ContainerInfo InfoOf(const Geometry& geometry, ContainerKey container) {
  const auto& [center, size, rotation] = geometry.BoxOf(container);
  return {.id = geometry.IdOf(container),
          .box = {center, size, {rotation.x, rotation.y, rotation.z, rotation.w}}};
}

double CostOf(const Contents& contents) {
  double cost = 0;
  for (const Table& table : contents.tables()) {
    const internal::KindDeclaration* kind = table.layout().kind;
    if (kind == nullptr) continue;
    cost += static_cast<double>(table.size()) * std::clamp(kind->cost_weight, 0.0, kMaxCostWeight);
  }
  return cost;
}

// From 0 up to 360, whatever the game returns.
double YawOf(const Table& table, std::size_t row) {
  const internal::KindDeclaration* kind = table.layout().kind;
  if (kind == nullptr || !kind->yaw_degrees) return 0;
  const double yaw = kind->yaw_degrees(table.StateAt(row));
  return std::isfinite(yaw) ? std::fmod(std::fmod(yaw, 360) + 360, 360) : 0;
}

}  // namespace

struct Simulation::State {
  State(const Game& game, double tick_hz, Geometry geometry, SimulationHost host)
      : game(game.declarations()),
        tick_hz(tick_hz),
        geometry(std::move(geometry)),
        host(std::move(host)),
        layouts(this->game.kinds),
        ticker(this->game, layouts, this->host, tick_hz) {}

  OpenContainer* Find(ContainerKey container) const {
    const auto found = open.find(container);
    return found == open.end() ? nullptr : found->second.get();
  }

  // Dormant entities stay where they are.
  void TakeLeavers(OpenContainer& container, CanSendTo can_send_to, ContentsByContainer& bound) {
    for (Table& table : container.contents.tables()) {
      if (table.empty() || table.layout().kind == nullptr) continue;
      leavers.clear();
      geometry.FindLeavers(container.index, table.positions(), leavers);
      for (std::size_t index = leavers.size(); index-- > 0;) {
        const auto [row, destination] = leavers[index];
        if (!open.contains(destination) && !can_send_to(destination)) continue;
        Contents& contents = bound.try_emplace(destination, layouts).first->second;
        contents.TableAt(table.layout().slot).AddRowOf(table, row);
        table.Remove(row);
      }
    }
  }

  // Returns those that are bound for other workers.
  std::vector<v1::Batch> Deliver(ContentsByContainer bound) const {
    std::vector<v1::Batch> outbound;
    for (auto& [destination, contents] : bound) {
      if (OpenContainer* local = Find(destination)) {
        local->contents.Add(contents);
      } else {
        contents.SortArrivals();
        outbound.push_back(contents.ToBatch(destination));
      }
    }
    return outbound;
  }

  // The cheap clock also runs while the thread is preempted, so it only says what share of the
  // tick's CPU time each container had.
  void ShareOut(Duration cpu_time, Duration elapsed) {
    const double scale = elapsed > Duration{} ? ToSeconds(cpu_time) / ToSeconds(elapsed) : 0;
    for (const auto& [index, container] : open) {
      container->cost.Record(std::chrono::duration_cast<Duration>(container->elapsed * scale));
    }
  }

  Duration RemainingHold(const OpenContainer& container) const {
    if (container.held_until <= ticker.tick()) return {};
    const auto ticks = static_cast<double>(Raw(container.held_until) - Raw(ticker.tick()));
    return FromSeconds(std::min(ticks / tick_hz, kMaxHoldSeconds));
  }

  const Game::Declarations& game;
  const double tick_hz;
  const Geometry geometry;
  const SimulationHost host;
  Layouts layouts;
  ContainerTicker ticker;
  // Containers between Prepare and Release, and whether the game has signalled Ready.
  absl::flat_hash_map<ContainerKey, std::shared_ptr<std::atomic<bool>>> ready;
  absl::btree_map<ContainerKey, std::unique_ptr<OpenContainer>> open;
  std::vector<Leaver> leavers;  // Kept for its memory.
};

absl::StatusOr<std::unique_ptr<Simulation>> Simulation::Create(const Game& game,
                                                               const v1::WorldSpec& world,
                                                               const Geometry& geometry,
                                                               SimulationHost host) {
  if (!std::isfinite(world.tick_hz()) || world.tick_hz() <= 0) {
    return absl::InvalidArgumentError("world.tick_hz: expected a number above 0");
  }
  TESSERA_RETURN_IF_ERROR(CheckDeclarations(game.declarations()));
  TESSERA_RETURN_IF_ERROR(ApplySettings(game.declarations(), world));
  return absl::WrapUnique(
      new Simulation(std::make_unique<State>(game, world.tick_hz(), geometry, std::move(host))));
}

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Simulation::~Simulation() = default;

std::vector<v1::Batch> Simulation::Seed() {
  return RunSeed(state_->game, state_->layouts, state_->geometry, state_->host);
}

void Simulation::Prepare(ContainerKey container) {
  // A new flag each time, so that a late signal for an earlier Prepare counts for nothing.
  const auto flag = std::make_shared<std::atomic<bool>>(!state_->game.prepare);
  if (!state_->ready.try_emplace(container, flag).second || !state_->game.prepare) return;
  const GameCodeScope scope(state_->host, container);
  state_->game.prepare(InfoOf(state_->geometry, container), Ready(flag));
}

bool Simulation::IsPrepared(ContainerKey container) const {
  const auto found = state_->ready.find(container);
  return found != state_->ready.end() && found->second->load(std::memory_order_acquire);
}

void Simulation::Release(ContainerKey container) {
  if (state_->ready.erase(container) == 0 || !state_->game.release) return;
  const GameCodeScope scope(state_->host, container);
  state_->game.release(InfoOf(state_->geometry, container));
}

absl::Status Simulation::Open(ContainerKey container, std::span<const std::string> saved) {
  const auto failure = [&](absl::StatusCode code, const std::string& cause) {
    return absl::Status(code, absl::StrCat("cannot open container ",
                                           state_->geometry.IdOf(container), ": ", cause));
  };
  if (!IsPrepared(container)) {
    return failure(absl::StatusCode::kFailedPrecondition, "it is not prepared");
  }
  if (state_->open.contains(container)) {
    return failure(absl::StatusCode::kFailedPrecondition, "it is open already");
  }
  auto opened = std::make_unique<OpenContainer>(OpenContainer{
      .index = container,
      .contents = Contents(state_->layouts),
      .info = InfoOf(state_->geometry, container),
  });
  const GameCodeScope migration(state_->host, container);
  const absl::Status restored = opened->saves.Restore(saved, opened->contents);
  if (!restored.ok()) return failure(restored.code(), MessageOf(restored));
  state_->open.emplace(container, std::move(opened));
  return absl::OkStatus();
}

v1::Batch Simulation::Close(ContainerKey container) {
  Contents contents(state_->layouts);
  if (OpenContainer* closing = state_->Find(container)) contents = std::move(closing->contents);
  state_->open.erase(container);
  contents.SortArrivals();
  return contents.ToBatch(container);
}

void Simulation::Insert(const v1::Batch& batch) {
  OpenContainer* container = state_->Find(ContainerKey{batch.container()});
  if (container == nullptr) {
    log::Error("entities were given to a container that is not open",
               {{"container", batch.container()}, {"entities", EntityCount(batch)}});
    return;
  }
  const bool moved_here = container->ticks_run == 0 && container->contents.entity_count() == 0;
  const GameCodeScope migration(state_->host, container->index);
  for (const v1::EntityBlock& block : batch.blocks()) container->contents.Add(block);
  if (moved_here) container->contents.SettleArrivals();
}

std::vector<v1::Batch> Simulation::RunTick(Tick tick, CanSendTo can_send_to) {
  State& state = *state_;
  const Duration cpu_start = state.host.cpu_clock();
  state.ticker.Begin(tick);
  for (const auto& [index, container] : state.open) {
    container->contents.SortArrivals();
    state.ticker.ShowToQueries(container->contents);
  }

  // Leavers are taken while their container is still in the cache, but wait until all have run.
  ContentsByContainer bound;
  const auto own_time = [&state] { return state.host.clock() - state.ticker.shared_time(); };
  const Duration start = own_time();
  Duration previous = start;
  for (const auto& [index, container] : state.open) {
    state.ticker.Run(*container);
    state.TakeLeavers(*container, can_send_to, bound);
    const Duration now = own_time();
    container->elapsed = now - std::exchange(previous, now);
  }

  std::vector<v1::Batch> outbound = state.Deliver(std::move(bound));
  state.ShareOut(state.host.cpu_clock() - cpu_start, previous - start);
  return outbound;
}

std::optional<ContainerChanges> Simulation::Snapshot(ContainerKey container, bool everything) {
  OpenContainer* open = state_->Find(container);
  if (open == nullptr) return std::nullopt;
  const double age_seconds = static_cast<double>(open->ticks_run) / state_->tick_hz;
  return open->saves.Snapshot(container, open->contents, age_seconds, everything);
}

std::vector<ContainerSample> Simulation::Sample() {
  std::vector<ContainerSample> samples;
  samples.reserve(state_->open.size());
  for (const auto& [index, container] : state_->open) {
    samples.push_back({.container = index,
                       .entities = container->contents.entity_count(),
                       .cost = CostOf(container->contents),
                       .tick_time = container->cost.TakeMean(),
                       .hold = state_->RemainingHold(*container)});
  }
  return samples;
}

void Simulation::VisitEntities(ContainerKey container,
                               absl::FunctionRef<bool(const EntitySample&)> visit) const {
  const OpenContainer* open = state_->Find(container);
  if (open == nullptr) return;
  const GameCodeScope yaw(state_->host, container);
  for (const Table& table : open->contents.tables()) {
    for (std::size_t row = 0; row < table.size(); ++row) {
      const EntitySample sample{.id = table.ids()[row],
                                .hops = table.hops()[row],
                                .position = table.positions()[row],
                                .yaw_degrees = YawOf(table, row),
                                .transient = table.layout().header.transient(),
                                .kind = table.layout().header.kind(),
                                .state = {table.StateAt(row), table.state_size()}};
      if (!visit(sample)) return;
    }
  }
}

std::size_t Simulation::entity_count() const {
  std::size_t count = 0;
  for (const auto& [index, container] : state_->open) count += container->contents.entity_count();
  return count;
}

std::size_t Simulation::dormant_count() const {
  std::size_t count = 0;
  for (const auto& [index, container] : state_->open) count += container->contents.dormant_count();
  return count;
}

}  // namespace tessera::worker
