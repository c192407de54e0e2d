// A simulation with a host that the test controls.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "tessera/game.h"
#include "tessera/v1/control.pb.h"
#include "worker/sim/simulation.h"

namespace tessera::worker {

inline constexpr ContainerKey kWest{0};
inline constexpr ContainerKey kMiddle{1};
inline constexpr ContainerKey kEast{2};
inline constexpr Vec3 kInWest{50, 0, 50};
inline constexpr Vec3 kInMiddle{150, 0, 50};
inline constexpr Vec3 kInEast{250, 0, 50};

// Three cells of 100 m along x, with a hysteresis of 1 m, at 10 ticks a second.
v1::WorldSpec ThreeCells();

// An entity as a batch holds it.
struct Row {
  std::uint64_t id = 0;
  Vec3 position;
  std::string state;
  std::string kind = "thing";
  std::uint32_t version = 1;
  Hops hops = 0;
  bool transient = false;

  friend bool operator==(const Row&, const Row&) = default;
};

void PrintTo(const Row& row, std::ostream* out);

template <typename State>
std::string BytesOf(const State& state) {
  return {reinterpret_cast<const char*>(&state), sizeof(state)};
}

v1::Batch BatchOf(ContainerKey container, const std::vector<Row>& rows);
v1::Batch Parsed(const std::string& batch);
std::vector<Row> RowsOf(const v1::Batch& batch);
std::vector<std::uint64_t> IdsOf(const v1::Batch& batch);

class TestWorld : public Surroundings {
 public:
  explicit TestWorld(const v1::WorldSpec& spec = ThreeCells());

  absl::Status Create(const Game& game);
  // Creates the simulation, and opens the containers empty.
  void Start(const Game& game, const std::vector<ContainerKey>& containers);
  // Starts with every container open, holding the game's seed.
  void StartSeeded(const Game& game);
  void Open(ContainerKey container, const std::vector<std::string>& saved = {});

  std::vector<v1::Batch> RunTick(bool can_send = true);
  void RunTicks(int count);
  // In the container's order.
  std::vector<std::uint64_t> IdsIn(ContainerKey container) const;

  Simulation* operator->() const { return simulation_.get(); }
  Geometry& geometry() { return geometry_; }

  WorkerId TakerOf(ContainerKey /*container*/) override { return taker_; }
  const v1::Route& RouteOf(ContainerKey container) override { return routes[container]; }
  void Want(ContainerKey container) override { wanted.insert(container); }
  void WantHere(ContainerKey container) override { wanted.insert(container); }

  std::map<ContainerKey, v1::Route> routes;
  std::set<ContainerKey> wanted;
  v1::WorldSpec spec;
  std::uint64_t tick = 1000;
  std::uint64_t next_id = 100;
  bool refuse_ids = false;
  Duration clock{};
  Duration cpu_clock{};
  std::atomic<std::int64_t> running_container = kNoGameCode;

 private:
  WorkerId taker_ = kNoWorker;
  Geometry geometry_;
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace tessera::worker
