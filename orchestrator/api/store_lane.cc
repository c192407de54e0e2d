#include "orchestrator/api/store_lane.h"

#include <utility>

namespace tessera::orchestrator {

void StoreLane::Queue::Push(WorkerId worker, Job job) {
  if (jobs_.insert_or_assign(worker, std::move(job)).second) order_.push_back(worker);
}

StoreLane::Job StoreLane::Queue::Pop() {
  if (order_.empty()) return nullptr;
  Job job = std::move(jobs_.extract(order_.front()).mapped());
  order_.pop_front();
  return job;
}

StoreLane::StoreLane(store::Database& database, store::StoreOptions options)
    : store_(database, std::move(options)), thread_([this] { Run(); }) {}

StoreLane::~StoreLane() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
  }
  thread_.join();
}

void StoreLane::Apply(std::vector<store::Command> commands,
                      std::function<void(absl::Status)> done) {
  const std::lock_guard lock(mutex_);
  ledger_write_ = [this, commands = std::move(commands), done = std::move(done)] {
    done(store_.Apply(commands));
  };
  changed_.notify_one();
}

void StoreLane::Save(std::shared_ptr<const v1::SaveRequest> save, Done<v1::SaveResponse> done) {
  const WorkerId worker{save->worker()};
  const std::lock_guard lock(mutex_);
  saves_.Push(worker, [this, save = std::move(save), done = std::move(done)] {
    done(store_.Save(*save, [this] { RunLedgerWrite(); }));
  });
  changed_.notify_one();
}

void StoreLane::Load(const v1::LoadRequest& load, Done<v1::LoadResponse> done) {
  const std::lock_guard lock(mutex_);
  loads_.Push(WorkerId{load.worker()},
              [this, load, done = std::move(done)] { done(store_.Load(load)); });
  changed_.notify_one();
}

void StoreLane::Run() {
  while (const Job job = AwaitJob()) job();
}

StoreLane::Job StoreLane::AwaitJob() {
  std::unique_lock lock(mutex_);
  for (; !stopping_; changed_.wait(lock)) {
    if (ledger_write_) return std::exchange(ledger_write_, nullptr);
    if (Job load = loads_.Pop()) return load;
    if (Job save = saves_.Pop()) return save;
  }
  return nullptr;
}

void StoreLane::RunLedgerWrite() {
  std::unique_lock lock(mutex_);
  const Job job = std::exchange(ledger_write_, nullptr);
  lock.unlock();
  if (job) job();
}

}  // namespace tessera::orchestrator
