#include "orchestrator/leases/roster.h"

#include <utility>

#include "common/capacity.h"

namespace tessera::orchestrator {
namespace {

constexpr std::size_t kMaxAddressLength = 300;
// Longer than a former self takes to drain, or to be found dead.
constexpr Duration kNamePatience = std::chrono::seconds(30);

}  // namespace

void Roster::OnHello(Connection connection, const v1::Hello& hello, Instant now) {
  if (workers_.contains(connection)) return;
  if (hello.protocol() != v1::PROTOCOL_3) {
    SayGoodbye(
        connection, v1::FAREWELL_REFUSED,
        "the game was built with another version of Tessera; build it with the orchestrator's");
  } else if (!IsWorkerName(hello.name())) {
    SayGoodbye(connection, v1::FAREWELL_REFUSED,
               "a worker's name is " + std::string(kWorkerNameRule));
  } else if (std::max(hello.seam_address().size(), hello.http_address().size()) >
             kMaxAddressLength) {
    SayGoodbye(connection, v1::FAREWELL_REFUSED, "the worker's address is too long");
  } else if (hello.capacity() != 0 && !IsCapacity(hello.capacity())) {
    SayGoodbye(connection, v1::FAREWELL_REFUSED,
               "a worker's capacity is " + std::string(kCapacityRule));
  } else if (hello.worker() == 0 && waiting_.size() + ledger_.workers().size() >= kMaxWorkers) {
    SayGoodbye(connection, v1::FAREWELL_REFUSED,
               "a mesh has at most " + std::to_string(kMaxWorkers) + " workers");
  } else {
    waiting_[connection] = {hello, now};
  }
}

void Roster::OnClosed(Connection connection) {
  waiting_.erase(connection);
  if (const auto attached = workers_.extract(connection)) connections_.erase(attached.mapped());
}

std::vector<Roster::Arrival> Roster::Admit(Instant now) {
  std::vector<Arrival> arrivals;
  absl::erase_if(waiting_, [&](const auto& entry) {
    return Answer(entry.first, entry.second, now, arrivals);
  });
  return arrivals;
}

bool Roster::Answer(Connection connection, const Caller& caller, Instant now,
                    std::vector<Arrival>& arrivals) {
  const v1::Hello& hello = caller.hello;
  if (ledger_.world().revision() < hello.revision()) return false;
  const bool is_new = hello.worker() == 0;
  const v1::WorkerRecord* holder = ledger_.FindLiving(hello.name());
  if (holder != nullptr && holder->nonce() == hello.nonce() &&
      (is_new || hello.worker() == holder->id())) {
    Attach(WorkerId{holder->id()}, connection);
    arrivals.push_back({WorkerId{holder->id()}, is_new});
    return true;
  }
  if (!is_new) {
    Dismiss(WorkerId{hello.worker()}, connection);
    return true;
  }
  if (holder == nullptr || now - caller.since < kNamePatience) return false;
  SayGoodbye(connection, v1::FAREWELL_REFUSED, "another worker is running under that name");
  return true;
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
  for (const auto& [connection, caller] : waiting_) {
    const v1::Hello& hello = caller.hello;
    if (hello.worker() != 0) continue;
    if (const v1::WorkerRecord* holder = ledger_.FindLiving(hello.name())) {
      // A probe cannot tell that a process has gone once its successor has bound the same address.
      const WorkerId former_self{holder->id()};
      if (IsAttached(former_self) || holder->seam_address() != hello.seam_address()) continue;
      commands.emplace_back(store::command::Fence{former_self});
    }
    v1::WorkerRecord worker;
    worker.set_name(hello.name());
    worker.set_nonce(hello.nonce());
    worker.set_seam_address(hello.seam_address());
    worker.set_http_address(hello.http_address());
    worker.set_pid(hello.pid());
    worker.set_capacity(hello.capacity());
    commands.emplace_back(store::command::Register{std::move(worker)});
  }
}

void Roster::TurnAwayNewcomers() {
  absl::erase_if(waiting_, [&](const auto& entry) {
    if (entry.second.hello.worker() != 0) return false;
    SayGoodbye(entry.first, v1::FAREWELL_NOT_NEEDED, "the world has been stopped");
    return true;
  });
}

void Roster::Detach(WorkerId worker) {
  const auto attached = connections_.extract(worker);
  if (!attached) return;
  workers_.erase(attached.mapped());
  Dismiss(worker, attached.mapped());
}

void Roster::Dismiss(WorkerId worker, Connection connection) {
  if (ledger_.HasFinished(worker)) {
    SayGoodbye(connection, v1::FAREWELL_FINISHED, "it is saved");
  } else {
    SayGoodbye(connection, v1::FAREWELL_FENCED,
               "it was taken for dead, and its containers went to others");
  }
}

WorkerId Roster::WorkerOn(Connection connection) const {
  const auto found = workers_.find(connection);
  return found == workers_.end() ? kNoWorker : found->second;
}

const v1::Hello* Roster::NewcomerOn(Connection connection) const {
  const auto found = waiting_.find(connection);
  const bool is_new = found != waiting_.end() && found->second.hello.worker() == 0;
  return is_new ? &found->second.hello : nullptr;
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
