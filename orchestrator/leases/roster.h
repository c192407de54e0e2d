// Which control stream belongs to which worker, and who is still waiting to be let in.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "orchestrator/leases/port.h"
#include "orchestrator/store/ledger.h"

namespace tessera::orchestrator {

class Roster {
 public:
  static constexpr std::size_t kMaxWorkers = 4096;

  struct Arrival {
    WorkerId worker;
    // It has not had a Welcome before.
    bool is_new;
  };

  Roster(Port& port, const store::Ledger& ledger) : port_(port), ledger_(ledger) {}

  void OnHello(Connection connection, const v1::Hello& hello, Instant now);
  void OnClosed(Connection connection);

  // Attaches the waiting workers that the ledger lists, and turns away those that it has fenced.
  std::vector<Arrival> Admit(Instant now);
  // For the others that wait. A name passes on only once its holder is fenced: a Hello can be a
  // dead process's last words, and must not unseat its successor.
  void AddRegistrations(std::vector<store::Command>& commands) const;
  void TurnAwayNewcomers();

  // Lets go of a worker that has been fenced, and tells it why.
  void Detach(WorkerId worker);

  // kNoWorker for a stream that is not attached.
  WorkerId WorkerOn(Connection connection) const;
  bool IsAttached(WorkerId worker) const { return connections_.contains(worker); }
  // Null unless the stream is of a worker that waits to join for the first time.
  const v1::Hello* NewcomerOn(Connection connection) const;
  // Dropped if the worker is not attached.
  void Send(WorkerId worker, const v1::AttendResponse& message) const;

 private:
  struct Caller {
    v1::Hello hello;
    Instant since;
  };

  // Returns false if the caller must go on waiting.
  bool Answer(Connection connection, const Caller& caller, Instant now,
              std::vector<Arrival>& arrivals);
  void Attach(WorkerId worker, Connection connection);
  void Dismiss(WorkerId worker, Connection connection);
  void SayGoodbye(Connection connection, v1::Farewell farewell, const std::string& reason);

  Port& port_;
  const store::Ledger& ledger_;
  absl::btree_map<Connection, Caller> waiting_;
  absl::flat_hash_map<Connection, WorkerId> workers_;
  absl::flat_hash_map<WorkerId, Connection> connections_;
};

}  // namespace tessera::orchestrator
