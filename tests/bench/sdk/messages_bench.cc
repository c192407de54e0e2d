// Times messages from sending to settling, with the saves and parcels that they add.
#include <benchmark/benchmark.h>

#include <cstdint>
#include <vector>

#include "tessera/tessera.h"
#include "tessera/testing.h"

namespace tessera {
namespace {

constexpr int kPeople = 2000;
constexpr const char* kWorld = R"(
[grid]
origin = [0, -5, 0]
cell_size = [100, 10, 100]
cells = [2, 1, 1]
)";

// In each tick, half of the people write to somebody in the other cell: 60,000 messages a second.
void SendMessages(benchmark::State& state) {
  Game game;
  const auto person = game.AddKind<std::uint64_t>("person", {.findable = false});
  const auto word = game.AddMessage<std::uint64_t>("word", {.durable = state.range(1) != 0});
  std::vector<EntityId> people;
  std::int64_t handled = 0;
  game.OnSeed([&](Seeder& seeder) {
    for (int index = 0; index < kPeople; ++index) {
      people.push_back(seeder.Spawn(person, {50.0 + 100 * (index % 2), 0, 50}, index).value());
    }
  });
  game.OnMessage(person, word, [&](auto&, auto, const auto&) { ++handled; });
  game.OnTick([&](Container& container) {
    constexpr std::uint64_t kFriends = 8;
    for (const auto [id, position, index] : container.Entities(person)) {
      Random random = container.RandomFor(id);
      const EntityId to = people[(index + 1 + 2 * random.Below(kFriends)) % kPeople];
      if (random.Chance(0.5)) container.Send(word, id, to);
    }
  });
  testing::Mesh mesh(game, {.world = kWorld, .workers = static_cast<int>(state.range(0))});
  for ([[maybe_unused]] const auto iteration : state) mesh.Step();
  state.counters["per_message"] = {static_cast<double>(handled),
                                   benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
}
BENCHMARK(SendMessages)
    ->ArgNames({"workers", "durable"})
    ->ArgsProduct({{1, 2}, {0, 1}})
    ->Iterations(600)
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace tessera
