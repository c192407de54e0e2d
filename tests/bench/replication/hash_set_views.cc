#include "tests/bench/replication/hash_set_views.h"

#include <cmath>

#include "tessera/client/bytes.h"

namespace tessera::replication {
namespace {

constexpr double kCellMetres = 32;

int CellOf(double coordinate) { return static_cast<int>(std::floor(coordinate / kCellMetres)); }

}  // namespace

void HashSetViews::BeginFrame(const std::vector<Entity>& entities) {
  ++frame_;
  for (auto& [key, cell] : cells_) cell.clear();
  for (const Entity& entity : entities) {
    cells_[{CellOf(entity.x), CellOf(entity.z)}].push_back(entity);
  }
}

std::size_t HashSetViews::BuildView(std::size_t client, const Vec3& viewpoint) {
  Client& viewer = clients_[client];
  viewer.section.clear();
  for (int x = CellOf(viewpoint.x - radius_); x <= CellOf(viewpoint.x + radius_); ++x) {
    for (int z = CellOf(viewpoint.z - radius_); z <= CellOf(viewpoint.z + radius_); ++z) {
      const auto cell = cells_.find({x, z});
      if (cell == cells_.end()) continue;
      for (const Entity& entity : cell->second) {
        const Vec3 offset{entity.x - viewpoint.x, 0, entity.z - viewpoint.z};
        if (LengthSquared(offset) <= radius_ * radius_) Show(viewer, entity);
      }
    }
  }
  absl::erase_if(viewer.known, [&](const auto& entry) {
    if (entry.second != frame_) client::ByteWriter(viewer.section).Fixed(entry.first);
    return entry.second != frame_;
  });
  return viewer.known.size();
}

// It copies the entity as it lies, which is quicker than any compact encoding.
void HashSetViews::Show(Client& client, const Entity& entity) const {
  const bool is_new = client.known.insert_or_assign(entity.id, frame_).second;
  if (is_new || entity.has_changed) {
    client.section.append(reinterpret_cast<const char*>(&entity), sizeof(entity));
  }
}

}  // namespace tessera::replication
