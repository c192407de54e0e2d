#include "orchestrator/store/sql/leadership.h"

#include <chrono>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/log.h"
#include "common/process/clock.h"
#include "common/status.h"
#include "orchestrator/store/sql/leader_watch.h"

namespace tessera::store {
namespace {

// Short, so that a leader whose connection died in an outage is back within kOutageGrace.
constexpr std::chrono::seconds kElectionPatience{2};

constexpr std::chrono::seconds kEvictionTimeout{10};
constexpr std::chrono::milliseconds kEvictionPoll{5};

// The table's number keeps apart stores that share a database.
constexpr const char* kTakeTermLock =
    "SELECT pg_advisory_lock_shared('leader'::regclass::oid::integer, $1::integer)";

// Renewals need not survive a crash, and must not queue behind saves for the disk.
constexpr const char* kRenew =
    "UPDATE leader SET renewals = renewals + 1 WHERE term = $1"
    " RETURNING term, set_config('synchronous_commit', 'off', true)";

// FOR SHARE makes a look stall whenever a renewal would, so a stall is not blamed on the leader.
constexpr const char* kLook =
    "SELECT term, renewals, vacant,"
    " EXISTS (SELECT FROM leader_sessions WHERE leader_sessions.term = leader.term),"
    " set_config('synchronous_commit', 'off', true) FROM leader FOR SHARE";

// Changes nothing if the leader has renewed after all, or another standby was quicker.
constexpr const char* kClaim =
    "UPDATE leader SET term = term + 1, vacant = 0 WHERE term = $1 AND renewals = $2"
    " RETURNING term";

constexpr const char* kEndEarlierSessions =
    "SELECT COUNT(pg_terminate_backend(pid)) FROM leader_sessions"
    " WHERE term < $1 OR (term = $1 AND pid = $2 AND pid <> pg_backend_pid())";

constexpr const char* kResign = "UPDATE leader SET vacant = 1 WHERE term = $1";

constexpr std::int64_t kNotWon = 0;

absl::Status Deposed() {
  return absl::AbortedError("another orchestrator has taken the lead of this store");
}

// Logs an outage once, and then its end.
void LogChange(const absl::Status& before, const absl::Status& after) {
  if (before.ok() && !after.ok()) log::Warning("election interrupted", {{"error", after}});
  if (!before.ok() && after.ok()) log::Info("election resumed");
}

absl::StatusOr<Sighting> Look(PostgresSession& session) {
  if (!session.connected()) TESSERA_RETURN_IF_ERROR(session.Connect());
  Sighting sighting;
  TESSERA_RETURN_IF_ERROR(session.Run(kLook, {}, [&](const Row& row) {
    sighting = {.term = row.Integer(0),
                .renewals = row.Integer(1),
                .vacant = row.Integer(2) != 0,
                .connected = row.Integer(3) != 0};
    return absl::OkStatus();
  }));
  return sighting;
}

// The new term, or kNotWon.
absl::StatusOr<std::int64_t> Claim(PostgresSession& session, const Sighting& sighting) {
  // A server that is shutting down may end the leader's sessions before ours, but admits no more.
  TESSERA_RETURN_IF_ERROR(session.Connect());
  TESSERA_RETURN_IF_ERROR(session.Run(kTakeTermLock, {sighting.term + 1}));
  return session.RunForInteger(kClaim, {sighting.term, sighting.renewals});
}

absl::StatusOr<std::int64_t> TryToLead(PostgresSession& session, LeaderWatch& watch) {
  TESSERA_ASSIGN_OR_RETURN(const Sighting sighting, Look(session));
  if (!watch.Observe(sighting, Now())) return kNotWon;
  absl::StatusOr<std::int64_t> term = Claim(session, sighting);
  // A loser must not keep the lock, which would pass for a sign of the winner's life.
  if (term.value_or(kNotWon) == kNotWon) session.Close();
  return term;
}

absl::StatusOr<std::int64_t> StandBy(PostgresSession& session, const WriterOptions& options) {
  LeaderWatch watch;
  absl::Status health;
  for (bool first = true; !options.cancelled || !options.cancelled(); first = false) {
    absl::StatusOr<std::int64_t> term = TryToLead(session, watch);
    LogChange(std::exchange(health, term.status()), term.status());
    if (term.value_or(kNotWon) != kNotWon) return term;
    // Waiting will not bring a privilege.
    if (absl::IsPermissionDenied(health)) return health;
    if (!health.ok()) watch.NoteOutage();
    if (first) log::Info("standing by for the lead");
    std::this_thread::sleep_for(kRenewalPeriod);
  }
  return absl::CancelledError("cancelled while standing by");
}

absl::Status EndEarlierSessions(PostgresSession& session, std::int64_t term,
                                std::int64_t abandoned_pid) {
  const auto deadline = Now() + kEvictionTimeout;
  while (true) {
    TESSERA_ASSIGN_OR_RETURN(const std::int64_t remaining,
                             session.RunForInteger(kEndEarlierSessions, {term, abandoned_pid}));
    if (remaining == 0) return absl::OkStatus();
    if (Now() > deadline) {
      return absl::UnavailableError("an earlier writer's sessions would not end");
    }
    std::this_thread::sleep_for(kEvictionPoll);
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Leadership>> Leadership::Win(const std::string& url,
                                                            const WriterOptions& options) {
  auto session = std::make_unique<PostgresSession>(url, kElectionPatience);
  TESSERA_ASSIGN_OR_RETURN(const std::int64_t term, StandBy(*session, options));
  log::Info("took the lead", {{"term", term}});
  return std::make_unique<Leadership>(term, std::move(session), options.on_deposed);
}

Leadership::Leadership(std::int64_t term, std::unique_ptr<PostgresSession> session,
                       std::function<void()> on_deposed)
    : term_(term),
      session_(std::move(session)),
      on_deposed_(std::move(on_deposed)),
      renewer_([this] { RenewUntilStopped(); }) {}

Leadership::~Leadership() {
  stop_.Notify();
  renewer_.join();
  // If this fails, the next leader just waits a little longer.
  session_->Run(kResign, {term_}).IgnoreError();
}

absl::Status Leadership::ConnectWriter(PostgresSession& session) {
  TESSERA_RETURN_IF_ERROR(Connect(session));
  absl::Cleanup close = [&session] { session.Close(); };
  TESSERA_RETURN_IF_ERROR(EndEarlierSessions(session, term_, writer_pid_));
  TESSERA_ASSIGN_OR_RETURN(writer_pid_, session.RunForInteger("SELECT pg_backend_pid()"));
  std::move(close).Cancel();
  return absl::OkStatus();
}

absl::Status Leadership::Connect(PostgresSession& session) const {
  absl::Status status = session.Connect();
  if (status.ok()) status = session.Run(kTakeTermLock, {term_});
  if (status.ok()) status = CheckTerm(session);
  if (!status.ok()) session.Close();
  return status;
}

absl::Status Leadership::CheckTerm(PostgresSession& session) const {
  TESSERA_ASSIGN_OR_RETURN(const std::int64_t term,
                           session.RunForInteger("SELECT term FROM leader"));
  return term == term_ ? absl::OkStatus() : Deposed();
}

void Leadership::RenewUntilStopped() {
  absl::Status health;
  while (!stop_.WaitForNotificationWithTimeout(absl::FromChrono(kRenewalPeriod))) {
    const absl::Status status = Renew();
    if (absl::IsAborted(status)) {
      log::Warning("lost the lead", {{"term", term_}});
      if (on_deposed_) on_deposed_();
      return;
    }
    LogChange(std::exchange(health, status), status);
  }
}

absl::Status Leadership::Renew() {
  if (!session_->connected()) TESSERA_RETURN_IF_ERROR(Connect(*session_));
  TESSERA_ASSIGN_OR_RETURN(const std::int64_t term, session_->RunForInteger(kRenew, {term_}));
  return term == term_ ? absl::OkStatus() : Deposed();
}

}  // namespace tessera::store
