#include "orchestrator/api/store_lane.h"

#include <utility>

#include "orchestrator/store/responses.h"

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

StoreLane::StoreLane(store::Database& database, store::StoreOptions options,
                     std::function<void(absl::Status)> on_saved)
    : store_(database, std::move(options)),
      on_saved_(std::move(on_saved)),
      thread_([this] { Run(); }) {}

StoreLane::~StoreLane() {
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
    changed_.Signal();
  }
  thread_.join();
}

void StoreLane::Apply(std::vector<store::Command> commands,
                      std::function<void(absl::Status)> done) {
  const absl::MutexLock lock(&mutex_);
  ledger_write_ = [this, commands = std::move(commands), done = std::move(done)] {
    done(store_.Apply(commands));
  };
  changed_.Signal();
}

void StoreLane::Save(std::shared_ptr<const v1::SaveRequest> save, Answer answer) {
  const WorkerId worker{save->worker()};
  const absl::MutexLock lock(&mutex_);
  saves_.Push(worker, [this, save = std::move(save), answer = std::move(answer)] {
    absl::StatusOr<v1::SaveResponse> result = store_.Save(*save, [this] { RunLedgerWrite(); });
    on_saved_(result.status());
    answer(store::ResponseOf(std::move(result)));
  });
  changed_.Signal();
}

void StoreLane::Load(const v1::LoadRequest& load, Answer answer) {
  const absl::MutexLock lock(&mutex_);
  loads_.Push(WorkerId{load.worker()}, [this, load, answer = std::move(answer)] {
    answer(store::ResponseOf(store_.Load(load)));
  });
  changed_.Signal();
}

void StoreLane::Run() {
  while (const Job job = AwaitJob()) job();
}

StoreLane::Job StoreLane::AwaitJob() {
  const absl::MutexLock lock(&mutex_);
  for (; !stopping_; changed_.Wait(&mutex_)) {
    if (ledger_write_) return std::exchange(ledger_write_, nullptr);
    if (Job load = loads_.Pop()) return load;
    if (Job save = saves_.Pop()) return save;
  }
  return nullptr;
}

void StoreLane::RunLedgerWrite() {
  mutex_.Lock();
  const Job job = std::exchange(ledger_write_, nullptr);
  mutex_.Unlock();
  if (job) job();
}

}  // namespace tessera::orchestrator
