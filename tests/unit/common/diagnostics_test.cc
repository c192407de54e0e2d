// The recorder against the format's vectors, and its JSON.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidjson/document.h>

#include <set>

#include "common/diagnostics/recorder.h"
#include "common/diagnostics/snapshot.h"

namespace tessera::diagnostics {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr Instant kStart = Instant{} + 1h;
constexpr Event kRateLimited{.channel = Channel::kCommand,
                             .stage = Stage::kScreened,
                             .outcome = Outcome::kRejected,
                             .reason = Reason::kRateLimited,
                             .owner = OwnerOf(2),
                             .subject = Subject::Declared("walk")};

Event Sent(std::int64_t number, Outcome outcome = Outcome::kPending) {
  return {.outcome = outcome, .correlation = {1, 1, number}};
}

class DiagnosticsTest : public testing::Test {
 protected:
  template <typename Value>
  std::vector<Value> Each(Value (v1::DiagnosticEvent::*field)() const) const {
    const v1::DiagnosticSnapshot snapshot = recorder_.Snapshot();
    std::vector<Value> values;
    for (const v1::DiagnosticEvent& event : snapshot.events()) values.push_back((event.*field)());
    return values;
  }
  std::vector<std::uint32_t> Tallies() const {
    return Each(&v1::DiagnosticEvent::suppressed_count);
  }
  std::vector<std::uint32_t> Numbers() const { return Each(&v1::DiagnosticEvent::retry_count); }
  std::uint64_t Counter(const std::string& name) const {
    return recorder_.Snapshot().counters().at(name);
  }
  void WarnFourTimes() {
    for (const auto time : {0ms, 1000ms, 4999ms, 5000ms})
      recorder_.Warn(kRateLimited, kStart + time);
  }
  void RecordNumbered(std::uint32_t count, Correlation correlation) {
    recorder_.set_verbose(true);
    for (std::uint32_t number = 1; number <= count; ++number) {
      recorder_.Record({.correlation = correlation, .retries = number}, kStart);
    }
  }

  Recorder recorder_{Role::kGateway, kStart};
};

std::vector<std::uint32_t> Range(std::uint32_t first, std::uint32_t last) {
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t number = first; number <= last; ++number) numbers.push_back(number);
  return numbers;
}

TEST(SubjectTest, ReplacesEachByteThatIsNotOfAToken) {
  EXPECT_EQ(Subject::Declared("a/b c:é").ToToken(), "a_b_c:__");
  EXPECT_EQ(Subject::Declared("a/b").Fingerprint(), Subject::Declared("a b").Fingerprint());
  EXPECT_EQ(Subject().ToToken(), "");
  EXPECT_EQ(Subject::Worker(WorkerId{12}).ToToken(), "worker:12");
}

TEST(SubjectTest, KeepsTheFirst128Bytes) {
  const std::string name = std::string(128, 'a') + std::string(72, 'b');
  EXPECT_EQ(Subject::Declared(name).ToToken(), std::string(128, 'a'));
}

TEST(CorrelationTest, WritesANegativeRevisionAsZero) {
  EXPECT_EQ((Correlation{7, 3, -2}).ToString(), "7-3-0");
  EXPECT_EQ(Correlation().ToString(), "");
}

TEST(CorrelationTest, ACommandsHasAnEpochAboveZeroAndAnInstanceUpToAMillion) {
  EXPECT_EQ(Correlation::OfCommand(0, 1'000'000, 17).ToString(), "100000000-1000000-17");
  EXPECT_EQ(Correlation::OfCommand(~std::uint64_t{0}, 1'000'001, 1).ToString(), "209551615-1-1");
}

TEST(CorrelationTest, DiffersBetweenChannels) {
  const std::set<Correlation> ids = {Correlation::OfCommand(1, 1, 1), Correlation::OfSession(1, 1),
                                     Correlation::OfParcel(WorkerId{1}, WorkerId{1}, 1),
                                     Correlation::OfSave(WorkerId{1}, 1),
                                     Correlation::OfMove(Epoch{1})};
  EXPECT_EQ(ids.size(), 5);
}

TEST(ReasonTest, TheGamesOwnRejectionsShareOneCode) {
  EXPECT_EQ(NameOf(ReasonFor(GameRejection(0))), "game_rule");
  EXPECT_EQ(NameOf(ReasonFor(GameRejection(127))), "game_rule");
  EXPECT_EQ(NameOf(ReasonFor(Rejection::kRate)), "rate_limited");
  EXPECT_EQ(NameOf(ReasonFor(static_cast<Rejection>(99))), "internal_error");
}

TEST_F(DiagnosticsTest, OnlyCountsWhatIsNotAWarningUnlessVerbose) {
  recorder_.Record({.channel = Channel::kSave, .stage = Stage::kSent}, kStart);
  EXPECT_THAT(Tallies(), IsEmpty());
  EXPECT_EQ(Counter("save|sent|accepted"), 1);
}

TEST_F(DiagnosticsTest, SuppressesARepeatedWarningForFiveSeconds) {
  WarnFourTimes();
  EXPECT_THAT(Tallies(), ElementsAre(0, 2));
  EXPECT_EQ(Counter("command|screened|rejected"), 4);
}

TEST_F(DiagnosticsTest, NeverSuppressesWhenVerbose) {
  recorder_.set_verbose(true);
  WarnFourTimes();
  EXPECT_THAT(Tallies(), ElementsAre(0, 0, 0, 0));
}

TEST_F(DiagnosticsTest, SuppressesByOwnerAndNotByCorrelation) {
  Event event = kRateLimited;
  recorder_.Warn(event, kStart);
  event.correlation = {1, 2, 3};
  recorder_.Warn(event, kStart);
  EXPECT_EQ(Tallies().size(), 1);
  event.owner = OwnerOf(3);
  recorder_.Warn(event, kStart);
  EXPECT_EQ(Tallies().size(), 2);
}

TEST_F(DiagnosticsTest, ForgetsAWindowAndItsTallyPast128Keys) {
  Event event = kRateLimited;
  recorder_.Warn(event, kStart);
  recorder_.Warn(event, kStart);
  for (std::uint64_t link = 3; link < 3 + 128; ++link) {
    event.owner = OwnerOf(link);
    recorder_.Warn(event, kStart + 1ms);
  }
  recorder_.Warn(kRateLimited, kStart + 2ms);
  EXPECT_EQ(Tallies(), std::vector<std::uint32_t>(130, 0));
}

TEST_F(DiagnosticsTest, KeepsTheLast32OfOneCorrelation) {
  RecordNumbered(40, {1, 1, 1});
  EXPECT_EQ(Numbers(), Range(9, 40));
}

TEST_F(DiagnosticsTest, KeepsTheLast256InAll) {
  RecordNumbered(300, {});
  EXPECT_EQ(Numbers(), Range(45, 300));
}

TEST_F(DiagnosticsTest, CountsOverflowPast256Counters) {
  const auto record = [&](std::size_t key) {
    recorder_.Record({.channel = static_cast<Channel>(key % kChannelCount),
                      .stage = static_cast<Stage>(key / kChannelCount % kStageCount),
                      .outcome = static_cast<Outcome>(key / kChannelCount / kStageCount)},
                     kStart);
  };
  for (std::size_t key = 0; key < 260; ++key) record(key);
  record(259);
  record(0);
  EXPECT_EQ(recorder_.Snapshot().counters_size(), 256);
  EXPECT_EQ(recorder_.Snapshot().counter_overflow(), 5);
  EXPECT_EQ(Counter("command|sent|accepted"), 2);
}

TEST_F(DiagnosticsTest, HoldsAtMost128Pending) {
  for (int number = 1; number <= 130; ++number) recorder_.Record(Sent(number), kStart);
  EXPECT_EQ(recorder_.Snapshot().active_pending(), 128);
  recorder_.Record(Sent(1, Outcome::kAccepted), kStart);
  EXPECT_EQ(recorder_.Snapshot().active_pending(), 128);
  recorder_.Record(Sent(1, Outcome::kExecuted), kStart);
  EXPECT_EQ(recorder_.Snapshot().active_pending(), 127);
}

TEST_F(DiagnosticsTest, WithoutACorrelationTheSubjectIsWhatIsPending) {
  recorder_.Record({.outcome = Outcome::kDeferred, .subject = Subject::Declared("a")}, kStart);
  recorder_.Record({.outcome = Outcome::kPending, .subject = Subject::Declared("a")}, kStart);
  recorder_.Record({.outcome = Outcome::kExpired, .subject = Subject::Declared("b")}, kStart);
  EXPECT_EQ(recorder_.Snapshot().active_pending(), 1);
  recorder_.Record({.outcome = Outcome::kExpired, .subject = Subject::Declared("a")}, kStart);
  EXPECT_EQ(recorder_.Snapshot().active_pending(), 0);
}

TEST_F(DiagnosticsTest, AveragesTerminalEventsRoundingDown) {
  EXPECT_EQ(recorder_.Snapshot().average_end_to_end_ms(), 0);
  recorder_.Record({.outcome = Outcome::kExecuted, .elapsed = 10ms}, kStart);
  recorder_.Record({.outcome = Outcome::kRejected, .elapsed = 15ms}, kStart);
  recorder_.Record({.outcome = Outcome::kDeferred, .elapsed = 99ms}, kStart);
  EXPECT_EQ(recorder_.Snapshot().average_end_to_end_ms(), 12);
  EXPECT_EQ(recorder_.Snapshot().max_end_to_end_ms(), 15);
}

TEST_F(DiagnosticsTest, AnOrderSetsTheSwitchAndIsAnsweredOnlyIfItAsks) {
  v1::DiagnosticsOrder order;
  order.set_verbose(true);
  EXPECT_FALSE(recorder_.Obey(order));
  EXPECT_TRUE(recorder_.verbose());
  order.set_inquiry(9);
  const v1::DiagnosticsAnswer answer = recorder_.Obey(order).value_or(v1::DiagnosticsAnswer());
  EXPECT_EQ(answer.inquiry(), 9);
  EXPECT_TRUE(answer.snapshot().verbose());
}

TEST_F(DiagnosticsTest, ClosingAWorldCancelsWhatIsPendingAndBeginsAnother) {
  recorder_.Record(Sent(4), kStart);
  const v1::DiagnosticSnapshot last = recorder_.CloseWorld(kStart + 2s);
  ASSERT_EQ(last.events_size(), 1);
  EXPECT_EQ(last.events(0).correlation_id(), "1-1-4");
  EXPECT_EQ(last.events(0).reason_code(), "world_changed");
  EXPECT_EQ(last.counters().at("command|world_reset|cancelled"), 1);
  EXPECT_EQ(last.active_pending(), 0);

  recorder_.Warn(kRateLimited, kStart + 3s);
  const v1::DiagnosticSnapshot next = recorder_.Snapshot();
  EXPECT_EQ(next.world_epoch(), last.world_epoch() + 1);
  EXPECT_EQ(next.counters_size(), 1);
  EXPECT_THAT(Each(&v1::DiagnosticEvent::monotonic_ms), ElementsAre(1000));
}

TEST_F(DiagnosticsTest, AnEventHasItsSeventeenKeysInOrder) {
  Event event = kRateLimited;
  event.correlation = {3, 2, 17};
  event.elapsed = 4ms;
  recorder_.Warn(event, kStart + 642ms);
  JsonWriter json;
  WriteSnapshot(recorder_.Snapshot(), json);
  EXPECT_THAT(json.Take(),
              testing::EndsWith(
                  R"("events":[{"schemaVersion":1,"monotonicMs":642,"worldEpoch":1,)"
                  R"("networkRole":"gateway","side":"requester","channel":"command",)"
                  R"("owner":"player-2","entity":"walk","action":"execute","requestRevision":17,)"
                  R"("correlationId":"3-2-17","stage":"screened","outcome":"rejected",)"
                  R"("reasonCode":"rate_limited","retryCount":0,"elapsedMs":4,)"
                  R"("suppressedCount":0}]})"));
}

TEST_F(DiagnosticsTest, TheHealthSummaryIsTheSnapshotWithoutEvents) {
  recorder_.Warn(kRateLimited, kStart);
  rapidjson::Document summary;
  summary.Parse(HealthSummary(recorder_.Snapshot()).c_str());
  std::vector<std::string> keys;
  for (const auto& member : summary.GetObject()) keys.emplace_back(member.name.GetString());
  EXPECT_THAT(
      keys, ElementsAre("schemaVersion", "worldEpoch", "worldRole", "build", "registryFingerprint",
                        "mappingState", "protocolVersion", "verbose", "counters", "counterOverflow",
                        "activePending", "averageEndToEndMs", "maxEndToEndMs"));
}

}  // namespace
}  // namespace tessera::diagnostics
