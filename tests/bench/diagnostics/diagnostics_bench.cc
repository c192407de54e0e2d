// What an event costs its caller, beside counting it in a map by its key's text.
#include <benchmark/benchmark.h>

#include <string>

#include "absl/container/flat_hash_map.h"
#include "common/diagnostics/recorder.h"

namespace tessera::diagnostics {
namespace {

Event CommandEvent(std::uint64_t number, Stage stage, Outcome outcome) {
  const std::uint64_t link = 1 + number % 2000;
  return {.channel = Channel::kCommand,
          .stage = stage,
          .outcome = outcome,
          .correlation = Correlation::OfCommand(7, link, number / 2000),
          .owner = OwnerOf(link),
          .subject = Subject::Declared("walk"),
          .elapsed = std::chrono::milliseconds(20)};
}

// A gateway's three events for each command, with this many commands unsettled.
void RecordCommands(benchmark::State& state, auto record) {
  const std::uint64_t unsettled = state.range(0);
  std::uint64_t number = unsettled;
  for ([[maybe_unused]] const auto round : state) {
    ++number;
    record(CommandEvent(number, Stage::kReceived, Outcome::kPending));
    record(CommandEvent(number, Stage::kSent, Outcome::kAccepted));
    record(CommandEvent(number - unsettled, Stage::kSettled, Outcome::kExecuted));
    benchmark::ClobberMemory();
  }
  state.counters["per_event"] = benchmark::Counter(
      3, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

void Commands(benchmark::State& state, bool verbose) {
  Recorder recorder(Role::kGateway, Instant());
  recorder.set_verbose(verbose);
  RecordCommands(state, [&](const Event& event) { recorder.Record(event, Instant()); });
  benchmark::DoNotOptimize(recorder);
}
BENCHMARK_CAPTURE(Commands, quiet, false)->Arg(1)->Arg(500);
BENCHMARK_CAPTURE(Commands, verbose, true)->Arg(500);

void CommandsCountedByText(benchmark::State& state) {
  absl::flat_hash_map<std::string, std::uint64_t> counts;
  RecordCommands(state, [&](const Event& event) {
    std::string key(NameOf(event.channel));
    key.append("|").append(NameOf(event.stage)).append("|").append(NameOf(event.outcome));
    ++counts[key];
  });
}
BENCHMARK(CommandsCountedByText)->Arg(500);

// From this many clients in turn. Past 128, none is suppressed.
void Warnings(benchmark::State& state) {
  Recorder recorder(Role::kGateway, Instant());
  std::uint64_t number = 0;
  for ([[maybe_unused]] const auto round : state) {
    recorder.Warn(CommandEvent(++number % state.range(0), Stage::kSettled, Outcome::kRejected),
                  Instant());
  }
}
BENCHMARK(Warnings)->Arg(1)->Arg(2000);

}  // namespace
}  // namespace tessera::diagnostics
