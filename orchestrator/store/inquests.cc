#include "orchestrator/store/inquests.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/status.h"
#include "orchestrator/store/resting.h"
#include "orchestrator/store/saved_entities.h"

namespace tessera::store {
namespace {

std::uint64_t TurnoverOf(const Ledger& ledger) {
  return ledger.world().fences() + ledger.world().last_worker();
}

// Until it is recovered, what a fenced worker held is in nobody's sight.
bool AwaitsRecovery(const Ledger& ledger) {
  return std::ranges::any_of(ledger.workers(),
                             [](const auto& entry) { return entry.second.fenced(); });
}

// Takes out of `ids` those that rest in idle containers, which it wakes. Returns where each
// last came to rest, also if another worker's question has just woken it.
absl::StatusOr<absl::btree_map<EntityId, ContainerKey>> WakeResting(
    Transaction& transaction, absl::btree_set<EntityId>& ids) {
  const std::vector<EntityId> sought(ids.begin(), ids.end());
  TESSERA_ASSIGN_OR_RETURN(auto resting, FindResting(transaction.database(), sought));
  absl::btree_set<ContainerKey> idle;
  for (const auto& [id, container] : resting) {
    const v1::LeaseRecord* lease = transaction.ledger().TenureOf(container).lease;
    if (lease == nullptr || !lease->idle()) continue;
    idle.insert(container);
    ids.erase(id);
  }
  for (const ContainerKey container : idle) Wake(transaction, container);
  return resting;
}

void StrikeOff(const v1::Batch& batch, absl::btree_set<EntityId>& ids) {
  ForEachRow(batch,
             [&](const v1::EntityBlock& block, std::size_t row) { ids.erase(IdAt(block, row)); });
}

}  // namespace

absl::Status Inquests::OnSave(Transaction& transaction, const v1::SaveRequest& save) {
  if (current_ && current_->turnover != TurnoverOf(transaction.ledger())) {
    Enqueue(current_->unseen);
    current_.reset();
  }
  absl::btree_set<EntityId> missing;
  for (const std::uint64_t id : save.missing()) {
    if (missing.size() < kMaxEntities) missing.insert(EntityId{id});
  }
  asker_ = WorkerId{save.worker()};
  TESSERA_ASSIGN_OR_RETURN(resting_, WakeResting(transaction, missing));
  if (current_) {
    absl::erase_if(missing, [&](EntityId id) { return current_->unseen.contains(id); });
    TESSERA_RETURN_IF_ERROR(Hear(transaction, *current_, save));
  }
  Enqueue(missing);
  if (!current_ && !queued_.empty()) Begin(transaction.ledger());
  return absl::OkStatus();
}

void Inquests::Enqueue(const absl::btree_set<EntityId>& ids) {
  for (const EntityId id : ids) {
    if (queued_.size() < kMaxEntities) queued_.insert(id);
  }
}

// Each save makes a new revision, so no leader has used this number before.
void Inquests::Begin(const Ledger& ledger) {
  if (AwaitsRecovery(ledger)) return;
  current_ = Inquest{.number = ledger.world().revision(),
                     .turnover = TurnoverOf(ledger),
                     .unseen = std::exchange(queued_, {})};
}

absl::Status Inquests::Hear(Transaction& transaction, Inquest& inquest,
                            const v1::SaveRequest& save) {
  const v1::Testimony& testimony = save.testimony();
  if (testimony.inquest() != inquest.number) return absl::OkStatus();
  for (const std::uint64_t id : testimony.seen()) inquest.unseen.erase(EntityId{id});
  if (testimony.closing() == inquest.closing) {
    absl::btree_set<Epoch>& open = inquest.witnesses[WorkerId{save.worker()}] = {};
    for (const std::uint64_t epoch : testimony.open_epochs()) open.insert(Epoch{epoch});
  }
  const bool all_heard = inquest.witnesses.size() == transaction.ledger().workers().size();
  if (inquest.unseen.empty() || (all_heard && inquest.closing)) {
    concluded_ = inquest.number;
    vanished_ = std::move(inquest.unseen);
    current_.reset();
    return absl::OkStatus();
  }
  return all_heard ? SearchStore(transaction, inquest) : absl::OkStatus();
}

absl::Status Inquests::SearchStore(Transaction& transaction, Inquest& inquest) {
  const Ledger& ledger = transaction.ledger();
  absl::btree_set<Epoch> unopened = ledger.unplaced_leases();
  for (const auto& [worker, open] : inquest.witnesses) {
    for (const Epoch epoch : ledger.LeasesOf(worker)) {
      const v1::LeaseRecord& lease = *ledger.FindLease(epoch);
      const bool has_image = lease.worker() == Raw(worker) && !IsReservation(lease);
      if (has_image && !open.contains(epoch)) unopened.insert(epoch);
    }
  }
  if (unopened.size() > kMaxImages) return absl::OkStatus();

  for (const Epoch epoch : unopened) {
    const absl::StatusOr<v1::Batch> image =
        ReadImage(transaction.database(), *ledger.FindLease(epoch));
    // Anybody may be in a damaged image.
    if (absl::IsDataLoss(image.status())) {
      inquest.unseen.clear();
      return absl::OkStatus();
    }
    TESSERA_RETURN_IF_ERROR(image.status());
    StrikeOff(*image, inquest.unseen);
  }
  for (const auto& [worker, record] : ledger.workers()) {
    TESSERA_ASSIGN_OR_RETURN(const std::vector<v1::Batch> deliveries,
                             ReadDeliveries(transaction.database(), worker));
    for (const v1::Batch& delivery : deliveries) StrikeOff(delivery, inquest.unseen);
  }
  inquest.closing = true;
  inquest.witnesses.clear();
  return WakeResting(transaction, inquest.unseen).status();
}

void Inquests::Answer(const v1::SaveRequest& save, v1::SaveResponse& response) const {
  if (WorkerId{save.worker()} == asker_) {
    for (const auto& [id, container] : resting_) {
      v1::RestingPlace& place = *response.add_resting();
      place.set_entity(Raw(id));
      place.set_container(Raw(container));
    }
  }
  const std::uint64_t testified_in = save.testimony().inquest();
  if (testified_in == concluded_) {
    for (const EntityId id : vanished_) response.add_vanished(Raw(id));
  }
  if (!current_) return;
  v1::Inquest& inquest = *response.mutable_inquest();
  inquest.set_number(current_->number);
  inquest.set_closing(current_->closing);
  if (testified_in == current_->number) return;
  for (const EntityId id : current_->unseen) inquest.add_ids(Raw(id));
}

}  // namespace tessera::store
