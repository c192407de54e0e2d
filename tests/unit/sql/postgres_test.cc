// What is particular to PostgreSQL: its connections, and the election of one writer.
#include <atomic>
#include <csignal>
#include <future>

#include "orchestrator/store/sql/leader_watch.h"
#include "orchestrator/store/sql/postgres_session.h"
#include "tests/unit/sql/faults.h"
#include "tests/unit/sql/store_fixture.h"

namespace tessera::store {
namespace {

using namespace std::chrono_literals;
using enum absl::StatusCode;
using testing::HasSubstr;
using testing::Not;

// Looks at a leader once a period, on a fake clock.
class LeaderWatchTest : public testing::Test {
 protected:
  bool Look(Duration after = kRenewalPeriod) { return watch_.Observe(leader_, now_ += after); }

  bool LookAfterRenewal() {
    ++leader_.renewals;
    return Look();
  }

  Duration TimeUntilTakeover() {
    const Instant start = now_;
    while (!Look() && now_ - start < 1min) continue;
    return now_ - start;
  }

  LeaderWatch watch_;
  Sighting leader_{.term = 1, .connected = true};
  Instant now_{1h};
};

TEST_F(LeaderWatchTest, TakesAVacantLeadAtOnce) {
  leader_.vacant = true;
  EXPECT_TRUE(Look());
}

TEST_F(LeaderWatchTest, BearsWithASlowLeaderButNotASilentOne) {
  for (int look = 0; look <= 140; ++look) {
    ASSERT_FALSE(look % 14 == 0 ? LookAfterRenewal() : Look());
  }
  EXPECT_EQ(TimeUntilTakeover(), kLeaderTimeout);
}

TEST_F(LeaderWatchTest, TakesOverAtOnceWhenTheLeadersSessionsClose) {
  ASSERT_FALSE(Look());
  leader_.connected = false;
  EXPECT_TRUE(Look());
}

TEST_F(LeaderWatchTest, WaitsForALeaderThatItNeverSawConnected) {
  ASSERT_FALSE(Look());
  leader_ = {.term = 2, .connected = false};
  ASSERT_FALSE(Look());
  EXPECT_EQ(TimeUntilTakeover(), kLeaderTimeout);
}

TEST_F(LeaderWatchTest, GivesTheLeaderTimeToReturnAfterAnOutage) {
  ASSERT_FALSE(Look());
  watch_.NoteOutage();
  ASSERT_FALSE(Look());
  leader_.connected = false;
  EXPECT_EQ(TimeUntilTakeover(), kOutageGrace);
}

TEST_F(LeaderWatchTest, ForgivesAStallAndIsStrictAgainAfterARenewal) {
  ASSERT_FALSE(Look());
  ASSERT_FALSE(Look(1min));
  ASSERT_FALSE(LookAfterRenewal());
  EXPECT_EQ(TimeUntilTakeover(), kLeaderTimeout);
}

TEST(PostgresUrlTest, NeverRepeatsAPassword) {
  const TemporaryFolder no_server;
  const std::string host = "?host=" + no_server.path().string();
  for (const std::string start :
       {"postgresql://me:secret@/world", "postgres://me:secret%zz@/world",
        "postgresql://me:secret/secret@/world", "postgresql://me:secret@secret@/world",
        "postgresql://me:secret@[/world", "postgress://me:secret@/world", "password=secret "}) {
    const std::string url = start + host;
    for (const absl::Status& status : {OpenWriter(url).status(), OpenReader(url).status()}) {
      EXPECT_THAT(status, Not(IsOk()));
      EXPECT_THAT(MessageOf(status), Not(HasSubstr("secret")));
    }
    EXPECT_THAT(DescribeUrl(url), Not(HasSubstr("secret")));
  }
  EXPECT_EQ(DescribeUrl("postgres://me:secret@db:5433/world?password=secret"),
            "postgresql://db:5433/world");
}

// An OpenWriter on a thread of its own.
class Standby {
 public:
  explicit Standby(const std::string& url)
      : opening_(std::async(std::launch::async, [this, url] {
          return OpenWriter(url, {.cancelled = [this] {
                              ++looks_;
                              return cancelled_.load();
                            }});
        })) {}

  ~Standby() { cancelled_ = true; }

  bool Done() const { return opening_.wait_for(0s) == std::future_status::ready; }

  // Whether it still stands by after looking for at least this long.
  bool StandsByFor(Duration duration) const {
    const std::int64_t goal = looks_ + 2 + duration / kRenewalPeriod;
    return Eventually([&] { return looks_ >= goal || Done(); }) && !Done();
  }

  absl::StatusOr<std::unique_ptr<Database>> Cancel() {
    cancelled_ = true;
    return opening_.get();
  }

  std::unique_ptr<Database> AwaitLead() {
    EXPECT_TRUE(Eventually([&] { return Done(); }));
    return Must(Cancel());
  }

 private:
  std::atomic<std::int64_t> looks_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::future<absl::StatusOr<std::unique_ptr<Database>>> opening_;
};

class PostgresTest : public testing::Test {
 protected:
  void TearDown() override { server_.Start(); }

  // Commits blob 1, and pauses with blob 2 uncommitted. True if it then finds itself deposed.
  bool PauseInAWrite() const {
    std::atomic<bool> deposed = false;
    const auto leader = Must(OpenWriter(url_, {.on_deposed = [&] { deposed = true; }}));
    if (!WriteBlob(*leader, 1).ok()) return false;
    const absl::Status interrupted = leader->Write([&] {
      TESSERA_RETURN_IF_ERROR(InsertBlob(*leader, 2));
      raise(SIGSTOP);
      return absl::OkStatus();
    });
    return !interrupted.ok() && absl::IsAborted(WriteBlob(*leader, 3)) &&
           Eventually([&] { return deposed.load(); });
  }

  PostgresServer& server_ = PostgresServer::Shared();
  const std::string url_ = server_.NewDatabase();
};

TEST_F(PostgresTest, ReconnectsAfterTheServerRestarts) {
  const auto writer = Must(OpenWriter(url_));
  const auto reader = Must(OpenReader(url_));
  ASSERT_THAT(WriteBlob(*writer, 1), IsOk());
  server_.Stop();
  EXPECT_THAT(WriteBlob(*writer, 2), FailsWith(kUnavailable, "PostgreSQL"));
  EXPECT_THAT(OpenWriter(url_).status(), FailsWith(kUnavailable, "PostgreSQL"));
  server_.Start();
  EXPECT_THAT(WriteBlob(*writer, 2), IsOk());
  EXPECT_EQ(CountBlobs(*reader), 2);
}

TEST_F(PostgresTest, GivesUpOnASilentServer) {
  Relay relay;
  PostgresSession session(relay.Through(url_) + "&connect_timeout=2", 1s);
  ASSERT_TRUE(Eventually([&] { return session.Connect().ok(); }));
  relay.SetPartitioned(true);
  EXPECT_THAT(session.Run("SELECT 1"), FailsWith(kUnavailable, "no answer"));
  EXPECT_THAT(session.Connect(), FailsWith(kUnavailable, "timeout"));
}

TEST_F(PostgresTest, EndsTheSessionThatItAbandonedInAWrite) {
  Relay relay;
  const auto writer = Must(OpenWriter(relay.Through(url_)));
  EXPECT_THAT(writer->Write([&] {
    TESSERA_RETURN_IF_ERROR(InsertBlob(*writer, 1));
    relay.ResetClients();
    return absl::OkStatus();
  }),
              FailsWith(kUnavailable, ""));
  EXPECT_THAT(WriteBlob(*writer, 1), IsOk());
}

TEST_F(PostgresTest, StoresBlobsUncompressedAndCommitsDurablyWhateverTheDefault) {
  const auto writer = Must(OpenWriter(url_ + "&options=-csynchronous_commit%3Doff"));
  ASSERT_THAT(WriteBlob(*writer, 1, std::string(100'000, 'x')), IsOk());
  EXPECT_EQ(ReadInteger(*writer, "SELECT pg_column_size(data) FROM blobs"), 100'000);
  EXPECT_EQ(ReadInteger(*writer, "SELECT current_setting('synchronous_commit') = 'on'"), 1);
  EXPECT_THAT(WriteSql(*writer, "SELECT SUM(id) FROM blobs"), FailsWith(kInternal, "CAST"));
}

TEST_F(PostgresTest, OneOfThoseThatStartTogetherLeads) {
  std::array standbys = {Standby(url_), Standby(url_), Standby(url_)};
  ASSERT_TRUE(Eventually([&] { return std::ranges::any_of(standbys, &Standby::Done); }));
  for (Standby& standby : standbys) {
    if (standby.StandsByFor(300ms)) {
      EXPECT_THAT(standby.Cancel().status(), FailsWith(kCancelled, "standing by"));
    }
  }
  EXPECT_EQ(ReadInteger(*Must(OpenReader(url_)), "SELECT term FROM leader"), 1);
}

TEST_F(PostgresTest, AStandbyWaitsThroughALongWriteAndLeadsAfterACleanExit) {
  auto leader = Must(OpenWriter(url_));
  Standby standby(url_);
  EXPECT_THAT(leader->Write([&] {
    TESSERA_RETURN_IF_ERROR(InsertBlob(*leader, 1));
    EXPECT_TRUE(standby.StandsByFor(kLeaderTimeout + 300ms));
    return absl::OkStatus();
  }),
              IsOk());
  leader.reset();
  EXPECT_EQ(CountBlobs(*standby.AwaitLead()), 1);
}

TEST_F(PostgresTest, AStandbyLeadsAfterAKill) {
  ChildProcess leader([&] { return PauseInAWrite(); });
  ASSERT_TRUE(leader.AwaitPause());
  Standby standby(url_);
  standby.StandsByFor(0s);
  leader.Kill();
  EXPECT_EQ(CountBlobs(*standby.AwaitLead()), 1);
}

TEST_F(PostgresTest, ALeaderPausedInAWriteIsDeposedAndCommitsNothingMore) {
  ChildProcess leader([&] { return PauseInAWrite(); });
  ASSERT_TRUE(leader.AwaitPause());
  const auto successor = Standby(url_).AwaitLead();
  EXPECT_TRUE(leader.Resume());
  EXPECT_EQ(CountBlobs(*successor), 1);
  EXPECT_THAT(WriteBlob(*successor, 2), IsOk());
}

TEST_F(PostgresTest, ALeaderCutOffInAWriteIsDeposedAndToldOnce) {
  Relay relay;
  std::atomic<int> told = 0;
  auto leader = Must(OpenWriter(relay.Through(url_), {.on_deposed = [&] { ++told; }}));
  std::unique_ptr<Database> successor;
  EXPECT_THAT(leader->Write([&] {
    TESSERA_RETURN_IF_ERROR(InsertBlob(*leader, 1));
    relay.SetPartitioned(true);
    successor = Standby(url_).AwaitLead();
    EXPECT_THAT(WriteBlob(*successor, 1), IsOk());
    relay.SetPartitioned(false);
    return absl::OkStatus();
  }),
              Not(IsOk()));
  EXPECT_THAT(WriteBlob(*leader, 2), FailsWith(kAborted, "taken the lead"));
  EXPECT_TRUE(Eventually([&] { return told > 0; }));
  leader.reset();
  EXPECT_EQ(told, 1);
  EXPECT_EQ(ReadInteger(*successor, "SELECT vacant FROM leader"), 0);
}

TEST_F(PostgresTest, EveryWriteChecksTheTerm) {
  const auto leader = Must(OpenWriter(url_));
  ASSERT_THAT(WriteSql(*leader, "UPDATE leader SET term = term + 1"), IsOk());
  EXPECT_THAT(WriteBlob(*leader, 1), FailsWith(kAborted, "taken the lead"));
}

TEST_F(PostgresTest, TheLeaderKeepsItsPlaceThroughAnOutageForAll) {
  const auto leader = Must(OpenWriter(url_));
  Standby standby(url_);
  ASSERT_TRUE(standby.StandsByFor(0s));
  server_.Stop();
  ASSERT_TRUE(standby.StandsByFor(kLeaderTimeout));
  server_.Start();
  EXPECT_TRUE(standby.StandsByFor(500ms));
  EXPECT_THAT(WriteBlob(*leader, 1), IsOk());
}

TEST_F(PostgresTest, StoresInDifferentSchemasHaveTheirOwnLeaders) {
  const auto first = Must(OpenWriter(url_));
  ASSERT_THAT(WriteSql(*first, "CREATE SCHEMA other"), IsOk());
  EXPECT_THAT(first->Write([&] {
    // Each term of the other store ends the sessions of its earlier ones.
    for (int term = 1; term <= 2; ++term) Must(OpenWriter(url_ + "&options=-csearch_path%3Dother"));
    return InsertBlob(*first, 1);
  }),
              IsOk());
}

}  // namespace
}  // namespace tessera::store
