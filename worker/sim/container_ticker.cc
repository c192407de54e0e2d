#include "worker/sim/container_ticker.h"

#include <algorithm>
#include <cmath>

#include "common/log.h"
#include "worker/sim/game_code_scope.h"
#include "worker/sim/spawning.h"

namespace tessera::worker {

ContainerTicker::ContainerTicker(const Game::Declarations& game, Layouts& layouts,
                                 const SimulationHost& host, double tick_hz)
    : game_(game),
      layouts_(layouts),
      host_(host),
      tick_hz_(tick_hz),
      queries_(game.kinds.size()),
      spawned_(layouts) {
  for (std::size_t kind = 0; kind < queries_.size(); ++kind) {
    if (*game.kinds[kind].findable) queries_[kind].index.emplace(host.clock);
  }
}

void ContainerTicker::Begin(Tick tick) {
  tick_ = tick;
  for (Queries& queries : queries_) {
    if (queries.index) queries.index->Clear();
  }
}

void ContainerTicker::ShowToQueries(const Contents& contents) {
  const std::size_t kinds = std::min(queries_.size(), contents.tables().size());
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    const Table& table = contents.tables()[kind];
    std::optional<NeighbourIndex>& index = queries_[kind].index;
    if (index && !table.empty()) index->Add(table);
  }
}

void ContainerTicker::Run(OpenContainer& container) {
  ++container.ticks_run;
  if (!game_.tick) return;
  container_ = &container;
  {
    const GameCodeScope scope(host_, container.index);
    Container view(container.info, tick_, 1 / tick_hz_, *this);
    game_.tick(view);
  }
  if (!spawned_.tables().empty()) ApplySpawns();
  if (!despawned_.empty()) ApplyDespawns();
}

Duration ContainerTicker::shared_time() const {
  Duration total{};
  for (const Queries& queries : queries_) {
    if (queries.index) total += queries.index->build_time();
  }
  return total;
}

internal::Columns ContainerTicker::ColumnsOf(std::size_t kind) {
  const std::span<Table> tables = container_->contents.tables();
  return kind < tables.size() ? tables[kind].ColumnsForGame() : internal::Columns{};
}

std::optional<EntityId> ContainerTicker::Spawn(std::size_t kind, const Vec3& position,
                                               const void* state) {
  const std::size_t bytes = container_->contents.bytes() + spawned_.bytes();
  return SpawnInto(spawned_.TableAt(kind), bytes, position, state, host_);
}

void ContainerTicker::Despawn(EntityId id) { despawned_.insert(id); }

void ContainerTicker::Hold(double seconds) {
  if (std::isnan(seconds) || seconds <= 0) return;
  const double ticks = std::ceil(std::min(seconds, kMaxHoldSeconds) * tick_hz_);
  const Tick until{Raw(tick_) + static_cast<std::uint64_t>(ticks)};
  container_->held_until = std::max(container_->held_until, until);
}

std::size_t ContainerTicker::FindCandidates(std::size_t kind, const Vec3& center, double radius,
                                            internal::CandidateCells& cells) {
  Queries& queries = queries_[kind];
  if (queries.index) return queries.index->FindCandidates(center, radius, cells);
  if (!queries.warned) {
    log::Error("the game searches for a kind that is not findable, and will find nothing",
               {{"kind", game_.kinds[kind].name}});
    queries.warned = true;
  }
  return 0;
}

void ContainerTicker::ApplySpawns() {
  container_->contents.Add(spawned_);
  container_->contents.SettleArrivals();
  spawned_ = Contents(layouts_);
}

void ContainerTicker::ApplyDespawns() {
  for (Table& table : container_->contents.tables()) {
    if (table.layout().kind == nullptr) continue;
    for (std::size_t row = table.size(); row-- > 0;) {
      if (despawned_.contains(table.ids()[row])) table.Remove(row);
    }
  }
  despawned_.clear();
}

}  // namespace tessera::worker
