// Calls the game's hooks for the content of containers.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "worker/sim/world.h"

namespace tessera::worker {

// A whole is prepared with the first of its pieces to come, and released with the last to go.
class Preparations {
 public:
  explicit Preparations(World& world) : world_(world) {}

  // See Simulation.
  void Prepare(ContainerKey container);
  bool IsPrepared(ContainerKey container) const;
  void Release(ContainerKey container);

 private:
  struct Content {
    std::shared_ptr<std::atomic<bool>> ready;
    // What the hooks are told, if they are called.
    std::optional<ContainerInfo> info;
  };
  struct Whole {
    Content content;
    std::size_t pieces = 0;
  };
  struct Piece {
    // The geometry may have forgotten it by the time that the piece is released.
    ContainerKey whole;
    Content content;
  };

  Content Load(ContainerKey container, std::optional<ContainerInfo> info,
               const std::function<void(const ContainerInfo&, Ready)>& hook);
  void Unload(ContainerKey container, const Content& content,
              const std::function<void(const ContainerInfo&)>& hook);

  World& world_;
  absl::flat_hash_map<ContainerKey, Whole> wholes_;
  absl::flat_hash_map<ContainerKey, Piece> pieces_;
};

}  // namespace tessera::worker
