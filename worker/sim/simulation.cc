#include "worker/sim/simulation.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "common/log.h"
#include "common/status.h"
#include "worker/sim/anchors.h"
#include "worker/sim/batch_writer.h"
#include "worker/sim/creation.h"
#include "worker/sim/decks.h"
#include "worker/sim/declarations.h"
#include "worker/sim/game_code_scope.h"
#include "worker/sim/places.h"
#include "worker/sim/preparations.h"
#include "worker/sim/spawning.h"
#include "worker/sim/tick.h"

namespace tessera::worker {

namespace {

// Whether an edit of the geometry can have given another home to what lies still in a container.
bool MayHaveBeenReshaped(const OpenContainer& container, const Geometry& geometry) {
  const auto is_editable = [](ContainerKey key) {
    return TypeOf(key) != ContainerType::kAuthored && !IsOnDemand(key);
  };
  const auto lies_still = [](const auto& table) { return !table->is_awake() && !table->empty(); };
  return std::ranges::any_of(container.contents.ground().tables(), lies_still) &&
         (is_editable(container.key) ||
          std::ranges::any_of(geometry.NeighboursOf(container.key), is_editable));
}

}  // namespace

struct Simulation::State {
  State(const Game& game, const v1::WorldSpec& spec, const Geometry& geometry, SimulationHost host)
      : world(game.declarations(), spec, geometry, std::move(host)) {}

  World world;
  ContainerTicker ticker{world};
  Preparations preparations{world};
  std::uint64_t ticks_since_sample = 0;
};

absl::StatusOr<std::unique_ptr<Simulation>> Simulation::Create(const Game& game,
                                                               const v1::WorldSpec& world,
                                                               const Geometry& geometry,
                                                               SimulationHost host) {
  if (!std::isfinite(world.tick_hz()) || world.tick_hz() <= 0) {
    return absl::InvalidArgumentError("world.tick_hz: expected a number above 0");
  }
  TESSERA_RETURN_IF_ERROR(CheckDeclarations(game.declarations()));
  TESSERA_RETURN_IF_ERROR(CheckReaches(game.declarations(), world.geometry().grid()));
  TESSERA_RETURN_IF_ERROR(ApplySettings(game.declarations(), world));
  return absl::WrapUnique(
      new Simulation(std::make_unique<State>(game, world, geometry, std::move(host))));
}

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Simulation::~Simulation() = default;

World& Simulation::world() { return state_->world; }

std::vector<v1::Batch> Simulation::Seed(Tick tick) { return RunSeed(world(), tick); }

void Simulation::Prepare(ContainerKey container) { state_->preparations.Prepare(container); }

bool Simulation::IsPrepared(ContainerKey container) const {
  return state_->preparations.IsPrepared(container);
}

void Simulation::Release(ContainerKey container) { state_->preparations.Release(container); }

absl::Status Simulation::Open(ContainerKey container, std::span<const std::string> saved) {
  const auto failure = [&](absl::StatusCode code, const std::string& cause) {
    return absl::Status(code, absl::StrCat("cannot open container ",
                                           world().geometry.IdOf(container), ": ", cause));
  };
  if (!IsPrepared(container)) {
    return failure(absl::StatusCode::kFailedPrecondition, "it is not prepared");
  }
  if (world().residents.FindContainer(container) != nullptr) {
    return failure(absl::StatusCode::kFailedPrecondition, "it is open already");
  }
  OpenContainer& opened = world().residents.Open(container);
  opened.contents.ground().info = InfoOf(world().geometry, container);
  const GameCodeScope migration(world().host, container);
  const absl::Status restored = opened.saves.Restore(saved, opened.contents);
  if (!restored.ok()) {
    Close(container);
    return failure(restored.code(), MessageOf(restored));
  }
  world().players.OnRestored(opened);
  opened.decks = SurveyDecks(opened.contents);
  GreetNewcomers(world());
  return absl::OkStatus();
}

v1::Batch Simulation::HandOver(ContainerKey container) {
  world().crossings.LeaveGroupsBehind(container);
  v1::Batch batch = ToBatch(world().residents.ContentsFor(container), RowOrder::kKept);
  world().bulletin.NoteHandedOver(batch);
  Close(container);
  return batch;
}

void Simulation::Close(ContainerKey container) { world().residents.Close(container); }

std::optional<Remains> Simulation::TryToRest(ContainerKey container) {
  OpenContainer& open = *world().residents.FindContainer(container);
  const bool removed = !world().geometry.Contains(container);
  if (removed ? open.contents.row_count() > 0 : !IsOnDemand(container) || HasAnchor(open)) {
    return std::nullopt;
  }
  if (Characters::KeepOpen(open) || !world().mail.TryToRest(open)) return std::nullopt;
  ForgetIfEmpty(open);
  Remains remains{.wake_tick = FirstAlarmIn(open)};
  open.contents.ForEachTable([&](const Table& table) {
    if (table.layout().header.transient()) return;
    remains.ids.insert(remains.ids.end(), table.ids().begin(), table.ids().end());
  });
  return remains;
}

void Simulation::OnGeometryChanged() {
  for (const auto& [key, container] : world().residents.containers()) {
    container->any_may_stray |= MayHaveBeenReshaped(*container, world().geometry);
    // One that has been removed keeps its last box while it is emptied.
    ContainerInfo& info = container->contents.ground().info;
    const bool may_change =
        TypeOf(key) == ContainerType::kRuntime || info.part || world().geometry.IsSplit(key);
    if (may_change && world().geometry.Contains(key)) info = InfoOf(world().geometry, key);
  }
}

void Simulation::Insert(const v1::Batch& batch) {
  OpenContainer* container = world().residents.FindContainer(ContainerKey{batch.container()});
  if (container == nullptr) {
    log::Error("entities were given to a container that is not open",
               {{"container", batch.container()}, {"entities", EntityCount(batch)}});
    return;
  }
  const GameCodeScope migration(world().host, container->key);
  for (const v1::EntityBlock& block : batch.blocks()) {
    container->contents.Add(block);
    if (block.presence() == v1::PRESENCE_AWAKE) continue;
    for (std::size_t row = 0; row < RowCount(block); ++row) container->NoteStray(IdAt(block, row));
  }
  container->any_may_stray |= !world().geometry.Contains(container->key);
  container->is_rearranged = true;
  container->decks = SurveyDecks(container->contents);
  world().bulletin.NoteArrived(batch, world().residents);
  GreetNewcomers(world());
}

std::vector<v1::Batch> Simulation::RunTick(Tick tick, Surroundings& surroundings) {
  ++state_->ticks_since_sample;
  worker::RunTick(world(), state_->ticker, tick, surroundings);
  std::vector<v1::Batch> outbound;
  for (auto& [key, contents] : world().residents.departed()) {
    contents.SortArrivals();
    outbound.push_back(ToBatch(contents, RowOrder::kAny));
  }
  return outbound;
}

void Simulation::WantAnchored(Surroundings& surroundings) {
  worker::WantAnchored(world().residents, world().geometry, surroundings);
  world().mail.WantUnsettled(surroundings);
}

std::optional<ContainerChanges> Simulation::Snapshot(ContainerKey container, bool everything) {
  OpenContainer* open = world().residents.FindContainer(container);
  if (open == nullptr) return std::nullopt;
  world().mail.OnSnapshot();
  const double age_seconds = static_cast<double>(open->ticks_run) / world().tick_hz;
  return open->saves.Snapshot(open->contents, age_seconds, everything);
}

bool Simulation::has_urgent_edits() const { return state_->world.edits.changes_anything(); }
std::vector<v1::ContainerEdit> Simulation::TakeEdits() { return world().edits.Take(); }

WorldSample Simulation::Sample() {
  return SampleWorld(world(), std::exchange(state_->ticks_since_sample, 0));
}

void Simulation::VisitEntities(ContainerKey container, EntityVisitor visit) const {
  SampleEntities(state_->world, container, visit);
}

std::size_t Simulation::entity_count() const { return state_->world.residents.entity_count(); }

std::size_t Simulation::dormant_count() const {
  std::size_t count = 0;
  for (const auto& [key, container] : state_->world.residents.containers()) {
    container->contents.ForEachTable([&](const Table& table) {
      const bool dormant = table.layout().kind == nullptr && table.presence() != v1::PRESENCE_ENDED;
      if (dormant) count += table.size();
    });
  }
  return count;
}

}  // namespace tessera::worker
