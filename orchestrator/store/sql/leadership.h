// Elects one writer among those that share a PostgreSQL store, and fences the others.
//
// The `leader` row holds a term, which a standby raises to take the lead. Every session of a leader
// first takes a shared advisory lock named for its term, and only then checks that term. The locks
// show standbys that the process is alive, and show a successor which sessions to end. Once those
// are gone, each Write of an earlier term has either finished or will fail its check. So safety
// rests on no clock, and a Write holds no lock that a renewal or a standby could wait for.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"
#include "orchestrator/store/sql/open.h"
#include "orchestrator/store/sql/postgres_session.h"

namespace tessera::store {

// One term, which is renewed from a thread and a session of its own.
class Leadership {
 public:
  // Stands by until it leads. The schema must exist.
  static absl::StatusOr<std::unique_ptr<Leadership>> Win(const std::string& url,
                                                         const WriterOptions& options);

  // `session` has just won `term`.
  Leadership(std::int64_t term, std::unique_ptr<PostgresSession> session,
             std::function<void()> on_deposed);

  Leadership(const Leadership&) = delete;
  Leadership& operator=(const Leadership&) = delete;

  // Resigns.
  ~Leadership();

  // Connects the one session that Writes use. It ends those of earlier terms, and the one that this
  // replaces, so a commit whose outcome was unknown cannot land after what is read or written next.
  absl::Status ConnectWriter(PostgresSession& session);

  // ABORTED if the term is over.
  absl::Status CheckTerm(PostgresSession& session) const;

 private:
  absl::Status Connect(PostgresSession& session) const;
  void RenewUntilStopped();
  absl::Status Renew();

  const std::int64_t term_;
  const std::unique_ptr<PostgresSession> session_;
  const std::function<void()> on_deposed_;
  std::int64_t writer_pid_ = 0;
  absl::Notification stop_;
  std::thread renewer_;
};

}  // namespace tessera::store
