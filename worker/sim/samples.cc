#include "worker/sim/samples.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "worker/sim/crowds.h"
#include "worker/sim/decks.h"
#include "worker/sim/game_code_scope.h"
#include "worker/sim/world.h"

namespace tessera::worker {
namespace {

Occupancy OccupancyOf(const Floor& floor) {
  Occupancy occupancy;
  for (const auto& table : floor.tables()) {
    if (table->presence() == v1::PRESENCE_ENDED) continue;
    std::size_t& others = table->is_awake() ? occupancy.awake : occupancy.still;
    for (std::size_t row = 0; row < table->size(); ++row) {
      const std::optional<SessionKind> kind = SessionKindOf(table->TraitsAt(row));
      ++(!kind ? others : (kind == SessionKind::kBot ? occupancy.bots : occupancy.players));
    }
    if (!table->is_awake()) continue;
    const double weight = std::clamp(table->layout().kind->cost_weight, 0.0, kMaxCostWeight);
    occupancy.cost += static_cast<double>(table->size()) * weight;
  }
  return occupancy;
}

// The ground of a part goes by the part's id, and not by the one that the game sees.
CarriedSample SampleDeck(Floor& floor, const std::string& ground_id) {
  const bool is_room = floor.key().room != 0;
  const Floor& enclosing = is_room ? floor.contents().FloorAt({floor.key().carrier}, floor.frame)
                                   : *floor.carriage.parent;
  return {.id = floor.info.id,
          .carrier = floor.key().carrier,
          .enclosing = enclosing.is_ground() ? ground_id : enclosing.info.id,
          .depth = floor.carriage.depth + (is_room ? 1 : 0),
          .is_room = is_room,
          .box = {floor.ToWorld(floor.info.box.center), floor.info.box.size, floor.frame.rotation},
          .position = floor.frame.position,
          .velocity = floor.carriage.velocity,
          .occupancy = OccupancyOf(floor),
          .tick_time = floor.carriage.cost.TakeMean()};
}

ContainerSample SampleContainer(const World& world, OpenContainer& container) {
  ContainerSample sample{.container = container.key,
                         .occupancy = OccupancyOf(container.contents.ground()),
                         .tick_time = container.cost.TakeMean()};
  if (container.held_until > world.tick) {
    const auto ticks = static_cast<double>(Raw(container.held_until) - Raw(world.tick));
    sample.hold = FromSeconds(std::min(ticks / world.tick_hz, kMaxHoldSeconds));
  }
  for (Floor* deck : container.decks) {
    sample.carried.push_back(SampleDeck(*deck, world.geometry.IdOf(container.key)));
  }
  return sample;
}

GroupSample SampleGroup(World& world, GroupId group) {
  GroupSample sample{.group = group};
  for (const Resident& member : world.groups.MembersOf(group)) {
    ++sample.members;
    sample.containers.push_back(member.container());
    if (!member.floor().is_ground()) continue;
    sample.containers.push_back(world.geometry.Rehome(member.container(), member.position()));
  }
  std::ranges::sort(sample.containers);
  sample.containers.erase(std::ranges::unique(sample.containers).begin(), sample.containers.end());
  return sample;
}

void SamplePortals(const World& world, std::vector<PortalSample>& samples) {
  for (const auto& [id, link] : world.portals.links()) {
    const std::optional<Resident> holder = world.residents.FindLiving(id);
    if (!holder) continue;
    PortalSample& sample =
        samples.emplace_back(PortalSample{.holder = id,
                                          .name = holder->traits().portal().name(),
                                          .status = link.status,
                                          .split = link.split,
                                          .containers = {holder->container()}});
    sample.containers.insert(sample.containers.end(), link.far.begin(), link.far.end());
  }
}

// From 0 up to 360, whatever the game returns.
double YawOf(const Table& table, std::size_t row) {
  const internal::KindDeclaration* kind = table.layout().kind;
  if (kind == nullptr) return 0;
  double yaw = kind->yaw_degrees ? kind->yaw_degrees(table.StateAt(row)) : 0;
  if (!table.floor().is_ground() || (kind->rotation && !kind->yaw_degrees)) {
    const Pose mount = MountOf(*kind, table.positions()[row], table.StateAt(row));
    const Vec3 ahead = Rotate(table.floor().frame.rotation * mount.rotation, {0, 0, 1});
    yaw = std::atan2(ahead.x, ahead.z) * 180 / std::numbers::pi;
  }
  return std::isfinite(yaw) ? std::fmod(std::fmod(yaw, 360) + 360, 360) : 0;
}

EntitySample SampleEntity(const Table& table, std::size_t row, const std::string& ground_id) {
  const Layout& layout = table.layout();
  return {.id = table.ids()[row],
          .hops = table.hops()[row],
          .position = table.floor().ToWorld(table.positions()[row]),
          .yaw_degrees = YawOf(table, row),
          .transient = layout.header.transient(),
          .kind = layout.header.kind(),
          .state = {table.StateAt(row), table.state_size()},
          .presence = table.presence(),
          .carrier = table.floor().key().carrier,
          .traits = table.TraitsAt(row),
          .container = table.floor().is_ground() ? ground_id : table.floor().info.id,
          .carries = layout.kind != nullptr && layout.kind->deck};
}

}  // namespace

WorldSample SampleWorld(World& world, std::uint64_t ticks) {
  WorldSample sample;
  sample.containers.reserve(world.residents.containers().size());
  for (const auto& [key, container] : world.residents.containers()) {
    if (!IsHome(key)) sample.containers.push_back(SampleContainer(world, *container));
  }
  for (const GroupId group : world.groups.List()) {
    GroupSample members = SampleGroup(world, group);
    if (members.members > 0) sample.groups.push_back(std::move(members));
  }
  sample.allows_splitting = world.game.allows_splitting;
  if (sample.allows_splitting) sample.crowds = SampleCrowds(world, sample.containers);
  SamplePortals(world, sample.portals);
  const double seconds = static_cast<double>(std::max<std::uint64_t>(ticks, 1)) / world.tick_hz;
  for (const auto& [seam, count] : world.crossings.TakeTraffic()) {
    sample.seams.push_back({seam.first, seam.second, static_cast<double>(count) / seconds});
  }
  std::ranges::sort(sample.seams, {},
                    [](const SeamSample& seam) { return std::pair(seam.from, seam.to); });
  return sample;
}

void SampleEntities(const World& world, ContainerKey container, EntityVisitor visit) {
  const OpenContainer* open = world.residents.FindContainer(container);
  if (open == nullptr) return;
  const GameCodeScope yaw(world.host, container);
  const std::string ground_id = world.geometry.IdOf(container);
  bool wanted = true;
  open->contents.ForEachTable([&](const Table& table) {
    for (std::size_t row = 0; wanted && row < table.size(); ++row) {
      wanted = visit(SampleEntity(table, row, ground_id));
    }
  });
}

}  // namespace tessera::worker
