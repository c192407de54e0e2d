// The surroundings of a worker that has no peers.
#pragma once

#include "tessera/v1/control.pb.h"
#include "worker/sim/host.h"

namespace tessera::worker {

class Alone : public Surroundings {
 public:
  WorkerId TakerOf(ContainerKey /*container*/) override { return kNoWorker; }
  const v1::Route& RouteOf(ContainerKey /*container*/) override {
    return v1::Route::default_instance();
  }
  void Want(ContainerKey /*container*/) override {}
  void WantHere(ContainerKey /*container*/) override {}
};

}  // namespace tessera::worker
