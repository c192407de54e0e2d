// The ready role-playing record's rules.
#include "tessera/roleplay.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tessera/testing.h"

namespace tessera::roleplay {
namespace {

using ::testing::ElementsAre;

std::vector<std::uint32_t> DateOf(const Record& record) {
  const v1::Date& date = record.date();
  return {date.year(), date.day(), date.hour(), date.minute()};
}

TEST(CalendarTest, PlayTravelAndSleepMoveTheDateAndOnlyTheFirstTwoCountAsPlayed) {
  const Calendar calendar;
  Record record;
  calendar.Play(record, 90);
  EXPECT_THAT(DateOf(record), ElementsAre(0, 0, 1, 30));
  EXPECT_TRUE(calendar.IsNight(record.date()));
  calendar.Travel(record, 150);
  EXPECT_THAT(DateOf(record), ElementsAre(0, 0, 11, 30));
  EXPECT_FALSE(calendar.IsNight(record.date()));
  calendar.Sleep(record);
  EXPECT_TRUE(calendar.IsNight(record.date()));
  calendar.Sleep(record, 365 * 24 + 5);
  EXPECT_THAT(DateOf(record), ElementsAre(1, 1, 0, 30));
  EXPECT_EQ(record.played_ms(), 240'000);
}

TEST(CalendarTest, ManySmallStepsComeToOneLargeOne) {
  const Calendar calendar{.days_in_year = 3};
  Random random(1);
  Record stepped;
  std::uint64_t total_ms = 0;
  for (int step = 0; step < 2000; ++step) {
    const std::uint64_t ms = random.Below(30'000);
    calendar.Play(stepped, static_cast<double>(ms) / 1000);
    total_ms += ms;
  }
  Record whole;
  calendar.Play(whole, static_cast<double>(total_ms) / 1000);
  EXPECT_GT(whole.date().year(), 1);
  EXPECT_EQ(stepped.DebugString(), whole.DebugString());
}

TEST(CalendarTest, TimeNeverRunsBackwards) {
  Record record;
  for (const double seconds : {-1.0, std::nan(""), HUGE_VAL}) Calendar().Play(record, seconds);
  EXPECT_THAT(DateOf(record), ElementsAre(0, 0, 0, 0));
  EXPECT_EQ(record.played_ms(), 0);
}

TEST(VisitsTest, CountOnlyThePlacesThatAreEntered) {
  Record record;
  GoTo(record, {"earth", "north", "cave"});
  record.mutable_location()->set_monster_set("bats");
  GoTo(record, {"earth", "north", "cave"});
  EXPECT_EQ(record.location().monster_set(), "bats");
  GoTo(record, {"earth", "south", "cave"});
  EXPECT_EQ(record.location().monster_set(), "");
  GoTo(record, {"earth", "north"});
  LearnOf(record, {"earth", "north", "tower"});

  EXPECT_THAT(record.location().path(), ElementsAre("earth", "north"));
  EXPECT_EQ(FindPlace(record, {"earth"})->visits(), 1);
  EXPECT_EQ(FindPlace(record, {"earth", "north"})->visits(), 2);
  EXPECT_EQ(FindPlace(record, {"earth", "north", "cave"})->visits(), 1);
  EXPECT_NE(FindPlace(record, {"earth", "north", "tower"}), nullptr);
  EXPECT_FALSE(HasVisited(record, {"earth", "north", "tower"}));
  EXPECT_FALSE(HasVisited(record, {"mars"}));
  EXPECT_FALSE(GoTo(record, Path(kMaxPathLength + 1, "deep")));
  EXPECT_EQ(record.visited_size(), 1);
}

TEST(PartyTest, AMemberLeavesWithTheirThingsAndComesBackWithThem) {
  Record record;
  EXPECT_EQ(Controlled(record), nullptr);
  (*JoinParty(record, "knight").mutable_items())["rope"] = 2;
  JoinParty(record, "mage");
  EXPECT_EQ(Controlled(record)->id(), "knight");

  EXPECT_TRUE(LeaveParty(record, Controlled(record)->id()));
  EXPECT_EQ(Controlled(record)->id(), "mage");
  EXPECT_FALSE(Control(record, "knight"));
  EXPECT_FALSE(LeaveParty(record, "knight"));
  EXPECT_EQ(record.party().former_members(0).id(), "knight");

  EXPECT_EQ(JoinParty(record, "knight").items().at("rope"), 2);
  JoinParty(record, "knight");
  EXPECT_EQ(record.party().members_size(), 2);
  EXPECT_EQ(record.party().former_members_size(), 0);
  EXPECT_TRUE(Control(record, "knight"));
  EXPECT_EQ(Controlled(record)->id(), "knight");
}

TEST(ProgressTest, LocalEventsLastUntilTheObjectiveChangesAndAreNeverDropped) {
  Record record;
  SetObjective(record, "gate", "Open the gate");
  for (int number = 0; number < kMaxLocalEvents; ++number) {
    ASSERT_TRUE(NoteLocalEvent(record, {std::to_string(number)}));
  }
  EXPECT_FALSE(NoteLocalEvent(record, {"one more"}));
  EXPECT_TRUE(NoteLocalEvent(record, {.id = "0", .value = 7}));
  SetObjective(record, "gate", "Open the gate, quickly");
  EXPECT_EQ(FindLocalEvent(record, "0")->value(), 7);
  SetObjective(record, "keep", "Enter the keep");
  EXPECT_EQ(FindLocalEvent(record, "0"), nullptr);
}

TEST(ProgressTest, DeedsAreCountedAndOnlyTheLatestDynamicEventsAreKept) {
  Record record;
  for (int number = 1; number <= 100; ++number) {
    NoteDeed(record, "duel", v1::DEED_KIND_BATTLE);
    NoteDynamicEvent(record, {.id = "score", .value = number});
  }
  EXPECT_EQ(record.deeds_size(), 1);
  EXPECT_EQ(TimesDone(record, "duel"), 100);
  EXPECT_EQ(TimesDone(record, "riddle"), 0);
  EXPECT_EQ(record.dynamic_events_size(), kMaxDynamicEvents);
  EXPECT_EQ(record.dynamic_events(0).value(), 101 - kMaxDynamicEvents);
}

TEST(ExcerptTest, IsAlwaysUtf8) {
  EXPECT_EQ(Excerpt("né", 2), "n");
  EXPECT_EQ(Excerpt("né", 3), "né");
  EXPECT_EQ(Excerpt("a\xff", 9), "a");
}

// What is stored in the end, and what each call of Store returned.
std::pair<Record, std::vector<bool>> StoreEach(const std::vector<Record>& records) {
  Game game;
  game.AddCharacters(game.AddKind<int>("hero"));
  std::pair<Record, std::vector<bool>> result;
  game.OnSessionOpened([&](Container& container, Session session) {
    for (const Record& record : records) {
      result.second.push_back(Store(container, session.character(), record));
    }
    result.first = Load(container, session.character()).value_or(Record());
  });
  testing::Mesh mesh(game, {.world_file = TESSERA_EXAMPLES "/players/world.toml"});
  mesh.Connect("ines");
  mesh.Step();
  return result;
}

TEST(StoreTest, ShedsOnlyOldDynamicEventsToFitAndRefusesWhatItCouldNotLoad) {
  Record chatty;
  NoteDeed(chatty, "duel", v1::DEED_KIND_BATTLE);
  for (int number = 1; number <= 10; ++number) {
    NoteDynamicEvent(chatty, {"saga", std::string(10'000, 'a'), number});
  }
  Record huge;
  AddToStory(huge, {"saga", std::string(kMaxCharacterRecordBytes, 'a')});
  Record garbled;
  AddToStory(garbled, {"saga", "\xff"});

  const auto [stored, results] = StoreEach({chatty, huge, garbled});
  EXPECT_THAT(results, ElementsAre(true, false, false));
  EXPECT_EQ(TimesDone(stored, "duel"), 1);
  ASSERT_EQ(stored.dynamic_events_size(), 6);
  EXPECT_EQ(stored.dynamic_events(0).value(), 5);
}

}  // namespace
}  // namespace tessera::roleplay
