#include "worker/ghosts/stills.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "worker/ghosts/hinterland.h"

namespace tessera::worker {

void Stills::OnRefresh(std::span<const ContainerKey> changed) {
  std::vector<std::uint32_t> buffer;
  std::vector<EntityId> in_doubt;
  for (const auto& [id, still] : stills_) {
    if (still.searched || std::ranges::binary_search(changed, still.container)) {
      in_doubt.push_back(id);
    }
  }
  for (const ContainerKey key : changed) {
    const Border& border = frontier_.borders.Of(key);
    for (const auto& table :
         frontier_.world.residents.FindContainer(key)->contents.ground().tables()) {
      if (!IsMirrored(*table) || !LiesStill(*table)) continue;
      const Hinterland hinterland(frontier_.borders, border, frontier_.ranges[table->key().slot],
                                  Borders::Sides::kForeign);
      for (const std::uint32_t row : hinterland.FindOutside(*table, buffer)) {
        in_doubt.push_back(table->ids()[row]);
      }
    }
  }
  for (const EntityId id : in_doubt) Reconsider(id, /*stirred=*/false);
}

void Stills::Reconsider(EntityId id, bool stirred) {
  Still still;
  const std::optional<Resident> resident = frontier_.world.residents.Find(id);
  if (resident && IsMirrored(*resident->table) && LiesStill(*resident->table)) {
    const double range = frontier_.ranges[resident->table->key().slot];
    still.container = resident->container();
    still.searched =
        !frontier_.borders.FindAudience(frontier_.borders.Of(still.container), resident->position(),
                                        range, Borders::Sides::kForeign, still.audience);
    if (still.searched)
      still.audience = frontier_.borders.Search(still.container, resident->position(), range);
    Exclude(frontier_.self, still.audience);
  }
  const auto old = stills_.extract(id);
  const Audience old_audience = old ? old.mapped().audience : Audience();
  for (const WorkerId worker : old_audience) {
    if (frontier_.links.HasPeer(worker) && !Includes(still.audience, worker)) {
      frontier_.PeerOf(worker).outlet.RemoveStill(id);
    }
  }
  for (const WorkerId worker : still.audience) {
    if (stirred || !Includes(old_audience, worker)) frontier_.PeerOf(worker).outlet.UpdateStill(id);
  }
  if (still.searched || !still.audience.empty()) stills_.emplace(id, std::move(still));
}

std::optional<Sighting> Stills::FindFor(WorkerId worker, EntityId id) const {
  const auto still = stills_.find(id);
  if (still == stills_.end() || !Includes(still->second.audience, worker)) return std::nullopt;
  const std::optional<Resident> resident = frontier_.world.residents.Find(id);
  return resident ? std::optional(SightingOf(*resident->table, resident->row)) : std::nullopt;
}

}  // namespace tessera::worker
