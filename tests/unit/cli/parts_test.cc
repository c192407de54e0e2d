// The command line's small parts: tables, restart delays, scaling and the audit's arithmetic.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cli/audit_report.h"
#include "cli/backoff.h"
#include "cli/scaler.h"
#include "cli/table.h"

namespace tessera::cli {
namespace {

using namespace std::chrono_literals;

std::vector<EntityId> Ids(std::initializer_list<std::uint64_t> numbers) {
  std::vector<EntityId> ids;
  for (const std::uint64_t number : numbers) ids.push_back(EntityId{number});
  return ids;
}

v1::TakeCensusResponse Census(std::initializer_list<std::uint64_t> live,
                              std::initializer_list<std::uint64_t> doubled = {}) {
  v1::TakeCensusResponse census;
  census.mutable_ids()->Add(live.begin(), live.end());
  census.mutable_doubled()->Add(doubled.begin(), doubled.end());
  return census;
}

TEST(TableTest, AlignsByCharactersAndDisarmsControlCodes) {
  Table table({{"NAME"}, {"N", Table::Align::kRight}, {"NOTE"}});
  table.AddRow({"Zürich", "1200", ""});
  table.AddRow({"a\nb", "7", "x"});
  EXPECT_EQ(table.Text(),
            "NAME       N  NOTE\n"
            "Zürich  1200\n"
            "a?b        7  x\n");
}

TEST(TableTest, AWideCharacterTakesTwoColumnsAndACombiningOneNone) {
  Table table({{"NAME"}, {"N"}});
  table.AddRow({"東京都", "1"});
  table.AddRow({"Zu\u0308rich", "2"});
  table.AddRow({"🐫", "3"});
  EXPECT_EQ(table.Text(), "NAME    N\n東京都  1\nZu\u0308rich  2\n🐫      3\n");
}

TEST(TableTest, InLittleRoomItDropsSpareColumnsAndWrapsTheLast) {
  Table table({{"ID"}, {.heading = "ADDRESS", .spare = true}, {"WHY"}});
  table.AddRow({"w1", "localhost:1", "it was the least loaded of the three"});
  EXPECT_EQ(table.Text(42),
            "ID  ADDRESS      WHY\n"
            "w1  localhost:1  it was the least loaded\n"
            "                 of the three\n");
  EXPECT_EQ(table.Text(40), "ID  WHY\nw1  it was the least loaded of the three\n");
}

TEST(PrintableTest, KeepsTextAndDisarmsWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("é東🐫\n"), "é東🐫\n");
  EXPECT_EQ(Printable("\x1b[2J\r\a\x7f"), "?[2J???");
  EXPECT_EQ(Printable("\xC2\x9B"
                      "2J"),
            "?2J");
  EXPECT_EQ(Printable("a\x9B"
                      "b\xE6\x9D"),
            "a?b??");
  // NOLINTNEXTLINE(misc-misleading-bidirectional): that is what it is given to disarm.
  EXPECT_EQ(Printable("a\xE2\x80\xAE"
                      "b"),
            "a?b");
}

TEST(BackoffTest, RestartsAtOnceThenSlowsDownToALimit) {
  Backoff backoff;
  EXPECT_EQ(backoff.AfterDeath(1ms), 0ms);
  EXPECT_EQ(backoff.AfterDeath(1ms), 100ms);
  EXPECT_EQ(backoff.AfterDeath(1ms), 200ms);
  for (int death = 0; death < 100; ++death) backoff.AfterDeath(1ms);
  EXPECT_EQ(backoff.AfterDeath(1ms), Backoff::kLongest);
}

TEST(BackoffTest, ForgetsACrashLoopAfterAHealthyRun) {
  Backoff backoff;
  for (int death = 0; death < 5; ++death) backoff.AfterDeath(1ms);
  EXPECT_EQ(backoff.AfterDeath(Backoff::kHealthyLifetime), 0ms);
}

TEST(AuditReportTest, SpawnsAndDespawnsDuringTheAuditAreNotMissing) {
  // 2 went before the census, 3 after it; 4 came before it, 5 after it.
  EXPECT_TRUE(Reconcile(Ids({3, 2, 1}), Census({1, 3, 4}), Ids({5, 4, 1})).clean());
}

TEST(AuditReportTest, AnEntitySavedThroughoutButNotLiveIsMissing) {
  const AuditReport report = Reconcile(Ids({2, 1}), Census({1}), Ids({1, 2}));
  EXPECT_EQ(report.missing, Ids({2}));
  EXPECT_FALSE(report.clean());
}

TEST(AuditReportTest, DoublesInTheCensusOrEitherSaveAreEachListedOnce) {
  const AuditReport report =
      Reconcile(Ids({1, 2, 3, 2, 2}), Census({1, 2, 3}, {2, 3}), Ids({1, 2, 3, 1}));
  EXPECT_EQ(report.doubled, Ids({1, 2, 3}));
  EXPECT_EQ(report.saved, 3);
  EXPECT_FALSE(report.clean());
}

TEST(AuditReportTest, AnEntityIsNotMissingWhileItsContainerIsIdleOrQuarantined) {
  const SavedIds saved = {
      {"inn", Ids({1})}, {"jail", Ids({2})}, {"rt_7", Ids({3})}, {"rt_8", Ids({4})}};
  v1::GetStateResponse state;
  state.add_quarantined("jail");
  v1::LeaseState& lease = *state.add_leases();
  lease.set_container("rt_7");
  lease.set_state("active");
  AuditReport report = Reconcile(AllOf(saved), Census({}), AllOf(saved));
  Excuse(saved, state, state, report);
  EXPECT_EQ(report.missing, Ids({1, 3}));
}

TEST(AuditReportTest, ReadsWholeIdsAndRefusesLinesWithoutOne) {
  SavedIds ids;
  ASSERT_TRUE(AppendExportedIds("{\"kind\":\"a\",\"id\":\"18446744073709551615\"}\n", ids).ok());
  EXPECT_EQ(AllOf(ids), Ids({UINT64_MAX}));
  for (const char* line : {"{", "[]", "{}", R"({"id":7})", R"({"id":"x"})"}) {
    EXPECT_TRUE(absl::IsDataLoss(AppendExportedIds(line, ids))) << line;
  }
}

using Names = std::vector<std::string>;

v1::GetStateResponse Running(const Names& ready, int desired) {
  v1::GetStateResponse state;
  state.set_phase("running");
  state.mutable_scaling()->set_desired_workers(desired);
  for (const std::string& name : ready) {
    v1::WorkerState& worker = *state.add_workers();
    worker.set_id(name);
    worker.set_state("ready");
  }
  return state;
}

TEST(ScalerTest, GrowsWithinItsRangeAndCountsWorkersThatAreStartingOrAreNotItsOwn) {
  const v1::GetStateResponse state = Running({"w1", "w2"}, 9);
  EXPECT_EQ(Scaler(WorkerRange{1, 5}).Review(state, {"w1", "w4"}, {}).start, Names({"w3", "w5"}));
  EXPECT_EQ(Scaler(std::nullopt).Review(state, {"w1"}, {}).start, Names());
}

TEST(ScalerTest, RetiresNobodyForADipOrWhileAWorkerIsAway) {
  Scaler scaler(WorkerRange{1, 5});
  const Names own = {"w1", "w2", "w3"};
  const Instant start;
  EXPECT_EQ(scaler.Review(Running({"w1", "w2"}, 2), own, start).retire, Names());
  EXPECT_EQ(scaler.Review(Running(own, 2), own, start + 10s).retire, Names());
  EXPECT_EQ(scaler.Review(Running(own, 3), own, start + 12s).retire, Names());
  EXPECT_EQ(scaler.Review(Running(own, 1), own, start + 14s).retire, Names());
  EXPECT_EQ(scaler.Review(Running(own, 1), own, start + 18s).retire, Names({"w3", "w2"}));
}

TEST(ScalerTest, ARangeIsTwoCountsInOrder) {
  EXPECT_EQ(ParseWorkerRange("2:8").value().most, 8);
  for (const char* text : {"", "3", "0:4", "5:4", "1:257", "1:2:3", "a:b"}) {
    EXPECT_FALSE(ParseWorkerRange(text).ok()) << text;
  }
}

}  // namespace
}  // namespace tessera::cli
