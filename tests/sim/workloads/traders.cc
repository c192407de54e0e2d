#include "tests/sim/workloads/traders.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_format.h"
#include "tests/sim/checkers/checkers.h"
#include "tests/sim/unapplied_letters.h"
#include "worker/mail/mailbox.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;

constexpr int kTraders = 12;
constexpr int kHermits = 3;
constexpr std::int64_t kPurse = 1000;
constexpr std::int64_t kAllGold = kTraders * kPurse;
constexpr double kSide = 30;
// The market closes after the last fault has begun, so that the mail can settle.
constexpr Duration kClosingTime = 18s;

constexpr std::string_view kWorld = R"(
[world]
name = "market"
tick_hz = 20
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 10]
cells = [3, 1, 3]
[[container]]
scope = "cellar"
id = "hall"
center = [0, 0, 0]
size = [10, 10, 10]
[mesh]
hang_timeout_seconds = 4
prepare_timeout_seconds = 5
idle_seconds = 1
)";

struct Options {
  // Chances a second for each trader.
  double jumps = 0;
  double payments = 0;
  double greetings = 0;
  double deaths = 0;
  double save_seconds = 0;
  // Only some runs go on until the receipts have expired, since that takes long.
  bool awaits_expiry = false;
};

// A trader's dealings with one other. They are rolled back with it, so they show what a history
// that survives has seen.
struct Account {
  std::uint32_t payments_sent = 0;
  std::uint32_t payments_received = 0;
  std::uint32_t greetings_sent = 0;
  std::uint32_t greetings_received = 0;
  MessageId last_greeting{};
};

struct Trader {
  std::int64_t gold = 0;
  std::array<Account, kTraders> accounts;
};

// Of every message.
struct Body {
  std::int64_t gold = 0;
  std::uint64_t serial = 0;
};

// The seeded traders, in order of id.
using Roster = std::vector<EntityId>;

Vec3 Anywhere(Random& random) { return {random.Uniform(0, kSide), 0, random.Uniform(0, kSide)}; }

// The game's hooks each hold a copy.
class Market {
 public:
  Market(Game& game, CheckedCluster& cluster, const Options& options, const Roster& roster)
      : cluster_(cluster),
        options_(options),
        roster_(roster),
        trader_(game.AddKind<Trader>("trader",
                                     {.save_seconds = options.save_seconds, .findable = false})),
        hermit_(game.AddKind<Trader>("hermit", {.findable = false, .keeps_loaded = false})),
        bank_(game.AddPlaceless<Trader>("bank", {.keeps_loaded = false})),
        payment_(game.AddMessage<Body>("payment", {.durable = true})),
        bequest_(game.AddMessage<Body>("bequest", {.durable = true})),
        greeting_(game.AddMessage<Body>("greeting")) {
    game.OnSeed(std::bind_front(&Market::Seed, *this));
    game.OnTick(std::bind_front(&Market::Tick, *this));
    for (const Kind<Trader> kind : {trader_, hermit_}) {
      game.OnMessage(kind, payment_, std::bind_front(&Market::OnPayment, *this));
      game.OnMessage(kind, greeting_, std::bind_front(&Market::OnGreeting, *this));
      game.OnUndelivered(kind, payment_, std::bind_front(&Market::OnRefund, *this));
      game.OnUndelivered(kind, bequest_, std::bind_front(&Market::OnRefund, *this));
    }
    game.OnMessage(bank_, bequest_, [](Container&, Entity<Trader> self, const auto& message) {
      self.state.gold += message.body.gold;
    });
  }

 private:
  void Seed(Seeder& seeder) const {
    Random random(cluster_.setup().seed);
    for (int index = 0; index < kTraders; ++index) {
      const Kind<Trader> kind = index < kHermits ? hermit_ : trader_;
      if (const auto id = seeder.Spawn(kind, Anywhere(random), {.gold = kPurse})) {
        cluster_.Tell(&Witness::OnSpawn, *id);
      }
    }
  }

  void Tick(Container& container) const {
    if (roster_.empty() || cluster_.timeline().now() > kClosingTime) return;
    for (const Entity<Trader> self : container.Entities(hermit_)) {
      if (!container.scope().is_public()) continue;
      container.Teleport(self.id, {.scope = {"cellar", Raw(self.id)}});
      Trade(container, self);
    }
    for (const Entity<Trader> self : container.Entities(trader_)) Trade(container, self);
  }

  void Trade(Container& container, Entity<Trader> self) const {
    Random random = container.RandomFor(self.id);
    const auto happens = [&](double rate) { return random.Chance(rate * container.dt()); };
    const auto pay = [&](MessageType<Body> type, const Addressee& to, const Body& body) {
      const bool sent = container.Send(type, self.id, to, body).has_value();
      if (sent) self.state.gold -= body.gold;
      return sent;
    };
    const EntityId other = roster_[random.Below(kTraders)];
    Account& account = AccountWith(other, self.state);
    if (happens(options_.jumps)) self.position = Anywhere(random);
    if (happens(options_.payments) && pay(payment_, other, {3, account.payments_sent + 1})) {
      ++account.payments_sent;
    }
    // Only a bank takes these.
    if (happens(options_.payments / 4)) pay(bequest_, other, {.gold = 7});
    if (happens(options_.greetings) && pay(greeting_, other, {0, account.greetings_sent + 1})) {
      ++account.greetings_sent;
    }
    if (happens(0.2)) container.Sleep(self.id, {.seconds = 1});
    if (happens(options_.deaths) && pay(bequest_, BankOf(self.id), {.gold = self.state.gold})) {
      container.Despawn(self.id);
      cluster_.Tell(&Witness::OnDespawn, self.id);
    }
  }

  void OnPayment(Container&, Entity<Trader> self, const Message<Body>& message) const {
    self.state.gold += message.body.gold;
    if (message.body.serial != ++AccountWith(message.from, self.state).payments_received) {
      cluster_.Fail("messages", "a payment came twice or out of order, or one was lost");
    }
  }

  void OnGreeting(Container&, Entity<Trader> self, const Message<Body>& message) const {
    Account& account = AccountWith(message.from, self.state);
    if (message.id <= std::exchange(account.last_greeting, message.id)) {
      cluster_.Fail("messages", "a greeting came twice or out of order");
    }
    if (message.body.serial != ++account.greetings_received && !HasCrashed()) {
      cluster_.Fail("messages", "a greeting was lost, though no worker crashed");
    }
  }

  void OnRefund(Container& container, Entity<Trader> self, const Undelivered<Body>& failed) const {
    if (failed.cause == MessageFailure::kGone && cluster_.stored().ages.contains(failed.to)) {
      cluster_.Fail("messages", "a durable message failed before its recipient's end was saved");
    }
    if (failed.sender_despawned) {
      container.Send(bequest_, self.id, BankOf(self.id), failed.body);
    } else {
      self.state.gold += failed.body.gold;
    }
  }

  bool HasCrashed() const {
    const v1::WorldRecord& world = cluster_.stored().ledger.world();
    return std::cmp_greater(world.fences(), world.finished_workers_size());
  }

  Addressee BankOf(EntityId id) const { return bank_.Named(Raw(id) % 2 == 0 ? "east" : "west"); }

  Account& AccountWith(EntityId other, Trader& trader) const {
    return trader.accounts.at(std::ranges::find(roster_, other) - roster_.begin());
  }

  CheckedCluster& cluster_;
  const Options& options_;
  const Roster& roster_;
  Kind<Trader> trader_;
  Kind<Trader> hermit_;
  Placeless<Trader> bank_;
  MessageType<Body> payment_;
  MessageType<Body> bequest_;
  MessageType<Body> greeting_;
};

// Gold is neither made nor lost, and in the end no mail is left.
class Auditor final : public Checker {
 public:
  Auditor(CheckedCluster& cluster, const Options& options, Roster& roster)
      : Checker(cluster, "gold"), options_(options), roster_(roster) {}

  void OnCommit(const Stored& /*before*/, const Stored& after) override {
    if (!after.ledger.world().seeded()) return;
    if (roster_.empty()) {
      for (const auto& [id, age] : after.ages) roster_.push_back(id);
      std::ranges::sort(roster_);
    }
    UnappliedLetters letters;
    saved_gold_.clear();
    const absl::Status status =
        cluster().VisitSaved([&](ContainerKey, const v1::EntityBlock& block, std::size_t row) {
          letters.Add(block, row);
          if (block.presence() != v1::PRESENCE_ENDED) {
            saved_gold_[IdAt(block, row)] = ColumnAt<Trader>(block.states(), row).gold;
          }
          return absl::OkStatus();
        });
    if (!status.ok()) Fail(status.message());
    in_outboxes_ = 0;
    for (const v1::Letter& letter : letters.List()) {
      in_outboxes_ += ColumnAt<Body>(letter.body(), 0).gold;
    }
    const std::int64_t total = Sum(saved_gold_) + in_outboxes_;
    if (total != kAllGold) Fail("the store holds ", total, " gold, not ", kAllGold);
  }

  void OnCalm() override {
    const auto is_over = [&] {
      return now() > kClosingTime && now() % 500ms == 0s && in_outboxes_ == 0 && !HasMail() &&
             cluster().IsSettled();
    };
    if (!cluster().RunUntil(is_over, 120s)) return Fail("some mail is never done with");
    // Those that are not live rest as they were saved.
    Purses gold = saved_gold_;
    VisitLive([&](const worker::EntitySample& entity) {
      if (entity.presence == v1::PRESENCE_ENDED) return;
      std::memcpy(&gold[entity.id], entity.state.data(), sizeof(Trader::gold));
    });
    if (Sum(gold) != kAllGold) Fail("the world holds ", Sum(gold), " gold, not ", kAllGold);
  }

 private:
  using Purses = std::map<EntityId, std::int64_t>;

  static std::int64_t Sum(const Purses& purses) {
    std::int64_t total = 0;
    for (const auto& [id, gold] : purses) total += gold;
    return total;
  }

  void VisitLive(absl::FunctionRef<void(const worker::EntitySample&)> visit) const {
    for (const WorkerProcess* process : LivingWorkers()) {
      for (const ContainerKey container : process->OpenContainers()) {
        process->core()->simulation().VisitEntities(container, [&](const auto& entity) {
          visit(entity);
          return true;
        });
      }
    }
  }

  bool HasMail() const {
    bool found = false;
    VisitLive([&](const worker::EntitySample& entity) {
      if (entity.traits == nullptr) return;
      found |= options_.awaits_expiry ? entity.traits->has_mailbox()
                                      : worker::IsUnsettled(entity.traits->mailbox());
    });
    return found;
  }

  const Options& options_;
  Roster& roster_;
  Purses saved_gold_;
  std::int64_t in_outboxes_ = 0;
};

// It serves one run.
class TraderWorkload final : public Workload {
 public:
  explicit TraderWorkload(const Options& options) : options_(options) {}

  std::string WorldFile() const override { return std::string(kWorld); }

  Game MakeGame(CheckedCluster& cluster, WorkerProcess& /*worker*/) const override {
    Game game;
    const Market market(game, cluster, options_, roster_);
    return game;
  }

  std::vector<std::unique_ptr<Witness>> MakeCheckers(CheckedCluster& cluster) const override {
    std::vector<std::unique_ptr<Witness>> checkers;
    checkers.push_back(std::make_unique<Auditor>(cluster, options_, roster_));
    return checkers;
  }

  std::optional<std::size_t> SeededEntities() const override { return kTraders; }
  Duration LongestStandstill() const override { return Duration::max(); }

  std::vector<std::string> AnotherGeometry(Random& random) const override {
    const int cells = 1 + static_cast<int>(random.Below(4));
    return {absl::StrFormat("grid.cells=[%d,1,3]", cells),
            absl::StrFormat("grid.cell_size=[%f,10,10]", kSide / cells)};
  }

 private:
  const Options options_;
  mutable Roster roster_;
};

}  // namespace

std::shared_ptr<const Workload> ChooseTraders(Random& random) {
  return std::make_shared<TraderWorkload>(
      Options{.jumps = random.Uniform(0, random.Chance(0.3) ? 20 : 1),
              .payments = random.Uniform(0, random.Chance(0.5) ? 2 : 0.2),
              .greetings = random.Uniform(0, random.Chance(0.5) ? 4 : 0.2),
              .deaths = random.Chance(0.7) ? random.Uniform(0, 0.1) : 0,
              .save_seconds = random.Chance(0.2) ? 3.0 : 0.0,
              .awaits_expiry = random.Chance(0.15)});
}

}  // namespace tessera::sim
