#include "orchestrator/store/commands.h"

#include <algorithm>
#include <vector>

#include "common/status.h"
#include "orchestrator/store/adoption.h"
#include "orchestrator/store/container_edits.h"
#include "orchestrator/store/cuts.h"
#include "orchestrator/store/recovery.h"
#include "orchestrator/store/transaction.h"

namespace tessera::store {
namespace {

template <typename List, typename Predicate>
void EraseIf(List& list, Predicate predicate) {
  list.erase(std::remove_if(list.begin(), list.end(), predicate), list.end());
}

class Executor {
 public:
  explicit Executor(Transaction& transaction)
      : transaction_(transaction), ledger_(transaction.ledger()) {}

  absl::Status operator()(const command::Adopt& adopt) {
    return ledger_.workers().empty() ? AdoptSpec(transaction_, *adopt.spec) : absl::OkStatus();
  }

  absl::Status operator()(const command::Register& registration) {
    if (ledger_.world().phase() != v1::WORLD_PHASE_RUNNING) {
      if (!ledger_.workers().empty()) return absl::OkStatus();
      StartAgain();
    }
    v1::WorkerRecord worker = registration.worker;
    if (ledger_.FindLiving(worker.name()) != nullptr) return absl::OkStatus();
    v1::WorldRecord& world = transaction_.EditWorld();
    world.set_last_worker(world.last_worker() + 1);
    worker.set_id(world.last_worker());
    worker.set_fences_saved(world.fences());
    worker.set_id_block(transaction_.NewIdBlock());
    transaction_.Put(worker);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Drain& drain) {
    if (!ledger_.IsLiving(drain.worker)) return absl::OkStatus();
    v1::WorkerRecord worker = *ledger_.FindWorker(drain.worker);
    worker.set_draining(true);
    transaction_.Put(worker);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Fence& fence) {
    if (!ledger_.IsLiving(fence.worker)) return absl::OkStatus();
    transaction_.Fence(fence.worker);
    if (ledger_.world().phase() == v1::WORLD_PHASE_STOPPING) {
      transaction_.EditWorld().set_phase(v1::WORLD_PHASE_STOPPED_UNSAVED);
    }
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Recover& /*recover*/) {
    return ledger_.ReadyToRecover() ? RecoverFencedWorkers(transaction_) : absl::OkStatus();
  }

  absl::Status operator()(const command::Grant& grant) {
    const Tenure tenure = ledger_.TenureOf(grant.container);
    if (!ledger_.world().seeded() || !tenure.vacant() || !ledger_.IsLiving(grant.worker)) {
      return absl::OkStatus();
    }
    const v1::LeaseRecord lease =
        transaction_.NewLease(grant.container, grant.worker, v1::LEASE_STAGE_GRANTED);
    if (tenure.lease == nullptr) return transaction_.PutFirst(lease);
    const Epoch resting{tenure.lease->epoch()};
    TESSERA_RETURN_IF_ERROR(
        transaction_.shelves().Relabel(Shelf::Image(resting), Shelf::Image(Epoch{lease.epoch()})));
    TESSERA_RETURN_IF_ERROR(transaction_.Remove(resting));
    transaction_.Put(lease);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Reserve& reserve) {
    const Tenure tenure = ledger_.TenureOf(reserve.container);
    if (tenure.vacant() || tenure.moving()) return absl::OkStatus();
    const WorkerId owner{tenure.lease->worker()};
    if (owner == reserve.worker || !ledger_.IsLiving(owner) || !ledger_.IsLiving(reserve.worker)) {
      return absl::OkStatus();
    }
    v1::LeaseRecord reservation =
        transaction_.NewLease(reserve.container, reserve.worker, v1::LEASE_STAGE_PREPARING);
    reservation.set_from_worker(Raw(owner));
    transaction_.Put(reservation);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Transfer& transfer) {
    if (!IsPreparing(transfer.reservation)) return absl::OkStatus();
    v1::LeaseRecord reservation = *ledger_.FindLease(transfer.reservation);
    reservation.set_stage(v1::LEASE_STAGE_TRANSFERRING);
    transaction_.Put(reservation);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::CallOff& call_off) {
    if (!IsPreparing(call_off.reservation)) return absl::OkStatus();
    return transaction_.Remove(call_off.reservation);
  }

  absl::Status operator()(const command::Hold& hold) {
    auto& holds = *transaction_.EditWorld().mutable_holds();
    EraseIf(holds, [&](const v1::OperatorHold& old) {
      return old.container() == hold.container ||
             FromUnixMs(old.until_unix_ms()) <= transaction_.now();
    });
    if (hold.until > transaction_.now()) {
      v1::OperatorHold& added = *holds.Add();
      added.set_container(hold.container);
      added.set_until_unix_ms(ToUnixMs(hold.until));
    }
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Quarantine& quarantine) {
    v1::WorldRecord& world = transaction_.EditWorld();
    EraseIf(*world.mutable_quarantined(),
            [&](const std::string& id) { return id == quarantine.container; });
    if (quarantine.quarantined) world.add_quarantined(quarantine.container);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::ChoosePolicy& choice) {
    v1::OperatorChoices& choices = *transaction_.EditWorld().mutable_choices();
    choices.set_policy(choice.policy);
    choices.set_replaced_policy(choice.replaced_policy);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Scale& scale) {
    transaction_.EditWorld().mutable_choices()->set_workers(scale.workers);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Pin& pin) {
    Unpin(pin.container, transaction_);
    if (pin.worker.empty()) return absl::OkStatus();
    auto& pins = *transaction_.EditWorld().mutable_choices()->mutable_pins();
    v1::OperatorPin& added = *pins.Add();
    added.set_container(pin.container);
    added.set_worker(pin.worker);
    std::ranges::sort(pins, {}, &v1::OperatorPin::container);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::EditContainer& command) {
    const v1::ContainerEdit* edit = &command.edit;
    return EditContainers(transaction_, {&edit, 1});
  }

  absl::Status operator()(const command::Split& split) {
    TESSERA_ASSIGN_OR_RETURN(const std::vector<command::Grant> grants, Split(transaction_, split));
    for (const command::Grant& grant : grants) TESSERA_RETURN_IF_ERROR((*this)(grant));
    return absl::OkStatus();
  }

  absl::Status operator()(const command::Merge& merge) { return Merge(transaction_, merge.part); }

  absl::Status operator()(const command::ForgetParts& forget) {
    return ForgetParts(transaction_, forget.whole);
  }

  absl::Status operator()(const command::Stop& /*stop*/) {
    if (ledger_.world().phase() == v1::WORLD_PHASE_RUNNING) {
      transaction_.EditWorld().set_phase(v1::WORLD_PHASE_STOPPING);
    }
    return absl::OkStatus();
  }

 private:
  bool IsPreparing(Epoch epoch) const {
    const v1::LeaseRecord* lease = ledger_.FindLease(epoch);
    return lease != nullptr && lease->stage() == v1::LEASE_STAGE_PREPARING;
  }

  void StartAgain() {
    v1::WorldRecord& world = transaction_.EditWorld();
    // Without a shutdown event, the totals since the event before it are still to be reported.
    if (world.phase() == v1::WORLD_PHASE_STOPPED) {
      world.mutable_period()->set_since_unix_ms(ToUnixMs(transaction_.now()));
    }
    world.set_phase(v1::WORLD_PHASE_RUNNING);
  }

  Transaction& transaction_;
  const Ledger& ledger_;
};

}  // namespace

absl::Status Execute(Transaction& transaction, const Command& command) {
  return std::visit(Executor(transaction), command);
}

}  // namespace tessera::store
