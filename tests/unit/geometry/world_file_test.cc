// What a world file accepts, and what it says when it refuses.
#include "common/config/world_file.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <utility>
#include <vector>

#include "common/status.h"

namespace tessera {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// Pairs of an input and the start of its error.
using Refusals = std::vector<std::pair<std::string, std::string>>;

// Three lines.
std::string Grid() { return "[grid]\ncell_size = [10, 10, 10]\ncells = [2, 1, 2]\n"; }

// Four lines.
std::string Container(const std::string& id) {
  return "[[container]]\nid = \"" + id + "\"\ncenter = [0, 0, 0]\nsize = [1, 1, 1]\n";
}

std::string Repeat(const std::string& text, int times) {
  std::string repeated;
  for (int count = 0; count < times; ++count) repeated += text;
  return repeated;
}

v1::WorldConfig Parse(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return ParseWorldFile(text, "w.toml", overrides).value();
}

std::string ErrorOf(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return MessageOf(ParseWorldFile(text, "w.toml", overrides).status());
}

void ExpectConfig(const v1::WorldConfig& config, const std::string& expected_text) {
  v1::WorldConfig expected;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(expected_text, &expected));
  EXPECT_EQ(config.DebugString(), expected.DebugString());
}

void ExpectRefusals(const Refusals& refusals) {
  for (const auto& [text, error] : refusals) EXPECT_THAT(ErrorOf(text), StartsWith(error));
}

constexpr const char* kEveryKey = R"(
[world]
name = "Isles"
tick_hz = 30
ghost_band_margin = 6
handover_hysteresis = 0.5
[grid]
origin = [-1, -2, -3.5]
cell_size = [4, 5, 6]
cells = [7, 8.0, 9]
[[container]]
id = "inn"
center = [1, 2, 3]
size = [4, 5, 6]
rotation = [0.1, 0.5, 0.7, -0.5]
[saves]
flush_seconds = 3
event_minutes = 0.25
[players]
frame_hz = 20
linger_seconds = 0
region_size = 48
[planner]
policy = "cost"
interval_seconds = 5
tolerance = 0.2
max_moves = 4.0
target_utilization = 0.6
shrink_seconds = 20
cooldown_seconds = 0
[cost]
link_bytes_per_second = 1_000
capacity_saturation = 0.8
base = 11
player = 12
bot = 13
server_driven = 14
other = 15
[mesh]
worker_timeout_seconds = 21
hang_timeout_seconds = 22
prepare_timeout_seconds = 23
idle_seconds = 24
[game]
speed = 1.5
avoid = false
map = '''north'''
count = 9007199254740993
)";

TEST(WorldFileTest, FillsInEveryDefault) {
  ExpectConfig(Parse(Grid()), R"(
    world { name: "world" tick_hz: 60 flush_seconds: 1
      players { frame_hz: 30 linger_seconds: 10 }
      geometry { ghost_band_margin: 4 handover_hysteresis: 0.35
        grid { cell_size { x: 10 y: 10 z: 10 } cells_x: 2 cells_y: 1 cells_z: 2 } } }
    planner { policy: "cost" interval_seconds: 2 tolerance: 0.1 max_moves: 8 cooldown_seconds: 10
              max_move_share: 0.05 target_utilization: 0.7 shrink_seconds: 60
              split: true split_load: 0.1 max_parts: 32 }
    cost { link_bytes_per_second: 12500000 capacity_saturation: 0.9
           base: 1 player: 4 bot: 2 server_driven: 1 other: 0.5 }
    mesh { worker_timeout_seconds: 2 hang_timeout_seconds: 10 prepare_timeout_seconds: 30
           idle_seconds: 30 }
    event_minutes: 15)");
}

TEST(WorldFileTest, ReadsEveryKey) {
  ExpectConfig(Parse(kEveryKey), R"(
    world { name: "Isles" tick_hz: 30 flush_seconds: 3
      players { frame_hz: 20 region_size: 48 }
      geometry { ghost_band_margin: 6 handover_hysteresis: 0.5
        grid { origin { x: -1 y: -2 z: -3.5 } cell_size { x: 4 y: 5 z: 6 }
               cells_x: 7 cells_y: 8 cells_z: 9 }
        boxes { id: "inn" center { x: 1 y: 2 z: 3 } size { x: 4 y: 5 z: 6 }
                rotation { x: 0.1 y: 0.5 z: 0.7 w: -0.5 } } }
      game { key: "avoid" flag: false origin: "w.toml:46" }
      game { key: "count" integer: 9007199254740993 origin: "w.toml:48" }
      game { key: "map" text: "north" origin: "w.toml:47" }
      game { key: "speed" number: 1.5 origin: "w.toml:45" } }
    planner { policy: "cost" interval_seconds: 5 tolerance: 0.2 max_moves: 4
              target_utilization: 0.6 shrink_seconds: 20
              split: true split_load: 0.1 max_parts: 32 }
    cost { link_bytes_per_second: 1000 capacity_saturation: 0.8
           base: 11 player: 12 bot: 13 server_driven: 14 other: 15 }
    mesh { worker_timeout_seconds: 21 hang_timeout_seconds: 22 prepare_timeout_seconds: 23
           idle_seconds: 24 }
    event_minutes: 0.25)");
}

TEST(WorldFileTest, LoadsAFileWithAByteOrderMarkCarriageReturnsAndAccents) {
  const std::string path = ::testing::TempDir() + "île-" + std::to_string(getpid()) + ".toml";
  std::ofstream(path) << "\xEF\xBB\xBF[world]\r\nname = \"Île\" # été\r\n" << Container("café");
  const absl::StatusOr<v1::WorldConfig> config = LoadWorldFile(path);
  std::filesystem::remove(path);
  EXPECT_EQ(config.value().world().name(), "Île");
  EXPECT_EQ(config.value().world().geometry().boxes(0).id(), "café");
}

TEST(WorldFileTest, AnUnquotedAccentIsRefusedInAFileAndIsTextInAnOverride) {
  for (const std::string word : {"£", "é", "Ł", "Ж", "ự", "—", "島", "ア", "섬", "🏝"}) {
    EXPECT_THAT(ErrorOf("[world]\nname = " + word), StartsWith("w.toml:2: ")) << word;
    EXPECT_THAT(ErrorOf("[game]\n" + word + " = 1"), StartsWith("w.toml:2: ")) << word;
    EXPECT_EQ(Parse(Grid(), {"world.name=" + word}).world().name(), word);
  }
}

TEST(WorldFileTest, SaysWhyAFileCannotBeRead) {
  const std::string missing = ::testing::TempDir() + "no/such/world.toml";
  EXPECT_EQ(MessageOf(LoadWorldFile(missing).status()),
            missing + ": cannot read the world file: No such file or directory");
  EXPECT_THAT(MessageOf(LoadWorldFile(::testing::TempDir()).status()), HasSubstr("Is a directory"));
}

TEST(WorldFileTest, AWrongValueGetsFileLineKeyAndExpectation) {
  ExpectRefusals({
      {"", "w.toml: expected a [grid] or at least one [[container]]"},
      {"\n[world\n", "w.toml:2: "},
      {"[[container]]\nscope = ''", "w.toml:2: container.scope: expected a name"},
      {"[world]\r\n\r\ntick_hz = 'fast'",
       "w.toml:3: world.tick_hz: expected a number from 1 to 1000, found \"fast\""},
      {"[world]\ntick_hz = nan", "w.toml:2: world.tick_hz: expected a number"},
      {"[world]\ntick_hz = 1e999", "w.toml:2: "},
      {"[world]\ntick_hz = 0", "w.toml:2: world.tick_hz: expected a number"},
      {"[world]\nname = ''", "w.toml:2: world.name: expected a name of 1 to 128 bytes"},
      {"world = 1", "w.toml:1: world: expected one [world] table, found 1"},
      {"[planner]\nmax_moves = 1.5", "w.toml:2: planner.max_moves: expected a whole number"},
      {"[planner]\npolicy = 'best'",
       "w.toml:2: planner.policy: unknown policy; expected cost, pack"},
      {"[players]\nframe_hz = 0", "w.toml:2: players.frame_hz: expected a number from 1 to 240"},
      {"[players]\nregion_size = 2", "w.toml:2: players.region_size: expected at least 4, or 0"},
      {"[game]\nlist = [1]", "w.toml:2: game.list: expected true, false, a finite number"},
  });
}

TEST(WorldFileTest, AWrongShapeGetsFileLineKeyAndExpectation) {
  ExpectRefusals({
      {"\n[grid]\ncells = [1, 1, 1]",
       "w.toml:2: grid.cell_size: expected an array of 3 numbers, but it is missing"},
      {"[grid]\ncell_size = [1, 1]", "w.toml:2: grid.cell_size: expected an array of 3 numbers"},
      {"[grid]\ncell_size = [1, 0, 1]\ncells = [1, 1, 1]", "w.toml:2: grid.cell_size: expected"},
      {"[grid]\ncell_size = [1, 1, 1]\ncells = [1, -1, 1]", "w.toml:3: grid.cells: expected"},
      {"[grid]\ncell_size = [1e9, 1, 1]\ncells = [2, 1, 1]", "w.toml:3: grid.cells: expected"},
      {"[container]", "w.toml:1: container: expected [[container]] tables, in double brackets"},
      {Container("a") + "rotation = [0, 0, 0, 0]", "w.toml:5: container.rotation: expected a quat"},
      {Container("a") + "rotation = [0, 0, 0, 1]\nyaw = 9",
       "w.toml:6: container.yaw: expected eit"},
  });
}

TEST(WorldFileTest, AnUnknownNameSuggestsTheNearest) {
  ExpectRefusals({
      {"[world]\ntickhz = 30", "w.toml:2: world.tickhz: unknown key; did you mean \"tick_hz\"?"},
      {"[world]\npolicy = 'pack'",
       "w.toml:2: world.policy: unknown key (it is a key of [planner]); "
       "expected one of name, tick_hz, ghost_band_margin, handover_hysteresis"},
      {"[saves]\npin = 'w1'",
       "w.toml:2: saves.pin: unknown key (it is a key of [[placement]]); "
       "expected one of flush_seconds, event_minutes"},
      {"[[scope]]",
       "w.toml:1: scope: unknown table (a scope has none: write scope = \"NAME\" in each "
       "of its [[container]] tables); expected one of world, grid, container, saves, players, "
       "planner, placement, cost, mesh, game"},
      {"\n[planer]", "w.toml:2: planer: unknown table; did you mean \"planner\"?"},
      {"[[containers]]", "w.toml:1: containers: unknown table; did you mean \"container\"?"},
      {"[[container]]\ncentre = [0, 0, 0]",
       "w.toml:2: container.centre: unknown key; did you mean \"center\"?"},
      {"[saves]\nq = 1",
       "w.toml:2: saves.q: unknown key; expected one of flush_seconds, event_minutes"},
  });
}

TEST(WorldFileTest, RefusesDuplicateAndReservedIds) {
  ExpectRefusals({
      {Container("a") + Container("a"), "w.toml:6: container.id: duplicate id \"a\""},
      {Grid() + Container("cell_1_0_1"), "w.toml:5: container.id: duplicate id \"cell_1_0_1\""},
      {Container("rt_7"), "w.toml:2: container.id: \"rt_7\" is reserved"},
      {Container("deck#1"), "w.toml:2: container.id: \"deck#1\" is reserved"},
      {Container(""), "w.toml:2: container.id: expected 1 to 128 bytes"},
      {Container("a\\nb"), "w.toml:2: container.id: expected 1 to 128 bytes"},
  });
}

TEST(WorldFileTest, RefusesWhatIsPastALimit) {
  ExpectRefusals({
      {std::string((32 << 20) + 1, ' '), "w.toml: expected a world file of at most 32 MiB"},
      {"[grid]\ncell_size = [1, 1, 1]\ncells = [1000000, 1000000, 1000000]",
       "w.toml:3: grid.cells: expected 1 to 1000000 cells"},
      {"[grid]\ncell_size = [1, 1, 1]\ncells = [1000, 1, 1000]\n" + Container("a"),
       "w.toml: expected at most 1000000 containers, found 1000001"},
      {"\n" + Repeat("a.", 200'000) + "a = 1", "w.toml:2: expected at most 2048 different tables"},
      {"[" + Repeat("'a'.", 200'000) + "a]", "w.toml:1: expected at most 2048 different tables"},
      {"a = " + Repeat("[", 200'000), "w.toml:1: "},
  });
}

TEST(WorldFileTest, DotsInStringsAndCommentsAreNotTables) {
  const std::string dots = Repeat(".", 3000) + "=";
  const v1::WorldConfig config = Parse(Grid() + "[game] # " + dots + "\na = \"\\\"" + dots +
                                       "\"\nb = '''it's\n" + dots + "''''\nc = '" + dots + "'");
  EXPECT_EQ(config.world().game_size(), 3);
}

TEST(WorldFileTest, OverridesReplaceAndAddKeysAndTheLastWins) {
  const v1::WorldConfig config =
      Parse(Grid() + "[world]\ntick_hz = 10",
            {"world.tick_hz=20", "world.tick_hz = 30.0", "planner.policy=cost", "world.name=1984",
             "grid.cells=[5, 1, 5]", "game.avoidance=true"});
  EXPECT_EQ(config.world().tick_hz(), 30);
  EXPECT_EQ(config.world().name(), "1984");
  EXPECT_EQ(config.world().geometry().grid().cells_x(), 5);
  EXPECT_TRUE(config.world().game(0).flag());
  EXPECT_EQ(config.world().game(0).origin(), "--set");
}

TEST(WorldFileTest, AnOverrideThatIsNoTomlValueStaysWholeAsText) {
  for (const std::string text : {"", "a=b", "1#2", "1,", "1, b = 2", "1} #", "2027-01-02", "été"}) {
    const v1::WorldConfig config = Parse(Grid(), {"game.motto=" + text});
    EXPECT_TRUE(config.world().game(0).has_text()) << text;
    EXPECT_EQ(config.world().game(0).text(), text);
  }
  EXPECT_EQ(Parse(Grid(), {"game.motto='7'"}).world().game(0).text(), "7");
}

TEST(WorldFileTest, OverridesGoThroughTheSameChecks) {
  const Refusals refusals = {
      {"world.tick_hz=fast", "--set: world.tick_hz: expected a number from 1 to 1000"},
      {"world.tickhz=1", "--set: world.tickhz: unknown key; did you mean \"tick_hz\"?"},
      {"wrld.tick_hz=1", "--set: wrld: unknown table; did you mean \"world\"?"},
      {"grid.cell_size=[0, 1, 1]", "--set: grid.cell_size: expected"},
      {"container.id=b", "--set: container.id: expected a key of a single table"},
      {"tick_hz=1", "--set: tick_hz=1: expected TABLE.KEY=VALUE"},
      {"world.tick_hz", "--set: world.tick_hz: expected TABLE.KEY=VALUE"},
      {"world.name=\xFF", "--set: expected one line of UTF-8 text"},
      {"world.tick_hz=1\n[mesh]", "--set: expected one line of UTF-8 text"},
  };
  for (const auto& [assignment, error] : refusals) {
    EXPECT_THAT(ErrorOf(Grid() + Container("a"), {assignment}), StartsWith(error));
  }
}

TEST(WorldFileTest, PlacementsAreNoPartOfWhatWorkersAgreeOn) {
  const v1::WorldConfig config = Parse(Grid() + Container("inn") + R"(
    [[placement]]
    containers = ["inn", "cell_1_0_1"]
    pin = "big-1"
    dedicated = true
    affinity = "town")");
  ASSERT_EQ(config.placements_size(), 1);
  EXPECT_EQ(config.placements(0).ShortDebugString(),
            R"(containers: "inn" containers: "cell_1_0_1" pin: "big-1" dedicated: true )"
            R"(affinity: "town")");
  EXPECT_EQ(config.world().DebugString(), Parse(Grid() + Container("inn")).world().DebugString());
}

TEST(WorldFileTest, ABadPlacementIsRefusedAtItsLine) {
  const std::string table = Grid() + "[[placement]]\ncontainers = ";
  const std::string at = "w.toml:5: placement.containers: ";
  ExpectRefusals({
      {table + "[]\npin = 'w1'", at + "expected an array of one or more strings"},
      {table + "['cell_0_0_0', 4]\npin = 'w1'", at + "expected an array of one or more strings"},
      {table + "['cell_9_0_0']\npin = 'w1'", at + "this file has no container \"cell_9_0_0\""},
      {table + "['cell_0_0_0', 'cell_0_0_0']\npin = 'w1'", at + "\"cell_0_0_0\" is listed twice"},
      {table + "['cell_0_0_0']", at + "expected pin, dedicated or affinity"},
      {table + "['cell_0_0_0']\npin = 'w 1'", "w.toml:6: placement.pin: expected a worker's name"},
  });
}

TEST(WorldFileTest, ADamagedFileLoadsOrIsRefusedByName) {
  const std::string damage = "[]{}=.,#\"'\\\n\r -+_:eT09\xC3\xFF";
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = kEveryKey;
    for (int edit = 0; edit <= trial % 3; ++edit) {
      text[random() % text.size()] = damage[random() % damage.size()];
    }
    if (trial % 5 == 0) text.resize(random() % text.size());
    ASSERT_THAT(ErrorOf(text), AnyOf("", StartsWith("w.toml:"))) << text;
  }
}

}  // namespace
}  // namespace tessera
