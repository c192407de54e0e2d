// The usual way to build views, for comparison: a grid, and a hash set of entities for each client.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "tessera/ids.h"
#include "tessera/vec3.h"

namespace tessera::replication {

class HashSetViews {
 public:
  struct Entity {
    EntityId id{};
    float x = 0;
    float z = 0;
    float velocity_x = 0;
    float velocity_z = 0;
    // Since the frame before.
    bool has_changed = false;
  };

  HashSetViews(std::size_t clients, double radius) : radius_(radius), clients_(clients) {}

  void BeginFrame(const std::vector<Entity>& entities);
  // Writes the enters, updates and leaves. Returns how many entities are in view.
  std::size_t BuildView(std::size_t client, const Vec3& viewpoint);

 private:
  struct Client {
    // The last frame in which each was in view.
    absl::flat_hash_map<EntityId, std::uint32_t> known;
    std::string section;
  };

  void Show(Client& client, const Entity& entity) const;

  const double radius_;
  std::vector<Client> clients_;
  absl::flat_hash_map<std::pair<int, int>, std::vector<Entity>> cells_;
  std::uint32_t frame_ = 0;
};

}  // namespace tessera::replication
