// The store service: the one writer of a world's durable state.
#pragma once

#include <functional>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "orchestrator/store/commands.h"
#include "orchestrator/store/inquests.h"
#include "orchestrator/store/transaction.h"
#include "tessera/v1/saves.pb.h"

namespace tessera::store {

struct StoreOptions {
  Duration event_interval{};
  // A save with more data than this is written in several transactions, and committed in the last.
  std::size_t step_bytes = std::size_t{1} << 20;
  std::function<WallTime()> wall_clock;
  // Told of every committed change, in order. After an error, when nobody knows what was
  // committed, the next change is the whole ledger.
  std::function<void(v1::LedgerChange)> on_change;
  std::function<void()> on_event = [] {};
};

// For one thread. Any call can be repeated after an error. Even its reads are made in write
// transactions, which fail once another orchestrator leads.
class Store {
 public:
  Store(Database& database, StoreOptions options);

  // In one transaction. With no commands, it shows whether the store can be written.
  absl::Status Apply(std::span<const Command> commands);

  // `between_steps` runs between the transactions of a large save, and may call Apply.
  absl::StatusOr<v1::SaveResponse> Save(const v1::SaveRequest& save,
                                        absl::FunctionRef<void()> between_steps);

  absl::StatusOr<v1::LoadResponse> Load(const v1::LoadRequest& request);

 private:
  absl::Status EnsureOpen();
  absl::Status Write(absl::FunctionRef<absl::Status(Transaction&)> body);
  absl::Status Confirmed(const absl::Status& refusal);
  absl::Status WriteSave(const v1::SaveRequest& save, absl::FunctionRef<void()> between_steps);
  absl::Status StageStep(std::span<const std::string_view> batches, std::vector<BlobId>& staged);
  absl::Status Commit(Transaction& transaction, const v1::SaveRequest& save,
                      std::span<const BlobId> staged);
  absl::StatusOr<v1::SaveResponse> Answer(const v1::SaveRequest& save);
  absl::Status RecordEvent(Transaction& transaction, std::uint64_t entities, std::uint64_t players);
  absl::Status AdvanceRound(WorkerId saved);
  void StartRound();

  Database& database_;
  const StoreOptions options_;
  Shelves shelves_;
  Ledger ledger_;
  std::optional<Geometry> geometry_;
  Inquests inquests_;
  bool open_ = false;
  std::uint64_t openings_ = 0;
  bool event_pending_ = false;
  // Saves that each worker must still commit before the journal is compacted.
  absl::flat_hash_map<WorkerId, int> round_;
};

}  // namespace tessera::store
