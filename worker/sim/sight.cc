#include "worker/sim/sight.h"

#include "common/log.h"

namespace tessera::worker {

Sight::Sight(const Game::Declarations& game, const Residents& residents,
             const Geometry& /*geometry*/, const SimulationHost& host)
    : game_(game), residents_(residents), host_(host), warned_(game.kinds.size()) {}

std::vector<EntityId> Sight::FindDisturbed() { return {}; }

void Sight::Begin() {
  for (auto& [key, index] : indexes_) index.Clear();
  for (const auto& [key, container] : residents_.containers()) {
    container->contents.ForEachTable([&](const Table& table) {
      if (table.empty() || !table.is_awake() || !*table.layout().kind->findable) return;
      indexes_.try_emplace({ScopeOf(container->key), table.key().slot}, host_.clock)
          .first->second.Add(table);
    });
  }
}

std::size_t Sight::FindCandidates(const OpenContainer& asker, std::size_t kind, const Vec3& center,
                                  double radius, internal::CandidateCells& cells) {
  const auto found = indexes_.find({ScopeOf(asker.key), kind});
  if (found != indexes_.end()) return found->second.FindCandidates(center, radius, cells);
  if (!*game_.kinds[kind].findable && !warned_[kind]) {
    log::Error("the game searches for a kind that is not findable, and will find nothing",
               {{"kind", game_.kinds[kind].name}});
    warned_[kind] = true;
  }
  return 0;
}

Duration Sight::shared_time() const {
  Duration total{};
  for (const auto& [key, index] : indexes_) total += index.build_time();
  return total;
}

}  // namespace tessera::worker
