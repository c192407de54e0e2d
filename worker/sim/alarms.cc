#include "worker/sim/alarms.h"

#include <cstring>

namespace tessera::worker {

void Alarms::Set(EntityId sleeper, ScopeKey scope, const Vec3& position, double radius) {
  const auto index = indexes_.try_emplace({scope, StillIndex::LevelFor(radius)}, clock_).first;
  const std::span<const std::byte> state = std::as_bytes(std::span(&radius, 1));
  alarms_[sleeper] = {index, index->second.Add(sleeper, position, state)};
}

void Alarms::Clear(EntityId sleeper) {
  const auto cleared = alarms_.extract(sleeper);
  if (!cleared) return;
  const auto [index, slot] = cleared.mapped();
  index->second.Remove(slot);
  if (index->second.empty()) indexes_.erase(index);
}

void Alarms::SetOff(ScopeKey scope, const Vec3& visitor, std::vector<EntityId>& sleepers) {
  if (!IsFinite(visitor)) return;
  const std::size_t first = sleepers.size();
  for (auto index = indexes_.lower_bound({scope, 0});
       index != indexes_.end() && index->first.first == scope; ++index) {
    internal::CandidateCells cells;
    const std::size_t count =
        index->second.FindCandidates(visitor, Lattice::LargestRadiusAt(index->first.second), cells);
    for (const internal::CandidateCell& cell : std::span(cells).first(count)) {
      for (const internal::Candidate& sleeper : cell) {
        double radius = 0;
        std::memcpy(&radius, sleeper.state, sizeof(radius));
        if (LengthSquared(sleeper.position - visitor) > radius * radius) continue;
        sleepers.push_back(sleeper.id);
      }
    }
  }
  for (const EntityId sleeper : std::span(sleepers).subspan(first)) Clear(sleeper);
}

}  // namespace tessera::worker
