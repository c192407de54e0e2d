// A store of each released format opens whole. Never change these files: add one for a new format.
//
// Each is a backup of a mesh that was killed just after a move, beside its export.
#include <filesystem>
#include <fstream>
#include <set>

#include "absl/strings/str_split.h"
#include "orchestrator/store/characters.h"
#include "orchestrator/store/events/event_log.h"
#include "orchestrator/store/export.h"
#include "orchestrator/store/sql/copy.h"
#include "orchestrator/store/store.h"
#include "tests/unit/sql/store_fixture.h"

namespace tessera::store {
namespace {

std::multiset<std::string> ExportOf(Database& database) {
  std::multiset<std::string> lines;
  const auto keep = [&](const std::string& text) {
    for (const auto line : absl::StrSplit(text, '\n', absl::SkipEmpty())) lines.emplace(line);
    return absl::OkStatus();
  };
  EXPECT_THAT(ExportSave(database, keep), IsOk());
  return lines;
}

int CountBots(Database& database) {
  for (int count = 0;; ++count) {
    const std::string name = "bot-" + std::to_string(count + 1);
    const absl::StatusOr<SavedCharacter> saved = FindSavedCharacter(database, CharacterId(name));
    if (absl::IsNotFound(saved.status())) return count;
    EXPECT_EQ(saved.value().character.name(), name);
    EXPECT_FALSE(saved.value().character.record().data().empty());
  }
}

struct Specimen {
  const char* name;
  std::size_t entities = 0;
  std::size_t runtime_containers = 0;
  std::size_t split_containers = 0;
  int pins = 0;
  std::size_t events = 2;
  // They are named bot-1, bot-2 and so on.
  int characters = 0;
};

void PrintTo(const Specimen& specimen, std::ostream* out) { *out << specimen.name; }

class FormatTest : public testing::TestWithParam<Specimen> {};

TEST_P(FormatTest, OpensAndRecoversWithEveryEntityEventAndHold) {
  const std::string stem = std::string(TESSERA_FORMATS_FOLDER "/") + GetParam().name;
  std::multiset<std::string> expected;
  std::ifstream listing(stem + ".jsonl");
  for (std::string line; std::getline(listing, line);) expected.insert(line);
  ASSERT_EQ(expected.size(), GetParam().entities);

  const std::string copy = NewStoreUrl(Engine::kSqlite);
  std::filesystem::copy_file(stem + ".db", copy);
  EXPECT_EQ(ExportOf(*Must(OpenReader(copy))), expected);
  EXPECT_EQ(CountBots(*Must(OpenReader(copy))), GetParam().characters);
  const std::string backup = NewStoreUrl(Engine::kSqlite);
  ASSERT_THAT(Backup(*Must(OpenReader(copy)), backup), IsOk());
  for (const std::string& source : {copy, backup}) {
    const std::unique_ptr<Database> restored = Must(OpenWriter(":memory:"));
    ASSERT_THAT(Restore(source, *restored), IsOk());
    EXPECT_EQ(ExportOf(*restored), expected);
    EXPECT_EQ(CountBots(*restored), GetParam().characters);
  }

  const std::unique_ptr<Database> database = Must(OpenWriter(copy));
  EXPECT_EQ(ExportOf(*database), expected);
  EXPECT_EQ(Must(ReadEvents(*database, std::nullopt, 10)).size(), GetParam().events);

  Ledger ledger;
  Store store(*database, {.wall_clock = [] { return WallTime(); },
                          .on_change = [&](const auto& change) { ledger.Apply(change); }});
  ASSERT_THAT(store.Apply({}), IsOk());
  std::vector<Command> recovery;
  for (const auto& [id, worker] : ledger.workers()) recovery.emplace_back(command::Fence{id});
  recovery.emplace_back(command::Recover{});
  ASSERT_THAT(store.Apply(recovery), IsOk());
  EXPECT_TRUE(ledger.workers().empty());
  EXPECT_EQ(ledger.world().holds(0).container(), "atlanta");
  EXPECT_EQ(ledger.containers().size(), GetParam().runtime_containers);
  EXPECT_EQ(ledger.cuts().size(), GetParam().split_containers);
  EXPECT_EQ(ledger.world().choices().pins_size(), GetParam().pins);
  EXPECT_EQ(ExportOf(*database), expected);
  EXPECT_EQ(CountBots(*database), GetParam().characters);
}

INSTANTIATE_TEST_SUITE_P(
    Released, FormatTest,
    testing::Values(Specimen{.name = "format_1", .entities = 60},
                    Specimen{.name = "format_2",
                             .entities = 1507,
                             .runtime_containers = 2,
                             .split_containers = 1,
                             .pins = 1},
                    Specimen{.name = "format_3", .entities = 53, .events = 3, .characters = 6}));

}  // namespace
}  // namespace tessera::store
