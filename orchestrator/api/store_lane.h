// The thread that runs the store, and the order in which it takes its work.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "orchestrator/store/store.h"

namespace tessera::orchestrator {

// Ledger writes go first, even between the steps of a save, so a lease never waits for a large one.
// Thread-safe. Results are passed on from the lane's thread.
class StoreLane {
 public:
  using Answer = std::function<void(const v1::PersistResponse&)>;

  // `on_saved` hears how every save ended.
  StoreLane(store::Database& database, store::StoreOptions options,
            std::function<void(absl::Status)> on_saved);
  // Waits for the job in hand, and drops the rest.
  ~StoreLane();

  // Only one at a time.
  void Apply(std::vector<store::Command> commands, std::function<void(absl::Status)> done);

  // Each replaces a request of its kind that the same worker has waiting, which bounds the queue.
  void Save(std::shared_ptr<const v1::SaveRequest> save, Answer answer);
  void Load(const v1::LoadRequest& load, Answer answer);

 private:
  using Job = std::function<void()>;

  // At most one job a worker, in order of arrival.
  class Queue {
   public:
    void Push(WorkerId worker, Job job);
    Job Pop();

   private:
    std::deque<WorkerId> order_;
    absl::flat_hash_map<WorkerId, Job> jobs_;
  };

  void Run();
  Job AwaitJob();
  void RunLedgerWrite();

  store::Store store_;
  const std::function<void(absl::Status)> on_saved_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  Job ledger_write_ ABSL_GUARDED_BY(mutex_);
  Queue loads_ ABSL_GUARDED_BY(mutex_);
  Queue saves_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace tessera::orchestrator
