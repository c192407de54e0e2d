// Two simulations with ghosts between them, and none of the rest of a worker.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <utility>

#include "common/entity_block.h"
#include "tessera/game.h"
#include "worker/ghosts/ghosts.h"
#include "worker/sim/simulation.h"

namespace tessera::worker {

class TwoWorkers {
 public:
  // 0 or 1, for each authored container.
  using Placement = std::function<int(const Cell&)>;

  // Its links lead straight to the other's.
  class Worker final : private Port, private Surroundings {
   public:
    Worker(TwoWorkers& pair, WorkerId self, const Game& game, const v1::WorldSpec& spec,
           const SimulationHost& host)
        : simulation(Simulation::Create(game, spec, pair.geometry_, host).value()),
          links(self, FromSeconds(1 / spec.tick_hz()), *this, recorder),
          ghosts(self, simulation->world(), routes, links),
          pair_(pair) {}

    std::unique_ptr<Simulation> simulation;
    Routes routes;
    diagnostics::Recorder recorder{diagnostics::Role::kWorker, Instant()};
    Links links;
    Ghosts ghosts;
    // It runs no ticks, and takes nothing in.
    bool stalled = false;

   private:
    friend class TwoWorkers;

    void SendSeam(const std::string& /*address*/, const v1::CrossRequest& message) override {
      pair_[static_cast<int>(message.to_worker()) - 1].links.Receive(message);
    }
    void SendControl(const v1::AttendRequest& /*message*/) override {}
    void HangUp(WorkerId /*peer*/) override {}
    void Save(std::shared_ptr<const v1::SaveRequest> /*save*/) override {}
    void Load(const v1::LoadRequest& /*load*/) override {}
    void RedialStore() override {}
    void SendGateway(GatewayStream /*stream*/, const v1::ServeResponse& /*message*/) override {}
    void CloseGateway(GatewayStream /*stream*/) override {}

    WorkerId TakerOf(ContainerKey container) override {
      return WorkerId{RouteOf(container).worker()};
    }
    const v1::Route& RouteOf(ContainerKey container) override { return routes.Watch(container); }
    void Want(ContainerKey /*container*/) override {}
    void WantHere(ContainerKey /*container*/) override {}

    TwoWorkers& pair_;
  };

  // The first game seeds the world.
  TwoWorkers(const std::array<const Game*, 2>& games, const v1::WorldSpec& spec,
             const Placement& placement, const SimulationHost& host)
      : geometry_(Geometry::Create(spec.geometry()).value()),
        period_(FromSeconds(1 / spec.tick_hz())) {
    for (const int index : {0, 1}) {
      workers_[index] = std::make_unique<Worker>(*this, IdOf(index), *games[index], spec, host);
      workers_[index]->links.AddPeer(IdOf(1 - index), "");
    }
    for (std::uint64_t key = 0; key < geometry_.size(); ++key) {
      Lease(ContainerKey{key}, placement(geometry_.CellOf(ContainerKey{key}).value_or(Cell())));
    }
    for (const v1::Batch& batch : workers_[0]->simulation->Seed(Tick{0})) {
      if (IsOnDemand(ContainerKey{batch.container()})) continue;
      const WorkerId owner = workers_[0]->TakerOf(ContainerKey{batch.container()});
      workers_[Raw(owner) - 1]->simulation->Insert(batch);
    }
  }

  static WorkerId IdOf(int index) { return WorkerId{static_cast<std::uint64_t>(index) + 1}; }
  Worker& operator[](int index) { return *workers_[index]; }

  void Step(int ticks = 1) {
    for (; ticks > 0; --ticks) {
      tick_ = Tick{Raw(tick_) + 1};
      now_ += period_;
      for (const int index : {0, 1}) {
        if (!workers_[index]->stalled) RunTick(*workers_[index], IdOf(1 - index));
      }
    }
  }

 private:
  void Lease(ContainerKey container, int owner) {
    workers_[owner]->simulation->Prepare(container);
    // Nothing is saved, so nothing is damaged.
    workers_[owner]->simulation->Open(container, {}).IgnoreError();
    v1::Route route;
    route.set_container(Raw(container));
    route.set_worker(Raw(IdOf(owner)));
    for (const std::unique_ptr<Worker>& worker : workers_) {
      worker->routes.Watch(container);
      worker->routes.OnRoute(route);
    }
  }

  void RunTick(Worker& worker, WorkerId peer) {
    worker.links.Deliver(tick_, Instant(), [&](WorkerId from, v1::Parcel& parcel) {
      worker.ghosts.Receive(from, parcel.ghosts());
      for (const v1::Batch& batch : parcel.handovers()) worker.simulation->Insert(batch);
    });
    worker.ghosts.BeginTick();
    std::vector<v1::Batch> leavers = worker.simulation->RunTick(tick_, worker);
    worker.ghosts.Send({}, worker, now_);
    for (v1::Batch& batch : leavers) {
      CountHop(batch);
      *worker.links.Outgoing(peer).add_handovers() = std::move(batch);
    }
    worker.links.Flush(tick_, now_);
  }

  const Geometry geometry_;
  const Duration period_;
  std::array<std::unique_ptr<Worker>, 2> workers_;
  Tick tick_{};
  Instant now_{};
};

}  // namespace tessera::worker
