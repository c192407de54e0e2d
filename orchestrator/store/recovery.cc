#include "orchestrator/store/recovery.h"

#include <vector>

#include "common/status.h"
#include "orchestrator/store/characters.h"
#include "orchestrator/store/journals.h"
#include "orchestrator/store/resting.h"
#include "orchestrator/store/saved_entities.h"

namespace tessera::store {
namespace {

class Recovery {
 public:
  Recovery(Transaction& transaction, HandoverLog handovers)
      : transaction_(transaction),
        ledger_(transaction.ledger()),
        handovers_(std::move(handovers)) {}

  absl::Status Run() {
    for (const v1::LeaseRecord& lease : LostLeases()) TESSERA_RETURN_IF_ERROR(TakeBack(lease));
    TESSERA_RETURN_IF_ERROR(RemoveFencedWorkers());
    const auto is_lost = [&](const v1::Departure& departure) {
      return !IsLiving(departure.from_worker()) || !IsLiving(departure.to_worker());
    };
    for (const v1::Departure& departure : handovers_.TakeLost(is_lost)) {
      AddStrays(departure.batch());
    }
    for (const auto& [container, strays] : strays_) TESSERA_RETURN_IF_ERROR(Settle(strays));
    // With no worker left, every image has just been put right.
    if (ledger_.workers().empty()) handovers_ = HandoverLog();
    return SealJournals(transaction_.shelves(), std::move(handovers_));
  }

 private:
  bool IsLiving(std::uint64_t worker) const { return ledger_.IsLiving(WorkerId{worker}); }

  // Oldest first, so that of two lost leases on a container the newer is the last, and rests.
  std::vector<v1::LeaseRecord> LostLeases() const {
    absl::btree_set<Epoch> epochs;
    for (const auto& [id, worker] : ledger_.workers()) {
      if (worker.fenced()) epochs.insert(ledger_.LeasesOf(id).begin(), ledger_.LeasesOf(id).end());
    }
    std::vector<v1::LeaseRecord> lost;
    for (const Epoch epoch : epochs) lost.push_back(*ledger_.FindLease(epoch));
    return lost;
  }

  absl::Status TakeBack(v1::LeaseRecord lease) {
    const Epoch epoch{lease.epoch()};
    TESSERA_ASSIGN_OR_RETURN(const std::vector<std::string> batches,
                             ReadShelf(transaction_.database(), Shelf::Image(epoch)));
    // A damaged image must not hold up the rest of the world. It rests as it is, and the workers
    // that fail to open it get its container quarantined.
    v1::Batch image = FoldImage(batches).value_or(v1::Batch());
    image.set_container(lease.container());
    const Tenure tenure = ledger_.TenureOf(ContainerKey{lease.container()});
    if (IsReservation(lease) || tenure.former != nullptr) {
      AddStrays(image);
      return transaction_.Remove(epoch);
    }
    v1::Batch delta;
    delta.set_container(lease.container());
    ForEachRow(image, [&](const v1::EntityBlock& block, std::size_t row) {
      if (handovers_.IsStale(block, row)) delta.add_removed(Raw(IdAt(block, row)));
    });
    lease.set_entities(EntityCount(image) - delta.removed_size());
    transaction_.Vacate(lease);
    if (delta.removed().empty()) return absl::OkStatus();
    return transaction_.shelves().Put(delta.SerializeAsString(), Shelf::Image(epoch)).status();
  }

  absl::Status RemoveFencedWorkers() {
    std::vector<WorkerId> fenced;
    for (const auto& [id, worker] : ledger_.workers()) {
      if (worker.fenced()) fenced.push_back(id);
    }
    for (const WorkerId worker : fenced) {
      TESSERA_ASSIGN_OR_RETURN(const std::vector<v1::Batch> deliveries,
                               ReadDeliveries(transaction_.database(), worker));
      for (const v1::Batch& delivery : deliveries) AddStrays(delivery);
      TESSERA_RETURN_IF_ERROR(transaction_.shelves().Clear(Shelf::Deliveries(worker)));
      transaction_.Remove(worker);
    }
    return absl::OkStatus();
  }

  void AddStrays(const v1::Batch& batch) {
    ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
      if (handovers_.IsStale(block, row)) return;
      v1::Batch& strays = strays_[ContainerKey{batch.container()}];
      strays.set_container(batch.container());
      AppendRow(block, row, strays);
    });
  }

  absl::Status Settle(const v1::Batch& strays) {
    TESSERA_ASSIGN_OR_RETURN(const Shelf shelf, File(strays));
    return IndexCharacters(transaction_.database(), strays, shelf);
  }

  absl::StatusOr<Shelf> File(const v1::Batch& strays) {
    Shelves& shelves = transaction_.shelves();
    TESSERA_ASSIGN_OR_RETURN(const BlobId blob, shelves.Stage(strays.SerializeAsString()));
    const ContainerKey container{strays.container()};
    const Tenure tenure = ledger_.TenureOf(container);
    if (!tenure.vacant()) {
      const WorkerId owner{tenure.current().worker()};
      v1::WorkerRecord worker = *ledger_.FindWorker(owner);
      worker.set_last_delivery(Raw(blob));
      transaction_.Put(worker);
      TESSERA_RETURN_IF_ERROR(shelves.File(blob, Shelf::Deliveries(owner)));
      return Shelf::Deliveries(owner);
    }
    if (tenure.lease == nullptr) {
      TESSERA_RETURN_IF_ERROR(transaction_.Rest(container, blob, EntityCount(strays)));
      return Shelf::Image(Epoch{ledger_.TenureOf(container).lease->epoch()});
    }
    Wake(transaction_, container);
    v1::LeaseRecord resting = *ledger_.TenureOf(container).lease;
    resting.set_entities(resting.entities() + EntityCount(strays));
    transaction_.Put(resting);
    const Shelf image = Shelf::Image(Epoch{resting.epoch()});
    TESSERA_RETURN_IF_ERROR(shelves.File(blob, image));
    return image;
  }

  Transaction& transaction_;
  const Ledger& ledger_;
  HandoverLog handovers_;
  // Entities with no image of their own to stay in, by destination.
  absl::btree_map<ContainerKey, v1::Batch> strays_;
};

}  // namespace

absl::Status RecoverFencedWorkers(Transaction& transaction) {
  TESSERA_ASSIGN_OR_RETURN(HandoverLog handovers, ReadJournals(transaction.database()));
  return Recovery(transaction, std::move(handovers)).Run();
}

}  // namespace tessera::store
