#include "testing/entity_lists.h"

#include <algorithm>
#include <span>
#include <utility>

#include "common/status.h"

namespace tessera::sim {
namespace {

class EntityList {
 public:
  EntityList(const Geometry& geometry, const internal::KindDeclaration& kind)
      : geometry_(geometry), kind_(kind) {}

  void Add(const worker::EntitySample& sample, ContainerKey container, const std::string& worker) {
    if (sample.kind != kind_.name || sample.presence == v1::PRESENCE_ENDED ||
        sample.state.size() != kind_.state_size) {
      return;
    }
    entities_.push_back({{.id = sample.id,
                          .position = sample.position,
                          .container = geometry_.IdOf(container),
                          .scope = geometry_.LabelOf(ScopeOf(container)),
                          .worker = worker,
                          .asleep = sample.presence == v1::PRESENCE_ASLEEP,
                          .carrier = sample.carrier},
                         {sample.state.begin(), sample.state.end()}});
  }

  // An older version is migrated, as a worker would on reading it.
  void Add(const v1::EntityBlock& block, std::size_t row, ContainerKey container,
           const std::string& worker) {
    if (block.kind() != kind_.name || block.presence() == v1::PRESENCE_ENDED) return;
    std::span<const std::byte> state = std::as_bytes(std::span(block.states()))
                                           .subspan(row * block.state_size(), block.state_size());
    std::vector<std::byte> migrated;
    if (block.version() != kind_.version) {
      migrated.resize(kind_.state_size);
      const bool is_readable = block.version() < kind_.version && kind_.migrate &&
                               kind_.migrate({block.version(), state}, migrated.data());
      if (!is_readable) return;
      state = migrated;
    }
    Add({.id = IdAt(block, row),
         .position = WorldPositionAt(block, row),
         .kind = block.kind(),
         .state = state,
         .presence = block.presence(),
         .carrier = EntityId{block.ride().carrier()}},
        container, worker);
  }

  std::vector<testing::RawEntity> TakeSorted() {
    std::ranges::sort(entities_, {}, &testing::RawEntity::id);
    return std::move(entities_);
  }

 private:
  const Geometry& geometry_;
  const internal::KindDeclaration& kind_;
  std::vector<testing::RawEntity> entities_;
};

}  // namespace

// In lockstep nothing is on the wire between calls, so each entity is with exactly one worker.
std::vector<testing::RawEntity> ListLive(LockstepCluster& cluster,
                                         const internal::KindDeclaration& kind) {
  EntityList list(cluster.core().geometry(), kind);
  for (const WorkerProcess* worker : cluster.LiveWorkers()) {
    if (worker->core() == nullptr) continue;
    for (const ContainerKey container : worker->OpenContainers()) {
      worker->core()->simulation().VisitEntities(container,
                                                 [&](const worker::EntitySample& sample) {
                                                   list.Add(sample, container, worker->name());
                                                   return true;
                                                 });
    }
    worker->core()->VisitWaiting([&](const v1::Batch& batch) {
      ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
        list.Add(block, row, ContainerKey{batch.container()}, worker->name());
      });
    });
  }
  return list.TakeSorted();
}

std::vector<testing::RawEntity> ListSaved(LockstepCluster& cluster,
                                          const internal::KindDeclaration& kind) {
  EntityList list(cluster.core().geometry(), kind);
  const absl::Status status = cluster.VisitSaved(
      [&](ContainerKey container, const v1::EntityBlock& block, std::size_t row) {
        list.Add(block, row, container, "");
        return absl::OkStatus();
      });
  if (!status.ok()) throw testing::Error("store: " + MessageOf(status));
  return list.TakeSorted();
}

}  // namespace tessera::sim
