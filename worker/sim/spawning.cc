#include "worker/sim/spawning.h"

#include "common/log.h"
#include "worker/mail/placeless.h"
#include "worker/sim/batch_writer.h"

namespace tessera::worker {
namespace {

// It fills a set of containers of its own, which are saved and not simulated.
class SeedSpawner final : public internal::SeedRuntime {
 public:
  SeedSpawner(const World& world, Tick tick) : world_(world), tick_(tick) {}

  std::optional<EntityId> Spawn(std::size_t kind, const Vec3& position,
                                const void* state) override {
    const std::optional<EntityId> id = TrySpawn({kind, position, state});
    if (!id) ++refused_;
    return id;
  }

  std::optional<EntityId> SpawnNamed(const Addressee& addressee, const void* state) override {
    const bool spawned = IsSound(addressee) && !residents_.Find(addressee.id()) &&
                         AddPlaceless(HomeAt(PlacelessContainerOf(addressee.id())), addressee.id(),
                                      {*addressee.kind(), addressee.name(), state});
    if (spawned) return addressee.id();
    ++refused_;
    return std::nullopt;
  }

  void Sleep(EntityId id, const WakeOn& wake) override {
    if (const auto resident = residents_.Find(id)) sleepers_.Sleep(*resident, wake, tick_);
  }

  void SetGroup(EntityId id, GroupId group) override {
    if (IsPlaceless(id)) return;
    if (const auto resident = residents_.Find(id)) resident->EditTraits().set_group(Raw(group));
  }

  std::vector<v1::Batch> Finish() {
    if (refused_ > 0) log::Warning("some of the seed's spawns were refused", {{"count", refused_}});
    std::vector<v1::Batch> batches;
    while (!residents_.containers().empty()) {
      const Contents& contents = residents_.containers().begin()->second->contents;
      if (contents.row_count() > 0) batches.push_back(ToBatch(contents, RowOrder::kAny));
      residents_.Close(contents.container());
    }
    return batches;
  }

 private:
  std::optional<EntityId> TrySpawn(const Newborn& newborn) {
    if (!IsFinite(newborn.position)) return std::nullopt;
    if (world_.game.kinds[newborn.kind].transient) return world_.host.mint_id();
    Contents& home = HomeAt(world_.geometry.HomeOf(newborn.position));
    std::size_t bytes = home.bytes();
    return SpawnInto(home.ground(), newborn, bytes, world_.host);
  }

  Contents& HomeAt(ContainerKey key) {
    OpenContainer* container = residents_.FindContainer(key);
    return (container != nullptr ? *container : residents_.Open(key)).contents;
  }

  const World& world_;
  const Tick tick_;
  Residents residents_{world_.game.kinds};
  Sleepers sleepers_{residents_, world_.tick_hz};
  std::size_t refused_ = 0;
};

}  // namespace

std::optional<EntityId> SpawnInto(Floor& floor, const Newborn& newborn,
                                  std::size_t& container_bytes, const SimulationHost& host) {
  const Layout& layout = floor.contents().layouts()[newborn.kind];
  const std::size_t bytes = container_bytes + RowBytes(layout.header.state_size());
  if (layout.kind->placeless) return std::nullopt;
  if (!IsFinite(newborn.position) || bytes > kMaxContainerBytes) return std::nullopt;
  const std::optional<EntityId> id = host.mint_id();
  if (!id) return std::nullopt;
  floor.TableFor(layout, v1::PRESENCE_AWAKE, *id)
      .Add(*id, Hops{0}, newborn.position, newborn.state);
  container_bytes = bytes;
  return id;
}

std::vector<v1::Batch> RunSeed(const World& world, Tick tick) {
  SeedSpawner spawner(world, tick);
  Seeder seeder(spawner);
  if (world.game.seed) world.game.seed(seeder);
  return spawner.Finish();
}

}  // namespace tessera::worker
