#include "tests/sim/workloads/guests.h"

#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "orchestrator/store/characters.h"
#include "orchestrator/store/saved_entities.h"
#include "tests/sim/checkers/checkers.h"
#include "tests/sim/faults.h"

namespace tessera::sim {
namespace {

using namespace std::chrono_literals;
using ClientState = client::Core::State;

constexpr double kSide = 30;
constexpr std::uint64_t kStartingGold = 1000;
// After this, the guests stand still and their links are left alone.
constexpr Duration kPartyLength = 15s;
constexpr double kViewError = 0.06;

constexpr const char* kWorld = R"(
[world]
name = "party"
tick_hz = 20
[grid]
origin = [0, -5, 0]
cell_size = [10, 10, 10]
cells = [3, 1, 1]
[mesh]
hang_timeout_seconds = 4
prepare_timeout_seconds = 5
)";

// The chances are for each tenth of a second.
struct GuestOptions {
  int guests = 0;
  double speed = 0;
  double comings_and_goings = 0;
  double link_faults = 0;
  double gateway_faults = 0;
};

struct Guest {
  std::uint64_t age = 0;
  std::uint64_t gold = kStartingGold;
  double direction = 1;
  // Of the latest visit to have counted.
  std::uint32_t visit = 0;
  std::uint32_t last_number = 0;
  std::uint32_t numbers = 0;
};

// The number is also its command's sequence number.
struct Count {
  std::uint32_t visit = 0;
  std::uint32_t number = 0;
};

struct Gift {
  EntityId to{};
};

// For a guest who may be offline, or may never have logged in.
struct Parcel {
  std::uint32_t guest = 0;
};

std::string NameOfGuest(std::uint64_t number) { return absl::StrCat("guest", number); }

// Every count that any worker's game has seen, whether or not that was rolled back.
using Counts = std::set<std::pair<std::uint32_t, std::uint32_t>>;

void TakeCount(CheckedCluster& cluster, Counts& counts, const Count& count, Guest& guest) {
  if (!counts.emplace(count.visit, count.number).second) {
    cluster.Fail("players", absl::StrCat("command ", count.number, " was applied twice"));
  }
  if (std::exchange(guest.visit, count.visit) != count.visit) guest.last_number = guest.numbers = 0;
  if (std::exchange(guest.last_number, count.number) > count.number) {
    cluster.Fail("players", absl::StrCat("command ", count.number, " was applied out of order"));
  }
  ++guest.numbers;
}

Game MakeParty(CheckedCluster& cluster, WorkerProcess& worker, double speed, Counts& counts) {
  Game game;
  const auto guests = game.AddKind<Guest>("guest");
  const auto coin = game.AddMessage<Gift>("coin", {.durable = true});
  const auto give = game.AddCommand<Gift>("give", {.fields = {{"to", &Gift::to}}});
  const auto post = game.AddCommand<Parcel>("post", {.fields = {{"guest", &Parcel::guest}}});
  const auto count = game.AddCommand<Count>(
      "count", {.fields = {{"visit", &Count::visit}, {"number", &Count::number}}});
  game.AllowSplitting();
  game.Replicate(guests, {.fields = {{"gold", &Guest::gold}}});
  game.AddCharacters(guests, [](Container& home, Login<Guest> login) {
    if (login.first) login.place.position.x = home.RandomFor(login.character).Uniform(0, kSide);
  });
  game.OnSessionOpened([](Container&, Session session) { session.Follow(session.character()); });
  game.OnMessage(guests, coin, [](Container&, Entity<Guest> to, const auto&) { ++to.state.gold; });
  game.OnUndelivered(guests, coin,
                     [](Container&, Entity<Guest> from, const auto&) { ++from.state.gold; });
  const auto pay = [=](Container& container, EntityId from, EntityId to) {
    if (container.Send(coin, from, to)) --container.Find(guests, from)->state.gold;
  };
  game.OnTick([=, &cluster, &worker, &counts](Container& container) {
    for (auto& command : container.Commands(count)) {
      TakeCount(cluster, counts, command.body, container.Find(guests, command.character)->state);
    }
    for (auto& command : container.Commands(give))
      pay(container, command.character, command.body.to);
    for (auto& command : container.Commands(post)) {
      pay(container, command.character, CharacterId(NameOfGuest(command.body.guest)));
    }
    for (auto [id, position, guest] : container.Entities(guests)) {
      cluster.Tell(&Witness::OnEntityTick, worker, id, ++guest.age);
      if (position.x < 0 || position.x > kSide) guest.direction = position.x < 0 ? 1 : -1;
      if (cluster.timeline().now() < kPartyLength) {
        position.x += guest.direction * speed * container.dt();
      }
    }
  });
  return game;
}

// Plays the clients, troubles the gateways, and checks what the clients are told.
class Host final : public Checker {
 public:
  Host(CheckedCluster& cluster, const GuestOptions& options, std::shared_ptr<Counts> counts)
      : Checker(cluster, "players"), options_(options), counts_(std::move(counts)) {
    counts_->clear();
  }

  void OnInspection() override {
    while (cluster().LiveGateways().size() < 2) {
      cluster().StartGateway(absl::StrCat("g", ++gateways_));
    }
    for (Visit& visit : visits_) Listen(visit);
    if (now() >= kPartyLength) return;
    for (int guest = 0; guest < options_.guests; ++guest) Play(NameOfGuest(guest));
    if (random().Chance(options_.gateway_faults)) TroubleGateway();
  }

  void OnCalm() override {
    const auto has_converged = [&] { return FindFault().empty(); };
    if (!cluster().RunUntil(has_converged, 40s)) Fail(FindFault());
  }

 private:
  // One login, and its session.
  struct Visit {
    std::uint32_t number = 0;
    std::string guest;
    ClientProcess* client = nullptr;
    // Its counts that are not known to be settled.
    std::set<client::Sequence> waiting;
    std::uint32_t applied = 0;
    bool logged_out = false;
    // Something has been done to its own link.
    bool troubled = false;
    bool reconnected = false;
    bool rolled_back = false;
  };

  struct Truth {
    Vec3 position;
    Guest guest;
    v1::Character character;
  };

  Random& random() { return cluster().timeline().random(); }

  void Play(const std::string& guest) {
    Visit*& latest = latest_[guest];
    const bool is_away = latest == nullptr || latest->client->state() == ClientState::kEnded;
    if (random().Chance(is_away ? 0.1 : options_.comings_and_goings / 3)) {
      latest = &visits_.emplace_back(Visit{static_cast<std::uint32_t>(visits_.size() + 1), guest,
                                           &cluster().StartClient(guest, {})});
      latest->troubled = random().Chance(0.2);
      if (latest->troubled) latest->client->SkipFrames(0.9);
    }
    if (is_away) return;
    SendCommands(*latest);
    ClientProcess& client = *latest->client;
    if (random().Chance(options_.comings_and_goings)) {
      latest->logged_out = true;
      client.LogOut();
    } else if (random().Chance(options_.link_faults)) {
      latest->troubled = true;
      random().Chance(0.5) ? client.Cut() : client.Vanish();
      client.After(cluster().timeline().Between(0s, 3s), [&client] { client.Resume(); });
    }
  }

  void SendCommands(Visit& visit) {
    ClientProcess& client = *visit.client;
    const auto next = static_cast<std::uint32_t>(client.settled() + client.unsettled() + 1);
    if (client.SendPacked("count", Count{visit.number, next})) visit.waiting.insert(next);
    const EntityId other = CharacterId(NameOfGuest(random().Below(options_.guests)));
    if (random().Chance(0.3) && client.view().Contains(other)) client.SendPacked("give", other);
    if (random().Chance(0.1)) {
      client.SendPacked("post", static_cast<std::uint32_t>(random().Below(options_.guests + 1)));
    }
  }

  void TroubleGateway() {
    GatewayProcess& gateway = *cluster().LiveGateways()[random().Below(2)];
    const Duration length = cluster().timeline().Between(20ms, kLongestFault);
    const auto& workers = cluster().all_workers();
    const WorkerProcess& worker = *workers[random().Below(workers.size())];
    const std::vector<Task> troubles = {
        [&] { gateway.Kill(); },
        [&] { gateway.Kill(/*silently=*/true); },
        [&] { gateway.Drain(); },
        [&] { gateway.Pause(length); },
        [&] { cluster().network().ResetStreamsOf(gateway); },
        [&] { cluster().network().Cut(gateway, worker, length); },
        [&] { cluster().network().Cut(worker, gateway, length); },
        [&] { cluster().network().Cut(cluster().leader(), gateway, length); }};
    troubles[random().Below(troubles.size())]();
  }

  void Listen(Visit& visit) {
    for (const client::Notice& notice : visit.client->TakeNotices()) {
      if (const auto* rejected = std::get_if<client::Rejected>(&notice)) {
        visit.waiting.erase(rejected->sequence);
        const bool was_seen = counts_->contains({visit.number, rejected->sequence});
        if (was_seen && rejected->reason != Rejection::kRolledBack) Fail("a rejected command ran");
      } else if (const auto* closed = std::get_if<client::Closed>(&notice)) {
        CheckClose(visit, *closed);
      } else if (std::holds_alternative<client::RolledBack>(notice)) {
        visit.rolled_back = true;
        if (!visit.reconnected && !HasLostAWorker()) Fail("a rollback was told without a crash");
      }
    }
    while (!visit.waiting.empty() && *visit.waiting.begin() <= visit.client->settled()) {
      const client::Sequence number = visit.waiting.extract(visit.waiting.begin()).value();
      if (!counts_->contains({visit.number, number})) Fail("command ", number, " vanished");
      ++visit.applied;
    }
  }

  bool HasLostAWorker() {
    return std::ranges::any_of(cluster().all_workers(), [&](const auto& worker) {
      return worker->id() != kNoWorker && !ledger().IsLiving(worker->id()) &&
             !ledger().HasFinished(worker->id());
    });
  }

  // Nothing that befalls a worker ends a connection that has been welcomed.
  void CheckClose(Visit& visit, const client::Closed& closed) {
    const CloseReason reason = closed.reason;
    const bool was_joining = closed.text.starts_with("no worker has brought");
    const bool has_rival = std::ranges::count(visits_, visit.guest, &Visit::guest) > 1;
    const bool is_troubled = visit.troubled || options_.gateway_faults > 0;
    const bool is_fair = (IsResumable(reason) && (is_troubled || was_joining)) ||
                         reason == CloseReason::kWorldStopping ||
                         (reason == CloseReason::kLoggedOut && visit.logged_out) ||
                         (reason == CloseReason::kReplaced && has_rival) ||
                         (reason == CloseReason::kExpired && visit.reconnected);
    if (!is_fair) Fail(visit.guest, " was closed as ", std::string(NameOf(reason)));
    visit.reconnected = true;
  }

  std::map<EntityId, Truth> ListTruth() {
    std::map<EntityId, Truth> truth;
    for (const WorkerProcess* worker : LivingWorkers()) {
      for (const ContainerKey container : worker->OpenContainers()) {
        if (IsHome(container)) continue;
        worker->core()->simulation().VisitEntities(container, [&](const auto& entity) {
          truth[entity.id].position = entity.position;
          if (entity.traits != nullptr) truth[entity.id].character = entity.traits->character();
          std::memcpy(&truth[entity.id].guest, entity.state.data(), sizeof(Guest));
          return true;
        });
      }
    }
    return truth;
  }

  std::string FindFault(const Visit& visit, const std::map<EntityId, Truth>& truth) {
    const ClientProcess& client = *visit.client;
    const auto own = truth.find(client.character());
    if (client.state() != ClientState::kPlaying || own == truth.end()) return "is not playing";
    if (visit.logged_out) return "has not been logged out";
    if (client.unsettled() > 0 || !visit.waiting.empty()) return "has unsettled commands";
    const std::uint32_t kept =
        own->second.guest.visit == visit.number ? own->second.guest.numbers : 0;
    if (!visit.rolled_back && kept != visit.applied) return "lost commands, and was not told";
    if (client.view().size() != truth.size()) return "sees too many or too few";
    for (const auto& [id, real] : truth) {
      const auto seen = client.view().Find(id, static_cast<double>(Raw(client.view().tick())));
      if (!seen || Length(seen->position - real.position) > kViewError ||
          seen->fields.Number("gold") != static_cast<double>(real.guest.gold)) {
        return "has a view that is not the truth";
      }
    }
    return "";
  }

  // Empty if there is none.
  std::string FindFault() {
    const std::map<EntityId, Truth> truth = ListTruth();
    std::set<EntityId> played;
    for (const Visit& visit : visits_) {
      if (visit.client->state() == ClientState::kEnded) continue;
      const std::string fault = FindFault(visit, truth);
      if (!fault.empty()) return absl::StrCat(visit.guest, " in visit ", visit.number, " ", fault);
      if (!played.insert(visit.client->character()).second) return visit.guest + " has two clients";
    }
    for (const WorkerProcess* worker : LivingWorkers()) {
      if (worker->core()->Stats().mail.waiting > 0) return "coins are still in the post";
    }
    for (const auto& [id, real] : truth) {
      if (!played.contains(id)) return "nobody plays " + real.character.ShortDebugString();
    }
    return "";
  }

  const GuestOptions options_;
  const std::shared_ptr<Counts> counts_;
  std::deque<Visit> visits_;
  std::map<std::string, Visit*> latest_;
  int gateways_ = 0;
};

// The guests' gold is conserved, and the store can always find each of them by id.
class Auditor final : public Checker {
 public:
  explicit Auditor(CheckedCluster& cluster) : Checker(cluster, "characters") {}

  void OnCommit(const Stored& /*before*/, const Stored& /*after*/) override {
    for (const auto& [id, saved] : ListSaved()) {
      const auto found = store::FindSavedCharacter(cluster().disk().truth(), id);
      if (!found.ok()) return Fail(MessageOf(found.status()));
      if (found->hops != saved.hops || found->character.SerializeAsString() != saved.character) {
        Fail("the store found a stale copy of ", found->character.name());
      }
    }
  }

  void OnStopped() override {
    std::uint64_t gold = 0;
    const std::map<EntityId, Saved> guests = ListSaved();
    for (const auto& [id, saved] : guests) gold += saved.gold;
    if (gold != guests.size() * kStartingGold) Fail(guests.size(), " guests have ", gold, " gold");
  }

 private:
  struct Saved {
    Hops hops = 0;
    std::uint64_t gold = 0;
    std::string character;
  };

  std::map<EntityId, Saved> ListSaved() {
    std::map<EntityId, Saved> guests;
    const absl::Status status =
        cluster().VisitSaved([&](ContainerKey, const v1::EntityBlock& block, std::size_t row) {
          if (block.presence() == v1::PRESENCE_ENDED) return absl::OkStatus();
          TESSERA_ASSIGN_OR_RETURN(const v1::Traits traits, store::ReadTraits(block, row));
          guests[IdAt(block, row)] = {HopsAt(block, row), ColumnAt<Guest>(block.states(), row).gold,
                                      traits.character().SerializeAsString()};
          return absl::OkStatus();
        });
    if (!status.ok()) Fail(MessageOf(status));
    return guests;
  }
};

class Guests final : public Workload {
 public:
  explicit Guests(const GuestOptions& options) : options_(options) {}

  std::string WorldFile() const override { return kWorld; }

  void Adjust(v1::WorldSpec& world) const override {
    world.mutable_players()->set_frame_hz(10);
    world.mutable_players()->set_linger_seconds(2);
  }

  Game MakeGame(CheckedCluster& cluster, WorkerProcess& worker) const override {
    return MakeParty(cluster, worker, options_.speed, *counts_);
  }

  std::vector<std::unique_ptr<Witness>> MakeCheckers(CheckedCluster& cluster) const override {
    std::vector<std::unique_ptr<Witness>> checkers;
    checkers.push_back(std::make_unique<Host>(cluster, options_, counts_));
    checkers.push_back(std::make_unique<Auditor>(cluster));
    return checkers;
  }

  std::uint64_t AgeOf(const v1::EntityBlock& block, std::size_t row) const override {
    return ColumnAt<Guest>(block.states(), row).age;
  }

  Duration LongestStandstill() const override { return Duration::max(); }

  std::vector<std::string> AnotherGeometry(Random& random) const override {
    const int cells = 1 + static_cast<int>(random.Below(4));
    return {absl::StrFormat("grid.cells=[%d,1,1]", cells),
            absl::StrFormat("grid.cell_size=[%f,10,10]", kSide / cells)};
  }

 private:
  const GuestOptions options_;
  const std::shared_ptr<Counts> counts_ = std::make_shared<Counts>();
};

}  // namespace

std::shared_ptr<const Workload> ChooseGuests(Random& random) {
  return std::make_shared<Guests>(
      GuestOptions{.guests = 1 + static_cast<int>(random.Below(5)),
                   .speed = random.Chance(0.2) ? 0 : random.Uniform(1, 40),
                   .comings_and_goings = random.Chance(0.6) ? random.Uniform(0, 0.05) : 0,
                   .link_faults = random.Chance(0.5) ? random.Uniform(0, 0.05) : 0,
                   .gateway_faults = random.Chance(0.5) ? random.Uniform(0, 0.05) : 0});
}

}  // namespace tessera::sim
