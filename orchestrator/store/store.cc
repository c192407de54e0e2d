#include "orchestrator/store/store.h"

#include <algorithm>
#include <utility>

#include "common/status.h"
#include "orchestrator/store/events/world_saved.h"
#include "orchestrator/store/journals.h"
#include "orchestrator/store/records.h"
#include "orchestrator/store/save_commit.h"
#include "orchestrator/store/saved_entities.h"

namespace tessera::store {
namespace {

constexpr std::size_t kLoadBytes = std::size_t{4} << 20;

bool LastSavesAreIn(const Ledger& ledger) {
  return ledger.world().phase() == v1::WORLD_PHASE_STOPPING &&
         std::ranges::all_of(ledger.workers(),
                             [](const auto& entry) { return entry.second.fenced(); });
}

}  // namespace

Store::Store(Database& database, StoreOptions options)
    : database_(database), options_(std::move(options)), shelves_(database) {}

absl::Status Store::EnsureOpen() {
  if (open_) return absl::OkStatus();
  ++openings_;
  v1::LedgerChange whole;
  // A write, so that it waits for a commit of unknown outcome that may still be in progress.
  TESSERA_RETURN_IF_ERROR(database_.Write([&] {
    TESSERA_ASSIGN_OR_RETURN(whole, ReadLedger(database_));
    std::uint64_t issued = 0;
    for (const v1::WorkerRecord& worker : whole.workers()) {
      issued = std::max(issued, worker.last_delivery());
    }
    return shelves_.Reopen(BlobId{static_cast<std::int64_t>(issued)});
  }));
  open_ = true;
  ledger_.Apply(whole);
  geometry_.reset();
  inquests_ = Inquests();
  StartRound();
  options_.on_change(std::move(whole));
  options_.on_event();
  return absl::OkStatus();
}

absl::Status Store::Write(absl::FunctionRef<absl::Status(Transaction&)> body) {
  v1::LedgerChange change;
  open_ = false;
  TESSERA_RETURN_IF_ERROR(database_.Write([&] {
    Transaction transaction(database_, shelves_, ledger_, geometry_, options_.wall_clock());
    TESSERA_RETURN_IF_ERROR(body(transaction));
    TESSERA_RETURN_IF_ERROR(shelves_.Sweep());
    change = transaction.Finish();
    return WriteLedger(database_, change);
  }));
  open_ = true;
  if (change.has_world()) options_.on_change(std::move(change));
  if (std::exchange(event_pending_, false)) options_.on_event();
  return absl::OkStatus();
}

// A deposed leader's ledger is out of date, and only a write tells it so.
absl::Status Store::Confirmed(const absl::Status& refusal) {
  TESSERA_RETURN_IF_ERROR(database_.Write([] { return absl::OkStatus(); }));
  return refusal;
}

absl::Status Store::Apply(std::span<const Command> commands) {
  TESSERA_RETURN_IF_ERROR(EnsureOpen());
  return Write([&](Transaction& transaction) {
    if (commands.empty()) transaction.EditWorld();
    for (const Command& command : commands) {
      TESSERA_RETURN_IF_ERROR(Execute(transaction, command));
      if (std::holds_alternative<command::Recover>(command)) StartRound();
    }
    return LastSavesAreIn(ledger_) ? RecordEvent(transaction, 0, 0) : absl::OkStatus();
  });
}

absl::StatusOr<v1::SaveResponse> Store::Save(const v1::SaveRequest& save,
                                             absl::FunctionRef<void()> between_steps) {
  TESSERA_RETURN_IF_ERROR(EnsureOpen());
  if (!IsRepeat(ledger_, save)) TESSERA_RETURN_IF_ERROR(WriteSave(save, between_steps));
  return Answer(save);
}

absl::Status Store::WriteSave(const v1::SaveRequest& save,
                              absl::FunctionRef<void()> between_steps) {
  const std::vector<std::string_view> batches = BatchesOf(save);
  const std::uint64_t opening = openings_;
  std::vector<BlobId> staged;
  for (bool committed = false; !committed;) {
    // Opening the store again deletes what was staged.
    if (!open_ || openings_ != opening) return absl::UnavailableError("the save was interrupted");
    if (absl::Status refusal = CheckSave(ledger_, save); !refusal.ok()) {
      shelves_.Discard(staged);
      return Confirmed(refusal);
    }
    TESSERA_RETURN_IF_ERROR(Write([&](Transaction& transaction) {
      TESSERA_RETURN_IF_ERROR(StageStep(batches, staged));
      committed = staged.size() == batches.size();
      return committed ? Commit(transaction, save, staged) : absl::OkStatus();
    }));
    if (!committed) between_steps();
  }
  return absl::OkStatus();
}

absl::Status Store::StageStep(std::span<const std::string_view> batches,
                              std::vector<BlobId>& staged) {
  constexpr std::size_t kRowOverheadBytes = 1024;
  for (std::size_t bytes = 0; staged.size() < batches.size() && bytes < options_.step_bytes;) {
    const std::string_view batch = batches[staged.size()];
    TESSERA_ASSIGN_OR_RETURN(const BlobId blob, shelves_.Stage(batch));
    staged.push_back(blob);
    bytes += batch.size() + kRowOverheadBytes;
  }
  return absl::OkStatus();
}

absl::Status Store::Commit(Transaction& transaction, const v1::SaveRequest& save,
                           std::span<const BlobId> staged) {
  std::uint64_t entities = save.entities_written();
  if (save.seeds() && !ledger_.world().seeded()) {
    for (const v1::SeedImage& image : save.seed()) entities += image.entities();
  }
  TESSERA_RETURN_IF_ERROR(CommitSave(transaction, save, staged));
  TESSERA_RETURN_IF_ERROR(inquests_.OnSave(transaction, save));
  TESSERA_RETURN_IF_ERROR(AdvanceRound(WorkerId{save.worker()}));
  return RecordEvent(transaction, entities, save.players_written());
}

absl::StatusOr<v1::SaveResponse> Store::Answer(const v1::SaveRequest& save) {
  v1::SaveResponse response;
  response.set_sequence(save.sequence());
  response.set_tick(ledger_.world().tick());
  if (save.last()) return response;
  inquests_.Answer(save, response);
  const WorkerId worker{save.worker()};
  const v1::WorkerRecord& record = *ledger_.FindWorker(worker);
  response.set_id_block(record.id_block());
  response.set_last_delivery(record.last_delivery());
  if (record.last_delivery() == save.last_delivery()) return response;
  TESSERA_RETURN_IF_ERROR(database_.Write([&] {
    TESSERA_ASSIGN_OR_RETURN(const std::vector<v1::Batch> deliveries,
                             ReadDeliveries(database_, worker));
    response.mutable_deliveries()->Add(deliveries.begin(), deliveries.end());
    return absl::OkStatus();
  }));
  return response;
}

absl::StatusOr<v1::LoadResponse> Store::Load(const v1::LoadRequest& request) {
  TESSERA_RETURN_IF_ERROR(EnsureOpen());
  for (const std::uint64_t epoch : request.epochs()) {
    const absl::Status refusal = CheckLease(ledger_, WorkerId{request.worker()}, Epoch{epoch});
    if (!refusal.ok()) return Confirmed(refusal);
  }
  v1::LoadResponse response;
  response.set_tick(ledger_.world().tick());
  TESSERA_RETURN_IF_ERROR(database_.Write([&] {
    std::size_t bytes = 0;
    for (const std::uint64_t epoch : request.epochs()) {
      if (bytes >= kLoadBytes) break;
      TESSERA_ASSIGN_OR_RETURN(std::vector<std::string> batches,
                               ReadShelf(database_, Shelf::Image(Epoch{epoch})));
      v1::Image& image = *response.add_images();
      image.set_epoch(epoch);
      for (std::string& batch : batches) {
        bytes += batch.size();
        image.add_batches(std::move(batch));
      }
    }
    return absl::OkStatus();
  }));
  return response;
}

absl::Status Store::RecordEvent(Transaction& transaction, std::uint64_t entities,
                                std::uint64_t players) {
  const bool shutdown = LastSavesAreIn(ledger_);
  v1::WorldRecord& world = transaction.EditWorld();
  if (shutdown) world.set_phase(v1::WORLD_PHASE_STOPPED);
  TESSERA_ASSIGN_OR_RETURN(event_pending_, RecordSave(database_, *world.mutable_period(),
                                                      {.world = world.name(),
                                                       .entities_written = entities,
                                                       .players_written = players,
                                                       .shutdown = shutdown,
                                                       .now = transaction.now(),
                                                       .interval = options_.event_interval}));
  return absl::OkStatus();
}

// A worker takes a snapshot only after its previous save is answered, so its second commit in a
// round holds a snapshot from after the round began.
void Store::StartRound() {
  round_.clear();
  for (const auto& [id, worker] : ledger_.workers()) round_[id] = 2;
}

absl::Status Store::AdvanceRound(WorkerId saved) {
  if (const auto owed = round_.find(saved); owed != round_.end() && --owed->second == 0) {
    round_.erase(owed);
  }
  if (!round_.empty()) return absl::OkStatus();
  StartRound();
  TESSERA_ASSIGN_OR_RETURN(HandoverLog handovers, ReadJournals(database_));
  handovers.ForgetSealedArrivals();
  return SealJournals(shelves_, std::move(handovers));
}

}  // namespace tessera::store
