// The thread that runs the store, and the order in which it takes its work.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "orchestrator/store/store.h"

namespace tessera::orchestrator {

// Ledger writes go first, even between the steps of a save, so a lease waits for at most one step.
// Thread-safe. Results are passed on from the lane's thread.
class StoreLane {
 public:
  template <typename Response>
  using Done = std::function<void(absl::StatusOr<Response>)>;

  StoreLane(store::Database& database, store::StoreOptions options);
  // Waits for the job in hand, and drops the rest.
  ~StoreLane();

  // Only one at a time.
  void Apply(std::vector<store::Command> commands, std::function<void(absl::Status)> done);

  // Each replaces a request of its kind that the same worker has waiting, which bounds the queue.
  void Save(std::shared_ptr<const v1::SaveRequest> save, Done<v1::SaveResponse> done);
  void Load(const v1::LoadRequest& load, Done<v1::LoadResponse> done);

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
  std::condition_variable changed_;
  std::mutex mutex_;  // Guards the next four.
  Job ledger_write_;
  Queue loads_;
  Queue saves_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tessera::orchestrator
