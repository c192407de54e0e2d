// Seeded runs under random faults, and proof that each checker can fail.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "absl/strings/match.h"
#include "tests/sim/trial.h"

namespace tessera::sim {
namespace {

TEST(SeedsTest, EveryPromiseHoldsUnderRandomFaults) {
  for (std::uint64_t seed = 1; seed <= TESSERA_SEEDS; ++seed) {
    const TrialResult result = RunTrial(seed);
    if (result.failure) ADD_FAILURE() << Describe(*result.failure, seed) << '\n' << result.story;
  }
}

TEST(SeedsTest, ASeedReplaysTheSameStory) {
  for (std::uint64_t seed = 1; seed <= TESSERA_SEEDS / 10; ++seed) {
    EXPECT_EQ(RunTrial(seed).story, RunTrial(seed).story) << "seed " << seed;
  }
}

TEST(SeedsTest, AFailureNamesTheCommandThatReplaysIt) {
  EXPECT_THAT(Describe({"conservation", "entity 5 is live twice"}, 1234),
              ::testing::HasSubstr("./dev simulate 1234"));
}

struct BrokenRule {
  const char* name;
  Sabotage sabotage;
  const char* checker;
  const char* message;
};

class BrokenRuleTest : public ::testing::TestWithParam<BrokenRule> {};

TEST_P(BrokenRuleTest, IsCaughtByItsChecker) {
  const BrokenRule& rule = GetParam();
  std::string message;
  for (std::uint64_t seed = 1; seed <= 100 && !absl::StrContains(message, rule.message); ++seed) {
    message = RunTrial(seed, rule.sabotage, rule.checker).failure.value_or(Failure()).message;
  }
  EXPECT_THAT(message, ::testing::HasSubstr(rule.message));
}

INSTANTIATE_TEST_SUITE_P(
    Sabotage, BrokenRuleTest,
    ::testing::Values(
        BrokenRule{"UnstoredEpochs", Sabotage::kEpochsAreNotStored, "one owner", "before it was"},
        BrokenRule{"LostEntities", Sabotage::kJournalsAreDropped, "conservation", "was lost"},
        BrokenRule{"DoubledEntities", Sabotage::kJournalsAreDropped, "conservation", "twice"},
        BrokenRule{"EmptyLastSaves", Sabotage::kLastSavesAreEmpty, "no planned loss", "entity"},
        BrokenRule{"WaitingTicks", Sabotage::kTicksWaitForTheOrchestrator, "off the tick path",
                   "stopped ticking"},
        BrokenRule{"WrongProbes", Sabotage::kProbesAlwaysFail, "off the tick path", "evicted"},
        BrokenRule{"UnstoredEvents", Sabotage::kEventsAreNotStored, "saves and events", "count"},
        BrokenRule{"DroppedLoads", Sabotage::kLoadsAreDropped, "settles", "did not settle"}),
    [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace tessera::sim
