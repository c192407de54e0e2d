// Runs a game on several workers inside one test, with no processes, sockets, threads or files.
//
//   tessera::testing::Mesh mesh(game, {.world_file = "world.toml", .workers = 4});
//   mesh.Step(600);
//   mesh.Kill("w2");
//   EXPECT_EQ(mesh.Entities(sheep).size(), 1000);
//
// Link with tessera::testing. It works with any test framework.
#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tessera/game.h"
#include "tessera/test_client.h"

namespace tessera {

namespace sim {
class LockstepCluster;
}

// Not for games.
class TestingAccess {
 public:
  template <typename State>
  static std::size_t IndexOf(Kind<State> kind) {
    return kind.index_;
  }
};

}  // namespace tessera

namespace tessera::testing {

// How a Mesh reports a bad world file, a wrong declaration, a refused request or a mesh that does
// not settle. Test frameworks fail the test and print the message.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct MeshOptions {
  // The text of a world file, or else its path.
  std::string world = {};
  std::filesystem::path world_file = {};
  // As `--set` takes them: "game.flock=5". The balancer is off, so that containers stay where the
  // test puts them, unless these set `planner.max_moves`.
  std::vector<std::string> settings = {};
  // They are named w1, w2 and so on. At most 256.
  int workers = 2;
  // They are named g1, g2 and so on, and start with the first call of Connect.
  int gateways = 2;
  // In place of the world's players.linger_seconds.
  std::optional<double> linger_seconds = {};
  // Chooses the order in which messages from different processes arrive.
  std::uint64_t seed = 1;
  // How long, in real time, the world stands still for an OnPrepare hook that signals from another
  // thread. Zero lets ticks run meanwhile, for a test that signals by itself.
  std::chrono::milliseconds prepare_patience = std::chrono::seconds(10);
};

// Where an entity is.
struct Whereabouts {
  EntityId id{};
  // In the world's frame, also for a rider.
  Vec3 position;
  // The id of the container that it is in, or is crossing to.
  std::string container;
  // Such as "cellar/42"; empty in the public world.
  std::string scope;
  // Empty for a saved entity.
  std::string worker;
  bool asleep = false;
  // What it rides in, or zero.
  EntityId carrier{};
};

// A copy of an entity.
template <EntityState State>
struct Entity : Whereabouts {
  State state;
};

// The same, of any kind.
struct RawEntity : Whereabouts {
  std::vector<std::byte> state;
};

// Called once for each worker process.
using GameFactory = std::function<Game()>;

// The real orchestrator, workers and store, on the caller's thread and in lockstep: time passes
// only in calls that say so, all workers run a tick at the same instant, and messages and saves
// take no time. The same calls give the same results every time.
//
// Every call may throw Error. An exception from a game's hook passes through, after which the mesh
// can only be destroyed.
class Mesh {
 public:
  // Returns with the world seeded and every container placed, at tick 0. Each worker gets a copy of
  // `game`. Copies share their settings, so meshes that run at once need the same ones.
  Mesh(const Game& game, const MeshOptions& options);
  // For a game whose workers each have state of their own, such as what OnPrepare loads.
  Mesh(GameFactory make_game, const MeshOptions& options);
  Mesh(Mesh&& other) noexcept;
  Mesh& operator=(Mesh&& other) noexcept;
  ~Mesh();

  // Time.

  // The latest tick that has run. The first is 1.
  Tick tick() const;
  void Step(std::uint64_t ticks = 1);
  // Steps until tick() is that, which must not be in the past.
  void StepTo(Tick tick);
  // Steps until `condition` holds, and returns false if it still does not after `max_ticks`.
  [[nodiscard]] bool RunUntil(const std::function<bool()>& condition,
                              std::uint64_t max_ticks = 10'000);

  // Entities. Each list is in order of id. A kind is given by its handle, or by its name:
  // Entities<Sheep>("sheep").

  // All that some worker has, even those that are crossing a seam.
  template <EntityState State>
  std::vector<Entity<State>> Entities(Kind<State> kind) const {
    return Entities<State>(NameOf(TestingAccess::IndexOf(kind)));
  }
  template <EntityState State>
  std::vector<Entity<State>> Entities(const std::string& kind) const {
    return Typed<State>(List(Source::kLive, kind, sizeof(State)));
  }

  template <EntityState State>
  std::optional<Entity<State>> Find(Kind<State> kind, EntityId id) const {
    return Find<State>(NameOf(TestingAccess::IndexOf(kind)), id);
  }
  template <EntityState State>
  std::optional<Entity<State>> Find(const std::string& kind, EntityId id) const {
    for (Entity<State>& entity : Entities<State>(kind)) {
      if (entity.id == id) return std::move(entity);
    }
    return std::nullopt;
  }

  // Those that the world would have if every worker crashed now.
  template <EntityState State>
  std::vector<Entity<State>> SavedEntities(Kind<State> kind) const {
    return SavedEntities<State>(NameOf(TestingAccess::IndexOf(kind)));
  }
  template <EntityState State>
  std::vector<Entity<State>> SavedEntities(const std::string& kind) const {
    return Typed<State>(List(Source::kSaved, kind, sizeof(State)));
  }

  // The mesh.

  // Names, in the order that they first joined.
  std::vector<std::string> Workers() const;
  // The ids of the containers that are being simulated.
  std::vector<std::string> Containers() const;
  // Empty while no worker is simulating it.
  std::string OwnerOf(const std::string& container) const;
  // The worker's latest telemetry document. It posts one a second, and has none before that.
  std::string Telemetry(const std::string& worker) const;
  // The body of GET /api/state.
  std::string State() const;

  // Players.

  // Logs a character in, and steps until the client is playing or has been refused. The client
  // lasts as long as the mesh.
  Client& Connect(const std::string& character, const ClientOptions& options = {});
  // Neither takes any time. A new process takes the name, and the clients resume by themselves.
  void KillGateway(const std::string& gateway);
  void DrainGateway(const std::string& gateway);

  // Changes. Each of these steps for as few ticks as it needs, and returns with the mesh settled.

  // Containers that are bound to this one go with it.
  void Move(const std::string& container, const std::string& worker);
  // In a game that allows splitting, cuts a container or a part in half across its own x axis, or
  // z if that is longer. Returns the id of the new part, which is the higher half, on `worker`.
  std::string Split(const std::string& container, const std::string& worker);
  // Merges all the parts of a container. One lasts while a group in it waits to cross.
  void Merge(const std::string& container);
  // A crash: its entities go back to their last save. A new process takes its name.
  void Kill(const std::string& worker);
  // It hands its containers to the others, and leaves for good.
  void Drain(const std::string& worker);
  // Returns the new worker's name. It has no containers until some are moved or placed there.
  std::string AddWorker();
  // Saves and stops the world, and starts it again from the store. No tick runs or is missed.
  void Restart();
  // The same with a new build of the game, whose handles are the ones to use from then on.
  void Restart(const Game& game);
  void Restart(GameFactory make_game);

  // Begins a move and runs no tick, so that many can be under way. Returns false if it cannot begin
  // now, as when the container is held or is moving already.
  bool StartMove(const std::string& container, const std::string& worker);
  // Steps until every container is simulated and none is moving. That may take a minute of the
  // world's time.
  void Settle();

 private:
  enum class Source : std::uint8_t { kLive, kSaved };

  template <typename State>
  static std::vector<Entity<State>> Typed(std::vector<RawEntity> rows) {
    std::vector<Entity<State>> entities;
    entities.reserve(rows.size());
    for (RawEntity& row : rows) {
      std::array<std::byte, sizeof(State)> bytes;
      std::memcpy(bytes.data(), row.state.data(), bytes.size());
      entities.push_back({std::move(static_cast<Whereabouts&>(row)), std::bit_cast<State>(bytes)});
    }
    return entities;
  }

  std::string NameOf(std::size_t kind) const;
  std::vector<RawEntity> List(Source source, const std::string& kind, std::size_t state_size) const;

  std::unique_ptr<sim::LockstepCluster> cluster_;
};

}  // namespace tessera::testing
