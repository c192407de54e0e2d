// The example game on real processes: its gold outlasts kills, and its first release's world opens.

#include <filesystem>

#include "tests/e2e/harness/gold_trial.h"
#include "tests/e2e/harness/mesh_test.h"
#include "tests/e2e/harness/saved_gold.h"
#include "tests/unit/sql/test_stores.h"

namespace tessera::e2e {
namespace {

class GoldTest : public MeshTest, public testing::WithParamInterface<store::Engine> {};

TEST_P(GoldTest, TheTotalIsConstantThroughKillsWhileItCrossesSeams) {
  UseStore(store::NewStoreUrl(GetParam()));
  const GoldTrialReport report = RunGoldTrial(*this, {.kills = 4, .travellers = kTravellers});
  EXPECT_GT(report.payments_across_workers, 100);
  EXPECT_GT(report.most_in_outboxes, 0);
}

INSTANTIATE_TEST_SUITE_P(Engines, GoldTest, testing::ValuesIn(store::kEngines),
                         testing::PrintToStringParamName());

using ReleasedWorldTest = MeshTest;

TEST_F(ReleasedWorldTest, OpensWholeAndGetsItsGoldAndItsFerries) {
  std::filesystem::create_directories(data_folder());
  std::filesystem::copy_file(TESSERA_RELEASED_STORE, store_url());
  const Ids ids = SavedIds();
  Set("game.travellers", std::to_string(ids.size()));

  Process& up = Up(2);
  EXPECT_EQ(LiveTravellers(), ids);
  Await("the ferries", [&] { return SavedIds("ferry").size() == 4; });
  Tessera({"stop"});
  EXPECT_EQ(up.AwaitExit(), 0);

  EXPECT_EQ(SavedTravellers(), ids);
  const SavedGold gold = ReadSavedGold(store_url());
  EXPECT_EQ(gold.in_purses + gold.in_outboxes, 100 * ids.size());
}

}  // namespace
}  // namespace tessera::e2e
