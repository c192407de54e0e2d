#include "tests/e2e/harness/gold_trial.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "examples/caravans/traveller.h"
#include "tests/e2e/harness/must.h"
#include "tests/e2e/harness/saved_gold.h"

namespace tessera::e2e {
namespace {

constexpr int kWorkers = 3;
// Before each kill, this many more payments have set out from one worker for another.
constexpr std::size_t kPaymentsPerKill = 50;
constexpr double kChanceOfBothEnds = 0.25;

class GoldTrial {
 public:
  GoldTrial(Mesh& mesh, const GoldTrialOptions& options)
      : mesh_(mesh), options_(options), random_(options.seed) {
    report_.gold = std::uint64_t{caravans::kStartingGold} * options.travellers;
  }

  GoldTrialReport Run() {
    Start();
    while (kills_ < options_.kills) {
      const PaymentRoute route = AwaitTrade();
      const bool buyer_first = random_.Chance(0.5);
      Kill(buyer_first ? route.from : route.to);
      if (kills_ < options_.kills && random_.Chance(kChanceOfBothEnds)) {
        Kill(buyer_first ? route.to : route.from);
      }
    }
    AwaitTrade();
    LetPaymentsArrive();
    report_.payments_across_workers = crossed_.size();
    return report_;
  }

 private:
  void Start() {
    mesh_.Set("game.travellers", absl::StrCat(options_.travellers));
    mesh_.Set("game.trades_per_second", absl::StrCat(options_.trades_per_second));
    // A new worker must be given its share soon, or a few kills would leave one with everything.
    mesh_.Set("planner.interval_seconds", "0.2");
    mesh_.Set("planner.cooldown_seconds", "0.5");
    mesh_.Set("planner.max_moves", "64");
    orchestrator_ = &mesh_.StartOrchestrator(kWorkers);
    for (int number = 1; number <= kWorkers; ++number) StartWorker(absl::StrCat("w", number));
    mesh_.AwaitState("the seed", [](const State& state) {
      return state.phase() == "running" && !state.leases().empty();
    });
  }

  void StartWorker(const std::string& name) { workers_[name] = &mesh_.StartWorker(name); }

  void Kill(const std::string& name) {
    workers_.at(name)->Kill();
    ++kills_;
    Count();
    StartWorker(name);
  }

  // Returns the route of a payment that has just set out.
  PaymentRoute AwaitTrade() {
    const std::size_t enough = crossed_.size() + kPaymentsPerKill;
    Await("payments between workers", [&] {
      Count();
      return crossed_.size() >= enough && AreAllReady();
    });
    return newest_;
  }

  bool AreAllReady() {
    const State state = mesh_.GetState();
    return std::ranges::all_of(workers_, [&](const auto& entry) {
      const v1::WorkerState* worker = FindWorker(state, entry.first);
      return worker != nullptr && std::cmp_equal(worker->pid(), entry.second->pid());
    });
  }

  void LetPaymentsArrive() {
    mesh_.Tessera({"stop"});
    orchestrator_->AwaitExit();
    mesh_.Set("game.trades_per_second", "0");
    mesh_.Up(kWorkers);
    Await("every payment to arrive", [&] { return Count().in_outboxes == 0; });
  }

  SavedGold Count() {
    SavedGold saved = ReadSavedGold(mesh_.store_url());
    if (std::cmp_not_equal(saved.travellers, options_.travellers) ||
        saved.in_purses + saved.in_outboxes != report_.gold) {
      throw std::runtime_error(absl::StrCat("after ", kills_, " kills, ", saved.travellers,
                                            " travellers have ", saved.in_purses, " in purses and ",
                                            saved.in_outboxes, " in outboxes, of ", report_.gold));
    }
    ++report_.counts;
    report_.most_in_outboxes = std::max(report_.most_in_outboxes, saved.in_outboxes);
    for (const auto& [payment, route] : saved.crossing) {
      if (crossed_.insert(payment).second) newest_ = route;
    }
    return saved;
  }

  Mesh& mesh_;
  const GoldTrialOptions options_;
  Random random_;
  Process* orchestrator_ = nullptr;
  std::map<std::string, Process*> workers_;
  int kills_ = 0;
  std::set<PaymentKey> crossed_;
  PaymentRoute newest_;
  GoldTrialReport report_;
};

}  // namespace

GoldTrialReport RunGoldTrial(Mesh& mesh, const GoldTrialOptions& options) {
  return GoldTrial(mesh, options).Run();
}

}  // namespace tessera::e2e
