#include "orchestrator/leases/roster.h"

#include <utility>

namespace tessera::orchestrator {
namespace {

constexpr std::size_t kMaxWorkers = 4096;
constexpr std::size_t kMaxAddressLength = 300;
constexpr const char* kFencedReason = "it was taken for dead, and its containers went to others";

}  // namespace

void Roster::OnHello(Connection connection, const v1::Hello& hello) {
  if (workers_.contains(connection)) return;
  if (!IsWorkerName(hello.name())) {
    SayGoodbye(connection, v1::FAREWELL_REFUSED,
               "a worker's name is " + std::string(kWorkerNameRule));
  } else if (std::max(hello.seam_address().size(), hello.http_address().size()) >
             kMaxAddressLength) {
    SayGoodbye(connection, v1::FAREWELL_REFUSED, "the worker's address is too long");
  } else if (hello.worker() == 0 && waiting_.size() + ledger_.workers().size() >= kMaxWorkers) {
    SayGoodbye(connection, v1::FAREWELL_REFUSED,
               "a mesh has at most " + std::to_string(kMaxWorkers) + " workers");
  } else {
    waiting_[connection] = hello;
  }
}

void Roster::OnClosed(Connection connection) {
  waiting_.erase(connection);
  if (const auto attached = workers_.extract(connection)) connections_.erase(attached.mapped());
}

const v1::WorkerRecord* Roster::RecordOf(const v1::Hello& hello) const {
  for (const auto& [id, worker] : ledger_.workers()) {
    if (!worker.fenced() && worker.incarnation() == hello.incarnation() &&
        worker.name() == hello.name() && (hello.worker() == 0 || hello.worker() == worker.id())) {
      return &worker;
    }
  }
  return nullptr;
}

std::vector<Roster::Arrival> Roster::Admit() {
  std::vector<Arrival> arrivals;
  for (auto& [connection, hello] : std::exchange(waiting_, {})) {
    const bool ledger_is_current = ledger_.world().revision() >= hello.revision();
    const v1::WorkerRecord* record = ledger_is_current ? RecordOf(hello) : nullptr;
    if (record != nullptr) {
      Attach(WorkerId{record->id()}, connection);
      arrivals.push_back({WorkerId{record->id()}, hello.worker() == 0});
    } else if (!ledger_is_current || hello.worker() == 0) {
      waiting_[connection] = std::move(hello);
    } else if (!ledger_.HasFinished(WorkerId{hello.worker()})) {
      SayGoodbye(connection, v1::FAREWELL_FENCED, kFencedReason);
    }
  }
  return arrivals;
}

void Roster::Attach(WorkerId worker, Connection connection) {
  if (const auto earlier = connections_.find(worker); earlier != connections_.end()) {
    port_.Close(earlier->second);
    workers_.erase(earlier->second);
  }
  connections_[worker] = connection;
  workers_[connection] = worker;
}

void Roster::AddRegistrations(std::vector<store::Command>& commands) const {
  // One of a name at a time: each must be attached before the next fences it, or it would return.
  absl::btree_map<std::string_view, const v1::Hello*> first;
  for (const auto& [connection, hello] : waiting_) {
    if (hello.worker() == 0) first.try_emplace(hello.name(), &hello);
  }
  for (const auto& [name, hello] : first) {
    v1::WorkerRecord worker;
    worker.set_name(hello->name());
    worker.set_incarnation(hello->incarnation());
    worker.set_seam_address(hello->seam_address());
    worker.set_http_address(hello->http_address());
    worker.set_pid(hello->pid());
    commands.emplace_back(store::command::Register{std::move(worker)});
  }
}

void Roster::TurnAwayNewcomers() {
  absl::erase_if(waiting_, [&](const auto& entry) {
    if (entry.second.worker() != 0) return false;
    SayGoodbye(entry.first, v1::FAREWELL_NOT_NEEDED, "the world has been stopped");
    return true;
  });
}

void Roster::Detach(WorkerId worker) {
  const auto attached = connections_.extract(worker);
  if (!attached) return;
  workers_.erase(attached.mapped());
  if (!ledger_.HasFinished(worker)) {
    SayGoodbye(attached.mapped(), v1::FAREWELL_FENCED, kFencedReason);
  }
}

WorkerId Roster::WorkerOn(Connection connection) const {
  const auto found = workers_.find(connection);
  return found == workers_.end() ? kNoWorker : found->second;
}

bool Roster::HasNewcomer(Connection connection) const {
  const auto found = waiting_.find(connection);
  return found != waiting_.end() && found->second.worker() == 0;
}

void Roster::Send(WorkerId worker, const v1::AttendResponse& message) const {
  const auto found = connections_.find(worker);
  if (found != connections_.end()) port_.Send(found->second, message);
}

void Roster::SayGoodbye(Connection connection, v1::Farewell farewell, const std::string& reason) {
  v1::AttendResponse message;
  message.mutable_goodbye()->set_farewell(farewell);
  message.mutable_goodbye()->set_reason(reason);
  port_.Send(connection, message);
  port_.Close(connection);
}

}  // namespace tessera::orchestrator
