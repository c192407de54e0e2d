// What a worker reports of its part of the world.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/entity_block.h"
#include "common/geometry/box.h"
#include "common/time.h"
#include "tessera/entities.h"
#include "tessera/place.h"
#include "tessera/sessions.h"
#include "tessera/v1/traits.pb.h"

namespace tessera::worker {

struct World;

// The entities that are directly in one container, leased or carried.
struct Occupancy {
  std::size_t awake = 0;
  // Asleep or dormant.
  std::size_t still = 0;
  // Characters with sessions, which are in neither of those.
  std::size_t players = 0;
  std::size_t bots = 0;
  // The sum of the weights of those that are awake.
  double cost = 0;

  std::size_t total() const { return awake + still + players + bots; }
};

// Nothing unless the entity is a character with an open session.
inline std::optional<SessionKind> SessionKindOf(const v1::Traits* traits) {
  if (traits == nullptr || !traits->character().session().opened()) return std::nullopt;
  return static_cast<SessionKind>(traits->character().session().kind());
}

struct CarriedSample {
  std::string id;
  EntityId carrier;
  // The container that the carrier is in; or for a room, its deck.
  std::string enclosing;
  int depth = 0;
  bool is_room = false;
  // In the world's frame.
  Box box;
  Vec3 position;
  Vec3 velocity;
  Occupancy occupancy;
  std::optional<Duration> tick_time;
};

struct ContainerSample {
  ContainerKey container;
  Occupancy occupancy;
  // Mean CPU time a tick, with its carried containers; nothing until ten ticks have been measured.
  std::optional<Duration> tick_time;
  Duration hold{};  // What remains of the game's hold.
  // Each deck is followed by its rooms.
  std::vector<CarriedSample> carried;
};

struct GroupSample {
  GroupId group;
  std::size_t members = 0;
  // Where they are, and where those belong who wait for the others. Ascending.
  std::vector<ContainerKey> containers;
};

struct PortalSample {
  EntityId holder;
  std::string name;
  PortalStatus status;
  // A container on the far side belongs to another worker.
  bool split = false;
  // The near one, then the far ones.
  std::vector<ContainerKey> containers;
};

struct SeamSample {
  ContainerKey from;
  ContainerKey to;
  double crossings_per_second = 0;
};

// An equal share of the weight of a container's awake entities.
struct CrowdPoint {
  // The numbers are those of the telemetry document.
  enum class Bond : std::uint8_t { kNone = 0, kGroup = 1, kCarrier = 2 };

  Vec3 position;
  Bond bond = Bond::kNone;
};

struct CrowdSample {
  ContainerKey container;
  std::vector<CrowdPoint> points;
};

// Each list is in ascending order, but for the crowds, of which the heaviest comes first.
struct WorldSample {
  std::vector<ContainerSample> containers;
  std::vector<GroupSample> groups;
  std::vector<PortalSample> portals;
  std::vector<SeamSample> seams;
  bool allows_splitting = false;
  std::vector<CrowdSample> crowds;
};

struct EntitySample {
  EntityId id;
  Hops hops = 0;
  // In the world's frame, also for a rider, as is the yaw.
  Vec3 position;
  double yaw_degrees = 0;
  bool transient = false;
  std::string_view kind;
  std::span<const std::byte> state;
  v1::Presence presence = v1::PRESENCE_AWAKE;
  // What it rides in, or 0.
  EntityId carrier{};
  // Null for most.
  const v1::Traits* traits = nullptr;
  // The id of the container, leased or carried, that it is directly in.
  std::string_view container;
  bool carries = false;
};

using EntityVisitor = absl::FunctionRef<bool(const EntitySample&)>;

// Starts a new measuring window; the one that it ends was `ticks` long.
WorldSample SampleWorld(World& world, std::uint64_t ticks);

// See Simulation::VisitEntities.
void SampleEntities(const World& world, ContainerKey container, EntityVisitor visit);

}  // namespace tessera::worker
