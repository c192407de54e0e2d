#include "worker/sim/spawning.h"

#include <utility>

#include "common/log.h"

namespace tessera::worker {
namespace {

class SeedSpawner final : public internal::Spawner {
 public:
  SeedSpawner(Layouts& layouts, const Geometry& geometry, const SimulationHost& host)
      : layouts_(layouts), geometry_(geometry), host_(host) {}

  std::optional<EntityId> Spawn(std::size_t kind, const Vec3& position,
                                const void* state) override {
    const std::optional<EntityId> id = TrySpawn(kind, position, state);
    if (!id) ++refused_;
    return id;
  }

  std::vector<v1::Batch> Finish() {
    if (refused_ > 0) log::Warning("some of the seed's spawns were refused", {{"count", refused_}});
    std::vector<v1::Batch> batches;
    for (auto& [container, contents] : homes_) {
      batches.push_back(std::exchange(contents, Contents(layouts_)).ToBatch(container));
    }
    std::erase_if(batches, [](const v1::Batch& batch) { return batch.blocks().empty(); });
    return batches;
  }

 private:
  std::optional<EntityId> TrySpawn(std::size_t kind, const Vec3& position, const void* state) {
    if (!IsFinite(position)) return std::nullopt;
    if (layouts_[kind].header.transient()) return host_.mint_id();
    Contents& home = homes_.try_emplace(geometry_.HomeOf(position), layouts_).first->second;
    const std::size_t bytes = home.bytes();
    return SpawnInto(home.TableAt(kind), bytes, position, state, host_);
  }

  Layouts& layouts_;
  const Geometry& geometry_;
  const SimulationHost& host_;
  ContentsByContainer homes_;
  std::size_t refused_ = 0;
};

}  // namespace

std::optional<EntityId> SpawnInto(Table& table, std::size_t container_bytes, const Vec3& position,
                                  const void* state, const SimulationHost& host) {
  if (!IsFinite(position) || container_bytes + table.row_bytes() > kMaxContainerBytes) {
    return std::nullopt;
  }
  const std::optional<EntityId> id = host.mint_id();
  if (id) table.Add(*id, Hops{0}, position, state);
  return id;
}

std::vector<v1::Batch> RunSeed(const Game::Declarations& game, Layouts& layouts,
                               const Geometry& geometry, const SimulationHost& host) {
  SeedSpawner spawner(layouts, geometry, host);
  Seeder seeder(spawner);
  if (game.seed) game.seed(seeder);
  return spawner.Finish();
}

}  // namespace tessera::worker
