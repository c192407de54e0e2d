#include "cli/crew.h"

#include <algorithm>
#include <utility>

#include "cli/wait.h"
#include "common/log.h"
#include "common/process/exit_code.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

constexpr Duration kPollPeriod = std::chrono::milliseconds(500);

}  // namespace

absl::Status Crew::Start(Command command, int workers, Instant now) {
  command_ = std::move(command);
  for (int number = 1; number <= workers; ++number) {
    TESSERA_RETURN_IF_ERROR(StartWorker(LocalWorkerName(number), now));
  }
  return absl::OkStatus();
}

absl::Status Crew::StartWorker(const std::string& name, Instant now) {
  Supervised worker(name, WithArguments(command_, {"--name", name}));
  TESSERA_RETURN_IF_ERROR(worker.Start(now));
  workers_.push_back(std::move(worker));
  return absl::OkStatus();
}

std::optional<std::string> Crew::Reap(Instant now) {
  for (auto next = workers_.begin(); next != workers_.end();) {
    const auto worker = next++;
    const std::optional<Exit> exit = worker->Reap();
    const bool retired = worker->child() == nullptr && retiring_.erase(worker->name()) > 0;
    if (retired || (exit && exit->code == kExitDone)) {
      log::Info("a worker has left", {{"name", worker->name()}});
      workers_.erase(worker);
    } else if (exit && exit->code == kExitBadUsage) {
      return worker->name();
    } else if (exit) {
      worker->ScheduleRestart(*exit, now);
    }
  }
  return std::nullopt;
}

void Crew::Tend(Instant now) {
  for (Supervised& worker : workers_) worker.RestartIfDue(now);
  for (const std::string& name : TakeIfReady(drain_call_).value_or(Names())) retiring_.erase(name);
  if (const auto state = TakeIfReady(state_call_); state && state->ok()) Follow(**state, now);
  if (now < next_poll_ || state_call_.valid() || drain_call_.valid()) return;
  next_poll_ = now + kPollPeriod;
  state_call_ = std::async(std::launch::async, [this] { return Client().GetSummary(); });
}

void Crew::Follow(const v1::GetStateResponse& state, Instant now) {
  // Their names are not free until they have gone.
  if (!retiring_.empty()) return;
  Names own;
  for (const Supervised& worker : workers_) own.push_back(worker.name());
  const Scaler::Orders orders = scaler_.Review(state, own, now);
  if (orders.start.empty() && orders.retire.empty()) return;
  log::Info(state.scaling().by_hand() ? "following the worker count set by `tessera scale`"
                                      : "following the planner's worker count",
            {{"desired", state.scaling().desired_workers()},
             {"starting", orders.start.size()},
             {"retiring", orders.retire.size()}});
  for (const std::string& name : orders.start) {
    if (const absl::Status started = StartWorker(name, now); !started.ok()) {
      return log::Error("could not start a worker", {{"name", name}, {"error", started}});
    }
  }
  if (orders.retire.empty()) return;
  retiring_.insert(orders.retire.begin(), orders.retire.end());
  drain_call_ = std::async(std::launch::async, &Crew::Drain, this, orders.retire);
}

// Not by a signal, after which a worker that cannot save gives up in the end.
Crew::Names Crew::Drain(const Names& names) const {
  MeshClient mesh = Client();
  Names refused;
  for (const std::string& name : names) {
    const absl::Status status = mesh.Drain(name).status();
    if (status.ok()) continue;
    log::Warning("could not retire a worker", {{"name", name}, {"error", status}});
    refused.push_back(name);
  }
  return refused;
}

void Crew::Signal(int signal) const {
  for (const Supervised& worker : workers_) worker.Signal(signal);
}

bool Crew::HaveAllExited() { return std::ranges::all_of(workers_, &Supervised::HasExited); }

}  // namespace tessera::cli
