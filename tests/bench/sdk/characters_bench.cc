// Times logins and lookups in worlds with few and many offline characters. The whole mesh runs on
// one thread, so each time covers the orchestrator, its store, the workers, gateways and clients.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "orchestrator/store/characters.h"
#include "orchestrator/store/saved_entities.h"
#include "tessera/tessera.h"
#include "testing/lockstep_cluster.h"

namespace tessera {
namespace {

using ClientState = client::Core::State;

constexpr int kStorm = 2000;
constexpr std::size_t kCells = 4;
constexpr const char* kWorld = R"(
[world]
tick_hz = 30
[grid]
origin = [0, -5, 0]
cell_size = [100, 10, 100]
cells = [4, 1, 1]
)";

std::string NameOf(std::int64_t number) { return absl::StrCat("player", number); }

// Its sessions are not placed, so no time goes on views.
Game MakeGame() {
  Game game;
  game.AddCharacters(game.AddKind<int>("hero"), [](Container& home, Login<int> login) {
    login.place.position = {home.RandomFor(login.character).Uniform(0, 400), 0, 50};
  });
  return game;
}

// The image of a home, for another character.
v1::Batch Renamed(v1::Batch home, std::int64_t number) {
  const EntityId character = CharacterId(NameOf(number));
  home.set_container(Raw(HomeContainerOf(character)));
  for (v1::EntityBlock& block : *home.mutable_blocks()) {
    const bool is_mark = block.kind() == kCreationMarkKind;
    const EntityId id = is_mark ? MintedId(kNoWorker, 1'000'000, number) : character;
    block.set_ids(&id, sizeof(id));
    if (is_mark) continue;
    v1::Traits traits = store::ReadTraits(block, 0).value();
    traits.mutable_character()->set_name(NameOf(number));
    block.clear_traits();
    block.clear_trait_ends();
    AppendTraits(traits.SerializeAsString(), 1, block);
  }
  return home;
}

class Town {
 public:
  explicit Town(std::int64_t offline) {
    cluster_.Connect("founder", {}).LogOut();
    AwaitHomesShelved();
    store::Database& database = cluster_.disk().truth();
    const absl::Status status = database.Write([&] { return CopyFounder(database, offline); });
    if (!status.ok()) throw testing::Error(MessageOf(status));
    cluster_.Restart(nullptr);
  }

  sim::LockstepCluster& cluster() { return cluster_; }
  std::size_t leases() { return cluster_.core().mesh().ledger().leases().size(); }

  void AwaitHomesShelved() {
    cluster_.StepUntil([&] { return leases() > kCells; }, "wake a home");
    cluster_.StepUntil([&] { return leases() == kCells; }, "shelve its homes");
  }

 private:
  // The store is left as it would be had they all logged in and out.
  static absl::Status CopyFounder(store::Database& database, std::int64_t copies) {
    const ContainerKey first = HomeContainerOf(CharacterId("founder"));
    TESSERA_ASSIGN_OR_RETURN(const v1::Batch original,
                             store::ReadImage(database, store::Shelf::Home(first), first));
    store::Shelves shelves(database);
    // Well above the blobs that the running store will write before it opens again.
    TESSERA_RETURN_IF_ERROR(shelves.Reopen(store::BlobId{1'000'000}));
    for (std::int64_t number = 0; number < copies; ++number) {
      const v1::Batch home = Renamed(original, number);
      const auto shelf = store::Shelf::Home(ContainerKey{home.container()});
      TESSERA_RETURN_IF_ERROR(shelves.Put(home.SerializeAsString(), shelf).status());
      TESSERA_RETURN_IF_ERROR(store::IndexCharacters(database, home, shelf));
    }
    return absl::OkStatus();
  }

  sim::LockstepCluster cluster_{MakeGame, {.world = kWorld, .workers = 2}};
};

// Returns the world's seconds until all are playing.
double LogAllIn(Town& town) {
  const Duration start = town.cluster().timeline().now();
  std::vector<const sim::ClientProcess*> waiting;
  waiting.reserve(kStorm);
  for (int number = 0; number < kStorm; ++number) {
    waiting.push_back(&town.cluster().StartClient(NameOf(number), {}));
  }
  const auto all_play = [&] {
    std::erase_if(waiting, [](const auto* one) { return one->state() == ClientState::kPlaying; });
    return waiting.empty();
  };
  town.cluster().StepUntil(all_play, "let them all in");
  return ToSeconds(town.cluster().timeline().now() - start);
}

// From 2,000 hellos at once until their homes are shelved again. With none offline, all are new.
void LoginStorm(benchmark::State& state) {
  Town town(state.range(0));
  for ([[maybe_unused]] const auto iteration : state) {
    state.counters["world_seconds"] = LogAllIn(town);
    town.AwaitHomesShelved();
  }
  state.counters["per_login"] = {kStorm, benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
  state.counters["leases_after"] = static_cast<double>(town.leases());
}
BENCHMARK(LoginStorm)
    ->ArgName("offline")
    ->Arg(0)
    ->Arg(kStorm)
    ->Arg(100'000)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

void TickOfIdleSessions(benchmark::State& state) {
  Town town(0);
  LogAllIn(town);
  town.AwaitHomesShelved();
  for ([[maybe_unused]] const auto iteration : state) town.cluster().Step();
}
BENCHMARK(TickOfIdleSessions)->Iterations(150)->Unit(benchmark::kMicrosecond);

void FindCharacter(benchmark::State& state) {
  Town town(state.range(0));
  Random random(1);
  for ([[maybe_unused]] const auto iteration : state) {
    const EntityId id =
        CharacterId(NameOf(static_cast<std::int64_t>(random.Below(state.range(0)))));
    benchmark::DoNotOptimize(store::FindSavedCharacter(town.cluster().disk().truth(), id).value());
  }
}
BENCHMARK(FindCharacter)
    ->ArgName("offline")
    ->Arg(100)
    ->Arg(100'000)
    ->Iterations(2000)
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace tessera
