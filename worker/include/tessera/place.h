// Where things are: scopes, places in them, and the portals between places.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "tessera/vec3.h"

namespace tessera {

// The public world, or one instance of a scope that the world file describes, such as a dungeon.
// Entities of different scopes never meet, even at equal coordinates. An instance is made when it
// is first needed, saved and released when it is idle, and restored when it is needed again.
struct Scope {
  // Empty for the public world.
  std::string name;
  // The game chooses it. Only its low 48 bits count, and only they come back in Container::scope().
  // They tell any two minted ids apart, so `Raw(id)` gives an entity an instance of its own.
  std::uint64_t instance = 0;

  bool is_public() const { return name.empty(); }

  friend bool operator==(const Scope& a, const Scope& b) {
    constexpr std::uint64_t kInstances = std::uint64_t{1} << 48;
    return a.name == b.name &&
           (a.is_public() || a.instance % kInstances == b.instance % kInstances);
  }
};

struct Place {
  Vec3 position;
  Scope scope;
};

struct ContainerBox {
  Vec3 center;
  Vec3 size;                                      // The full extent.
  std::array<double, 4> rotation = {0, 0, 0, 1};  // A unit quaternion: x, y, z, w.
};

// One piece of a container that has been split.
struct ContainerPart {
  ContainerBox box;
  // 0 for the first part, which lasts as long as the container. No other number is used twice.
  std::uint64_t number = 0;
};

struct ContainerInfo {
  // Unique in the world.
  std::string id;
  ContainerBox box;
  // What its maker called it: "harbour", "cell_3_0_7", "deck", or "hall" in every instance.
  std::string name;
  Scope scope;
  // Set while the container is split. The rest describes the whole, in every part.
  std::optional<ContainerPart> part = {};
};

struct PortalOptions {
  // For operators: 1 to 64 of A-Z a-z 0-9 _ -
  std::string name;
  Place to;
  // It does not finish closing while an awake entity of another kind is this near its holder.
  double doorway = 1;
};

enum class PortalState : std::uint8_t { kClosed, kPreparing, kOpen, kClosing };

// What keeps a portal from opening or closing.
enum class PortalWait : std::uint8_t {
  kNone,
  // A container on the far side has no owner yet.
  kFarScopeActivating,
  // Its owner has not signalled Ready.
  kFarWorkerContent,
  // Its saved entities are being loaded.
  kFarEntitiesRestoring,
  // It is on another worker, and the two sides are still to be brought together.
  kFarWorkerHandshake,
  // Somebody is in the doorway.
  kBandOccupied,
  // The far side is being released, or the world file no longer has its scope.
  kFarScopeRetired,
  // The near side is changing worker.
  kNearContainerMoving,
  // It is open, and a player who has gone through has yet to be sent the view of the far side.
  kClientWarming,
};

struct PortalStatus {
  PortalState state = PortalState::kClosed;
  PortalWait wait = PortalWait::kNone;

  friend bool operator==(const PortalStatus&, const PortalStatus&) = default;
};

}  // namespace tessera
