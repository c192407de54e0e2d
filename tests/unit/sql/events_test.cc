// The emission rule, the event log, and the validator that other tests rely on.
#include <limits>
#include <vector>

#include "absl/strings/str_replace.h"
#include "orchestrator/store/events/event_log.h"
#include "orchestrator/store/events/world_saved.h"
#include "tests/unit/sql/event_check.h"
#include "tests/unit/sql/store_fixture.h"

namespace tessera::store {
namespace {

using namespace std::chrono_literals;
using enum absl::StatusCode;
using std::chrono::days;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kValidEvent =
    R"({"event_id":"evt_01M6NCD61T0123456789ABCDEF","event_type":"games.world.saved","version":1,)"
    R"("source":"games","actor":{"type":"service","id":"games"},)"
    R"("timestamp":"2026-11-05T08:15:04.250Z","priority":"low","visibility":"internal",)"
    R"("subject":{"type":"world","id":"isles"},"payload":{"world":"isles","reason":"checkpoint",)"
    R"("entities_written":41,"players_written":7,"since":"2026-11-05T08:00:00.125Z"}})";

TEST(EventCheckTest, RefusesEachBreachOfTheContract) {
  ASSERT_THAT(CheckWorldSaved(kValidEvent).status(), IsOk());
  const std::vector<std::array<const char*, 3>> edits = {
      {R"("2026-11-05T08:00:00.125Z")", "1793865600125", "since"},
      {".125Z", ".125", "since"},
      {"11-05T08:00", "02-30T08:00", "since"},
      {R"("world":"isles",)", "", "world"},
      {"checkpoint", "manual", "reason"},
      {":41", ":-1", "entities_written"},
      {":7", ":1.5", "players_written"},
      {R"("reason")", R"("shard":1,"reason")", "shard"},
      {"ABCDEF", "abcdef", "event_id"},
      {"games.world", "Games.world", "event_type"},
      {R"("version":1)", R"("version":"1")", "version"},
      {R"("service","id":"games")", R"("user","id":"42")", "id"},
      {"internal", "first-party", "visibility"},
      {R"("source")", R"("node":1,"source")", "node"},
      {R"("id":"isles")", R"("id":"isles","name":"x")", "name"},
      {R"("id":"isles")", R"("id":"other")", "id"},
      {"}}", "}", "JSON"},
  };
  for (const auto& [from, to, complaint] : edits) {
    EXPECT_THAT(CheckWorldSaved(absl::StrReplaceAll(kValidEvent, {{from, to}})).status(),
                FailsWith(kInvalidArgument, complaint))
        << to;
  }
}

class EventsTest : public StoreFixture {
 protected:
  // Whether it emitted. Times count from the Unix epoch, as does the first period.
  bool Save(Duration time, SaveFacts facts, bool commits = true) {
    if (facts.world.empty()) facts.world = "isles";
    facts.now = WallTime(time);
    facts.interval = 60s;
    v1::SavePeriod period = period_;
    bool emitted = false;
    const absl::Status status = writer_->Write([&] {
      emitted = Must(RecordSave(*writer_, period, facts));
      return commits ? absl::OkStatus() : absl::UnavailableError("rolled back");
    });
    EXPECT_EQ(status.ok(), commits) << status;
    if (status.ok()) period_ = period;
    return emitted;
  }

  void Emit(Duration time) { ASSERT_TRUE(Save(time, {.shutdown = true})); }

  std::vector<WorldSavedEvent> Events() {
    std::vector<WorldSavedEvent> events;
    for (const Event& event : Must(ReadEvents(*writer_, std::nullopt, 100))) {
      events.push_back(Must(CheckWorldSaved(event.envelope)));
    }
    return events;
  }

  std::vector<std::uint64_t> Cursors(std::optional<std::uint64_t> after = std::nullopt,
                                     std::uint32_t limit = 100) {
    std::vector<std::uint64_t> cursors;
    for (const Event& event : Must(ReadEvents(*writer_, after, limit))) {
      cursors.push_back(event.cursor);
    }
    return cursors;
  }

  v1::SavePeriod period_;
};

auto Reports(const char* reason, std::uint64_t entities, std::uint64_t players, const char* since) {
  using testing::_;
  return testing::FieldsAre(_, _, "isles", reason, entities, players, since);
}

TEST_P(EventsTest, EmitsOnceAnIntervalIfSomethingWasWrittenAndAtShutdown) {
  EXPECT_FALSE(Save(20s, {.entities_written = 4, .players_written = 2}));
  EXPECT_FALSE(Save(59'999ms, {.entities_written = 1}));
  EXPECT_TRUE(Save(60s, {}));
  EXPECT_FALSE(Save(130s, {}));
  Save(140s, {.entities_written = 3, .players_written = 1}, /*commits=*/false);
  EXPECT_TRUE(Save(150s, {.entities_written = 3, .players_written = 1}));
  EXPECT_TRUE(Save(151s, {.shutdown = true}));
  EXPECT_THAT(Events(), ElementsAre(Reports("checkpoint", 5, 2, "1970-01-01T00:00:00.000Z"),
                                    Reports("checkpoint", 3, 1, "1970-01-01T00:01:00.000Z"),
                                    Reports("shutdown", 0, 0, "1970-01-01T00:02:30.000Z")));
  EXPECT_THAT(Cursors(), ElementsAre(1, 2, 3));
}

TEST_P(EventsTest, AnIdBeginsWithItsTimestampAndEndsAtRandom) {
  Emit(1'793'866'504'250ms);
  Emit(1'793'866'504'250ms);
  const std::vector<WorldSavedEvent> events = Events();
  EXPECT_EQ(events.at(0).timestamp, "2026-11-05T08:15:04.250Z");
  EXPECT_THAT(events.at(0).event_id, testing::StartsWith("evt_01M6NCD61T"));
  EXPECT_NE(events.at(0).event_id, events.at(1).event_id);
}

TEST_P(EventsTest, AWorldsNameStaysText) {
  const std::string name = "\"l'île\"\\\n";
  ASSERT_TRUE(Save(1s, {.world = name, .shutdown = true}));
  EXPECT_EQ(Events().at(0).world, name);
}

TEST_P(EventsTest, TotalsSaturate) {
  constexpr std::uint64_t kHuge = std::numeric_limits<std::uint64_t>::max();
  Save(1s, {.entities_written = kHuge});
  ASSERT_TRUE(Save(60s, {.entities_written = 1}));
  EXPECT_EQ(Events().at(0).entities_written, kHuge / 2);
}

TEST_P(EventsTest, AClockThatStepsBackSilencesEventsForOneIntervalOnly) {
  Emit(days(365));
  EXPECT_FALSE(Save(100s, {.players_written = 1}));
  EXPECT_TRUE(Save(160s, {}));
}

TEST_P(EventsTest, ReadsInPagesAfterACursor) {
  EXPECT_THAT(Cursors(0), IsEmpty());
  for (int event = 0; event < 4; ++event) Emit(1s);
  EXPECT_THAT(Cursors(0, 1), ElementsAre(1));
  EXPECT_THAT(Cursors(1, 2), ElementsAre(2, 3));
  EXPECT_THAT(Cursors(4), IsEmpty());
  EXPECT_THAT(ReadEvents(*writer_, 5, 1).status(), FailsWith(kOutOfRange, "its latest is 4"));
  EXPECT_THAT(ReadEvents(*writer_, std::numeric_limits<std::uint64_t>::max(), 1).status(),
              FailsWith(kOutOfRange, "not issued"));
}

TEST_P(EventsTest, ACursorExpiresOnlyWhenAnEventAfterItHas) {
  for (int day = 0; day < 3; ++day) Emit(days(day));
  Save(days(8), {});
  EXPECT_THAT(Cursors(1), ElementsAre(2, 3));
  Save(days(8) + 1ms, {});
  EXPECT_THAT(Cursors(), ElementsAre(3));
  EXPECT_THAT(ReadEvents(*writer_, 1, 1).status(), FailsWith(kOutOfRange, "expired"));
}

TEST_P(EventsTest, CursorsKeepGrowingAfterEverythingIsPruned) {
  Emit(1s);
  Emit(2s);
  Save(days(30), {});
  EXPECT_THAT(Cursors(), IsEmpty());
  EXPECT_THAT(Cursors(2), IsEmpty());
  EXPECT_THAT(ReadEvents(*writer_, 1, 1).status(), FailsWith(kOutOfRange, "expired"));
  Emit(days(30));
  EXPECT_THAT(Cursors(2), ElementsAre(3));
}

TEST_P(EventsTest, AWrongDateNeitherMakesAHoleNorStopsPruning) {
  Emit(days(9000));
  Emit(days(100));
  Emit(days(1));
  Emit(days(101));
  EXPECT_THAT(Cursors(), ElementsAre(1, 2, 3, 4));
  Save(days(108), {});
  EXPECT_THAT(Cursors(), ElementsAre(4));
}

INSTANTIATE_TEST_SUITE_P(Engines, EventsTest, testing::ValuesIn(kEngines),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tessera::store
