// Real simulations, their publishers, one gateway's interest and its clients' views, in one thread.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gateway/interest/interest.h"
#include "tessera/client/view.h"
#include "tessera/game.h"
#include "tests/unit/sdk/alone.h"
#include "worker/replication/publisher.h"
#include "worker/sim/simulation.h"

namespace tessera::replication {

// An entity as its worker has it.
struct Truth {
  std::string kind;
  ScopeKey scope{};
  Vec3 position;
  double yaw_degrees = 0;
  EntityId carrier{};
  std::string state;
  std::string worker;
};

class Rig : private worker::Alone {
 public:
  struct Worker {
    WorkerId id{};
    std::unique_ptr<worker::Simulation> simulation;
    std::unique_ptr<worker::Publisher> publisher;
    worker::SubscriberId subscriber{};
    // For each tick that has yet to reach the gateway.
    std::deque<std::optional<v1::Feed>> feeds;
  };

  struct Client {
    gateway::ViewerId viewer{};
    gateway::ViewSettings settings;
    client::View view;
    bool is_skipped = false;
    // Of the latest frame that it was sent.
    std::string section;
  };

  // The containers are dealt out in turn, and hold the game's seed. `game` outlives the rig.
  Rig(const Game& game, const v1::WorldSpec& spec, int worker_count, double region_size = 0);

  Tick tick() const { return tick_; }
  const Geometry& geometry() const { return geometry_; }
  gateway::Interest& interest() { return *interest_; }
  // Null once it has been killed.
  Worker* worker(std::size_t index) { return workers_[index].get(); }
  std::map<EntityId, Truth> Truths() const;
  void VisitEntities(worker::EntityVisitor visit) const;

  Client& AddClient(const gateway::ViewSettings& settings);
  std::deque<Client>& clients() { return clients_; }

  void RunTick();
  // The oldest feeds of one worker, until `left` remain. False if the gateway refuses one.
  bool Deliver(std::size_t index, std::size_t left = 0);
  // Builds the sections, and passes the subscriptions on.
  void BuildFrame();
  // False if a view refuses its section.
  bool ApplyFrame();
  // All of those.
  bool Step(int ticks = 1);

  // At the end of the next tick.
  void MoveContainer(ContainerKey container, std::size_t to) { moves_[container] = to; }
  // Cuts a container that is not split across its middle, and gives the part to a worker.
  void Split(ContainerKey whole, std::size_t to);
  void Merge(ContainerKey whole);
  // Opens the container if need be.
  void Insert(std::size_t index, const v1::Batch& batch);
  // Ends its stream to the gateway, and begins another.
  void Reopen(std::size_t index);
  // Does not tell the gateway. Its containers are closed until Insert opens them.
  void Kill(std::size_t index);

 private:
  WorkerId TakerOf(ContainerKey container) override;
  std::vector<v1::Batch> RunTickOf(std::size_t index);
  void Open(std::size_t index, ContainerKey container);
  v1::Cuts CutsOf(ContainerKey whole) const;
  void Apply(const v1::Cuts& cuts);

  const double tick_hz_;
  Geometry geometry_;
  client::Schema schema_;
  std::unique_ptr<gateway::Interest> interest_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::map<ContainerKey, std::size_t> owners_;
  std::map<ContainerKey, std::size_t> moves_;
  std::deque<Client> clients_;
  Tick tick_{1'000'000};
  std::uint64_t ids_minted_ = 0;
  std::uint64_t parts_made_ = 0;
};

}  // namespace tessera::replication
