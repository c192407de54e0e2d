// What the world file and operators have told the planner, and which of them counts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "common/geometry/geometry.h"
#include "orchestrator/leases/store_link.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/store/ledger.h"

namespace tessera::orchestrator {

inline double CapacityOf(const v1::WorkerRecord& worker) {
  return worker.capacity() > 0 ? worker.capacity() : 1;
}

// An operator's choices are in the ledger, so any orchestrator that leads has them.
class Steering {
 public:
  // They are part of the world's record, which every save rewrites.
  static constexpr int kMaxOperatorPins = 1024;

  struct Pin {
    std::string container;
    // Empty for no pin.
    std::string worker;
    bool from_file = false;
  };

  // The arguments outlive it.
  Steering(const v1::WorldConfig& config, const store::Ledger& ledger, const Geometry& geometry);

  const std::string& file_policy() const { return config_.planner().policy(); }
  // An operator's, unless the world file's has changed since.
  const std::string& Policy() const;
  // Forgets a policy that the world file has overruled, lest it return if the file is changed back.
  void AddCommands(Commands& commands) const;

  // Zero if the planner decides.
  std::uint32_t workers_by_hand() const { return choices().workers(); }

  // An empty one if the world file says nothing about the container.
  const v1::PlacementRule& RuleOn(ContainerKey container) const;
  // By id, since the container may have been removed. Null if there is none.
  const v1::OperatorPin* FindOperatorPin(const std::string& container) const;
  bool HasRoomForPin() const { return choices().pins_size() < kMaxOperatorPins; }
  // An operator's, or else the world file's.
  Pin PinOf(ContainerKey container) const;
  // Operators' and then the world file's.
  std::vector<Pin> Pins() const;
  // kNoWorker if it has no pin, or no living worker has that name.
  WorkerId PinnedTo(ContainerKey container) const;

  // Marks the fleet's placements with their pins, dedication and affinity.
  void Apply(planner::Fleet& fleet) const;

 private:
  struct Ruled {
    const v1::PlacementRule* rule = nullptr;
    std::uint32_t affinity = 0;
  };

  const v1::OperatorChoices& choices() const { return ledger_.world().choices(); }
  bool IsPolicyOverruled() const;
  WorkerId WorkerNamed(const std::string& name) const;

  const v1::WorldConfig& config_;
  const store::Ledger& ledger_;
  const Geometry& geometry_;
  absl::btree_map<ContainerKey, Ruled> ruled_;
};

}  // namespace tessera::orchestrator
