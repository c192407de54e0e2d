// The changes that the orchestrator asks the store to make.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "common/ids.h"
#include "common/time.h"
#include "tessera/v1/ledger.pb.h"
#include "tessera/v1/world.pb.h"

namespace tessera::store {

// A command whose conditions no longer hold does nothing, so any of them can be repeated.
namespace command {

// While no worker is on record: see AdoptSpec.
struct Adopt {
  std::shared_ptr<const v1::WorldSpec> spec;
};

// Records a new worker, unless a living one has its name. A stopped world starts again.
struct Register {
  v1::WorkerRecord worker;
};

struct Drain {
  WorkerId worker;
};

struct Fence {
  WorkerId worker;
};

// See RecoverFencedWorkers.
struct Recover {};

// Leases a vacant container, with its saved entities.
struct Grant {
  ContainerKey container;
  WorkerId worker;
};

// The three steps of a move that the orchestrator takes. The workers' saves complete it.
struct Reserve {
  ContainerKey container;
  WorkerId worker;
};
struct Transfer {
  Epoch reservation;
};
struct CallOff {
  Epoch reservation;
};

// Replaces the operator's hold. A time in the past ends it.
struct Hold {
  std::string container;
  WallTime until;
};

struct Quarantine {
  std::string container;
  bool quarantined;
};

// See OperatorChoices. An empty policy, no workers and an empty worker each undo the choice.
struct ChoosePolicy {
  std::string policy;
  std::string replaced_policy;
};
struct Scale {
  std::uint32_t workers;
};
struct Pin {
  std::string container;
  std::string worker;
};

// See EditContainers.
struct EditContainer {
  v1::ContainerEdit edit;
};

// Cuts a container, or one piece of it, and grants the new parts.
struct Split {
  struct Cut {
    // 0 for the container, and n for the part that the nth of these cuts makes.
    std::size_t piece = 0;
    // See v1::Cut.
    std::uint32_t axis = 0;
    double offset = 0;
    // Of the new part. With none, the planner places it.
    WorkerId owner = kNoWorker;
  };
  ContainerKey container;
  std::vector<Cut> cuts;
};

// See WithoutPart.
struct Merge {
  ContainerKey part;
};

struct ForgetParts {
  ContainerKey whole;
};

struct Stop {};

}  // namespace command

using Command =
    std::variant<command::Adopt, command::Register, command::Drain, command::Fence,
                 command::Recover, command::Grant, command::Reserve, command::Transfer,
                 command::CallOff, command::Hold, command::Quarantine, command::ChoosePolicy,
                 command::Scale, command::Pin, command::EditContainer, command::Split,
                 command::Merge, command::ForgetParts, command::Stop>;

class Transaction;

absl::Status Execute(Transaction& transaction, const Command& command);

}  // namespace tessera::store
