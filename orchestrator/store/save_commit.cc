#include "orchestrator/store/save_commit.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "common/handover_log.h"
#include "common/status.h"
#include "orchestrator/store/characters.h"
#include "orchestrator/store/container_edits.h"
#include "orchestrator/store/resting.h"

namespace tessera::store {
namespace {

constexpr int kFinishedWorkersKept = 1024;

absl::Status CheckLiving(const Ledger& ledger, WorkerId worker) {
  if (ledger.IsLiving(worker)) return absl::OkStatus();
  return absl::FailedPreconditionError("this worker has been fenced");
}

absl::Status CheckSender(const Ledger& ledger, const v1::SaveRequest& save) {
  const WorkerId worker{save.worker()};
  TESSERA_RETURN_IF_ERROR(CheckLiving(ledger, worker));
  if (ledger.FindWorker(worker)->nonce() == save.nonce()) return absl::OkStatus();
  return absl::FailedPreconditionError("this worker belongs to another store");
}

absl::Status CheckGivenUp(const Ledger& ledger, const v1::SaveRequest& save) {
  std::vector<std::uint64_t> epochs(save.released().begin(), save.released().end());
  epochs.insert(epochs.end(), save.declined().begin(), save.declined().end());
  for (const v1::Retirement& retirement : save.retired()) epochs.push_back(retirement.epoch());
  absl::flat_hash_set<std::uint64_t> seen;
  for (const std::uint64_t epoch : epochs) {
    TESSERA_RETURN_IF_ERROR(CheckLease(ledger, WorkerId{save.worker()}, Epoch{epoch}));
    if (!seen.insert(epoch).second) {
      return absl::InvalidArgumentError(absl::StrCat("epoch ", epoch, " is given up twice"));
    }
  }
  absl::flat_hash_set<ContainerKey> retired;
  for (const v1::Retirement& retirement : save.retired()) {
    const v1::LeaseRecord* lease = ledger.FindLease(Epoch{retirement.epoch()});
    const ContainerKey container{lease->container()};
    if (ledger.TenureOf(container).former == lease || !retired.insert(container).second) {
      return absl::InvalidArgumentError(
          absl::StrCat("epoch ", retirement.epoch(), " has been passed on, and cannot retire"));
    }
  }
  return absl::OkStatus();
}

absl::Status CommitImage(Transaction& transaction, const v1::ImageUpdate& image, BlobId blob) {
  const Epoch epoch{image.epoch()};
  v1::LeaseRecord lease = *transaction.ledger().FindLease(epoch);
  if (IsReservation(lease)) {
    lease.set_stage(v1::LEASE_STAGE_GRANTED);
    lease.clear_from_worker();
    transaction.Put(lease);
  }
  if (image.whole()) TESSERA_RETURN_IF_ERROR(transaction.shelves().Clear(Shelf::Image(epoch)));
  for (const v1::CharacterCopy& copy : image.characters()) {
    TESSERA_RETURN_IF_ERROR(IndexCharacter(transaction.database(), EntityId{copy.id()}, copy.hops(),
                                           Shelf::Image(epoch)));
  }
  return transaction.shelves().File(blob, Shelf::Image(epoch));
}

absl::Status CommitSeed(Transaction& transaction, const v1::SaveRequest& save,
                        std::span<const BlobId> staged) {
  if (!save.seeds() || transaction.ledger().world().seeded()) {
    transaction.shelves().Discard(staged);
    return absl::OkStatus();
  }
  transaction.EditWorld().set_seeded(true);
  auto blob = staged.begin();
  for (const v1::SeedImage& image : save.seed()) {
    TESSERA_RETURN_IF_ERROR(
        transaction.Rest(ContainerKey{image.container()}, *blob++, image.entities()));
  }
  return absl::OkStatus();
}

void RecordProgress(Transaction& transaction, const v1::SaveRequest& save) {
  const WorkerId id{save.worker()};
  v1::WorkerRecord worker = *transaction.ledger().FindWorker(id);
  worker.set_save_sequence(save.sequence());
  worker.set_fences_saved(save.fences());
  if (save.id_block() == worker.id_block()) worker.set_id_block(transaction.NewIdBlock());
  transaction.Put(worker);

  v1::WorldRecord& world = transaction.EditWorld();
  world.set_tick(std::max(world.tick(), save.tick()));
  if (!save.last()) return;
  transaction.Fence(id);
  auto& finished = *world.mutable_finished_workers();
  if (finished.size() == kFinishedWorkersKept) finished.erase(finished.begin());
  finished.Add(save.worker());
}

}  // namespace

absl::Status CheckLease(const Ledger& ledger, WorkerId worker, Epoch epoch) {
  TESSERA_RETURN_IF_ERROR(CheckLiving(ledger, worker));
  const v1::LeaseRecord* lease = ledger.FindLease(epoch);
  if (lease != nullptr && lease->worker() == Raw(worker) &&
      lease->stage() != v1::LEASE_STAGE_PREPARING) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      absl::StrCat("epoch ", Raw(epoch), " is not a lease of this worker"));
}

bool IsRepeat(const Ledger& ledger, const v1::SaveRequest& save) {
  const WorkerId worker{save.worker()};
  if (save.last() && ledger.HasFinished(worker)) return true;
  return CheckSender(ledger, save).ok() &&
         save.sequence() == ledger.FindWorker(worker)->save_sequence();
}

absl::Status CheckSave(const Ledger& ledger, const v1::SaveRequest& save) {
  const WorkerId worker{save.worker()};
  TESSERA_RETURN_IF_ERROR(CheckSender(ledger, save));
  const std::uint64_t expected = ledger.FindWorker(worker)->save_sequence() + 1;
  if (save.sequence() != expected) {
    return absl::InvalidArgumentError(
        absl::StrCat("save ", save.sequence(), " came when save ", expected, " was due"));
  }
  for (const v1::ImageUpdate& image : save.images()) {
    TESSERA_RETURN_IF_ERROR(CheckLease(ledger, worker, Epoch{image.epoch()}));
  }
  TESSERA_RETURN_IF_ERROR(CheckGivenUp(ledger, save));
  return Validate(save.journal());
}

std::vector<std::string_view> BatchesOf(const v1::SaveRequest& save) {
  std::vector<std::string_view> batches;
  for (const v1::ImageUpdate& image : save.images()) batches.push_back(image.batch());
  for (const v1::SeedImage& image : save.seed()) batches.push_back(image.batch());
  return batches;
}

absl::Status CommitSave(Transaction& transaction, const v1::SaveRequest& save,
                        std::span<const BlobId> staged) {
  Shelves& shelves = transaction.shelves();
  for (int i = 0; i < save.images_size(); ++i) {
    TESSERA_RETURN_IF_ERROR(CommitImage(transaction, save.images(i), staged[i]));
  }
  TESSERA_RETURN_IF_ERROR(CommitSeed(transaction, save, staged.subspan(save.images_size())));
  for (const std::uint64_t epoch : save.released()) {
    TESSERA_RETURN_IF_ERROR(transaction.Remove(Epoch{epoch}));
  }
  for (const std::uint64_t epoch : save.declined()) transaction.Decline(Epoch{epoch});
  for (const v1::Retirement& retirement : save.retired()) {
    TESSERA_RETURN_IF_ERROR(Retire(transaction, retirement));
  }
  TESSERA_RETURN_IF_ERROR(EditContainers(
      transaction, {save.containers().data(), static_cast<std::size_t>(save.containers_size())}));
  if (const std::string journal = save.journal().SerializeAsString(); !journal.empty()) {
    TESSERA_RETURN_IF_ERROR(shelves.Put(journal, Shelf::Journal()).status());
  }
  TESSERA_RETURN_IF_ERROR(shelves.Clear(Shelf::Deliveries(WorkerId{save.worker()}),
                                        BlobId{static_cast<std::int64_t>(save.last_delivery())}));
  RecordProgress(transaction, save);
  return absl::OkStatus();
}

}  // namespace tessera::store
