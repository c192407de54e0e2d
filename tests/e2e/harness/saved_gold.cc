#include "tests/e2e/harness/saved_gold.h"

#include <vector>

#include "examples/caravans/trade.h"
#include "orchestrator/store/export.h"
#include "orchestrator/store/records.h"
#include "orchestrator/store/sql/open.h"
#include "tests/e2e/harness/must.h"
#include "tests/sim/unapplied_letters.h"

namespace tessera::e2e {
namespace {

// The name of each container's living owner.
std::map<ContainerKey, std::string> OwnersIn(const v1::LedgerChange& ledger) {
  std::map<ContainerKey, std::string> owners;
  for (const v1::WorkerRecord& worker : ledger.workers()) {
    if (worker.fenced()) continue;
    for (const v1::LeaseRecord& lease : ledger.leases()) {
      if (lease.worker() != worker.id() || lease.stage() != v1::LEASE_STAGE_GRANTED) continue;
      owners[ContainerKey{lease.container()}] = worker.name();
    }
  }
  return owners;
}

class GoldCounter {
 public:
  explicit GoldCounter(const v1::LedgerChange& ledger) : owners_(OwnersIn(ledger)) {}

  void Add(ContainerKey container, const v1::EntityBlock& block, std::size_t row) {
    if (block.kind() != "traveller") return;
    letters_.Add(block, row);
    if (block.presence() == v1::PRESENCE_ENDED) return;
    ++gold_.travellers;
    gold_.in_purses += ColumnAt<caravans::Traveller>(block.states(), row).gold;

    const std::uint64_t id = Raw(IdAt(block, row));
    worker_of_[id] = owners_[container];
    v1::Traits traits;
    traits.ParseFromString(std::string(TraitsAt(block, row)));
    for (const v1::Channel& channel : traits.mailbox().channels()) {
      for (const v1::Letter& letter : channel.letters()) {
        if (IsPayment(letter)) seller_of_[{id, letter.number()}] = channel.to();
      }
    }
  }

  SavedGold Finish() {
    for (const v1::Letter& letter : letters_.List()) {
      if (!IsPayment(letter)) continue;
      gold_.in_outboxes += ColumnAt<caravans::Payment>(letter.body(), 0).gold;
    }
    for (const auto& [payment, seller] : seller_of_) {
      const PaymentRoute route{worker_of_[payment.buyer], worker_of_[seller]};
      if (route.from.empty() || route.to.empty() || route.from == route.to) continue;
      gold_.crossing[payment] = route;
    }
    return std::move(gold_);
  }

 private:
  static bool IsPayment(const v1::Letter& letter) { return letter.type() == "payment"; }

  std::map<ContainerKey, std::string> owners_;
  std::map<std::uint64_t, std::string> worker_of_;
  std::map<PaymentKey, std::uint64_t> seller_of_;
  UnappliedLetters letters_;
  SavedGold gold_;
};

}  // namespace

SavedGold ReadSavedGold(const std::string& store_url) {
  const std::unique_ptr<store::Database> database = Must(store::OpenReader(store_url));
  SavedGold gold;
  Must(database->Read([&]() -> absl::Status {
    TESSERA_ASSIGN_OR_RETURN(const v1::LedgerChange ledger, store::ReadLedger(*database));
    GoldCounter counter(ledger);
    const auto add = [&](ContainerKey container, const v1::EntityBlock& block, std::size_t row) {
      counter.Add(container, block, row);
      return absl::OkStatus();
    };
    TESSERA_RETURN_IF_ERROR(store::VisitSavedEntities(*database, add));
    gold = counter.Finish();
    return absl::OkStatus();
  }));
  return gold;
}

}  // namespace tessera::e2e
