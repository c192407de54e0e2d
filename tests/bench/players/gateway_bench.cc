// Real WebSocket clients on real gateways: one gateway under load, and the death of one of two.
// The bots, the gateways and the workers all share this machine.
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <iostream>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gateway/bots/bots.h"
#include "tests/bench/mesh/figures.h"
#include "tests/bench/mesh/measure.h"
#include "tests/e2e/harness/must.h"
#include "tests/e2e/players/plaza_mesh.h"

namespace tessera::bench {
namespace {

constexpr double kTargetP99Ms = 70;
constexpr double kTargetOutageMs = 1000;
// At this density, a view of 100 m holds about 200 walkers.
constexpr double kSquareMetresEach = 208;
constexpr int kFewClients = 200;
// Thousands of bots that all decode their views take more of this machine than the gateway does.
constexpr int kDecodingSample = 20;

bots::Plan OpenFor(e2e::Mesh& mesh, int clients, int gateways) {
  mesh.Set("game.side", absl::StrCat(std::sqrt(kSquareMetresEach * clients)));
  e2e::OpenPlaza(mesh, gateways);
  return {.gateways = e2e::GatewayUrls(mesh),
          .count = clients,
          .warm_up = std::chrono::seconds(2),
          .ticket_of = [&mesh](int number) {
            return e2e::Sign(mesh, e2e::ClaimsOf(absl::StrCat("walker-", number)));
          }};
}

bots::Report RunAll(const bots::Plan& plan) {
  bots::Report report = e2e::Must(bots::Run(plan));
  for (const auto& [cause, count] : report.failures) {
    throw std::runtime_error(absl::StrCat(count, " bots were not playing at the end: ", cause));
  }
  return report;
}

std::map<std::string, pid_t> ProcessesOf(e2e::Mesh& mesh) {
  std::map<std::string, pid_t> pids = {{"bots", getpid()}, {"orchestrator", mesh.file().pid}};
  const e2e::State state = mesh.GetState();
  for (const v1::GatewayState& gateway : state.gateways()) pids[gateway.id()] = gateway.pid();
  for (const v1::WorkerState& worker : state.workers()) pids[worker.id()] = worker.pid();
  return pids;
}

void MeasureLoad(e2e::Mesh& mesh, int clients, int decode_every, int seconds) {
  bots::Plan plan = OpenFor(mesh, clients, 1);
  plan.decode_every = decode_every;
  plan.duration = std::chrono::seconds(seconds);
  const std::map<std::string, pid_t> pids = ProcessesOf(mesh);
  std::map<std::string, double> cpu_seconds;
  plan.on_start = [&] {
    for (const auto& [name, pid] : pids) cpu_seconds[name] = -CpuSeconds(pid);
  };
  plan.on_end = [&] {
    for (const auto& [name, pid] : pids) cpu_seconds[name] += CpuSeconds(pid);
  };
  const bots::Report report = RunAll(plan);

  Figures figures;
  figures.Add("command to frame, p99", {ToMilliseconds(report.command_p99.value())}, "ms",
              kTargetP99Ms);
  figures.Add("command to frame, p50", {ToMilliseconds(report.command_p50.value())}, "ms");
  figures.Add("commands of a client",
              {static_cast<double>(report.commands - report.rejected) / report.seconds / clients},
              "/s");
  figures.Add("frames received by a client", {report.frames_per_second}, "/s");
  figures.Add("walkers in a view", {report.entities_in_view}, "");
  figures.Add("received by a client", {report.kbit_per_second}, "kbit/s");
  for (const auto& [name, used] : cpu_seconds) {
    figures.Add("CPU of " + name, {100 * used / report.seconds}, "% of a core");
  }
  figures.Add("peak memory of the gateway", {PeakMegabytes(pids.at("gateway-1"))}, "MB");
  std::cout << absl::StreamFormat("%d clients on one gateway, 1 in %d decoding, for %d s\n%s\n",
                                  clients, decode_every, seconds, figures.Text())
            << std::flush;
}

void MeasureKill(e2e::Mesh& mesh, int clients, int decode_every) {
  bots::Plan plan = OpenFor(mesh, clients, 2);
  plan.decode_every = decode_every;
  plan.duration = std::chrono::seconds(3);
  plan.on_start = [victim = ProcessesOf(mesh).at("gateway-1")] { kill(victim, SIGKILL); };
  const bots::Report report = RunAll(plan);

  Figures figures;
  figures.Add("longest time between two frames", {ToMilliseconds(report.longest_outage)}, "ms",
              kTargetOutageMs);
  std::cout
      << absl::StreamFormat(
             "%d clients on two gateways, 1 in %d decoding, and kill -9 of one: %d resumed\n%s\n",
             clients, decode_every, report.resumes, figures.Text())
      << std::flush;
}

void Run(int clients, int seconds) {
  const auto measure = [seconds](int count, int decode_every) {
    WithMesh([&](e2e::Mesh& mesh) { MeasureLoad(mesh, count, decode_every, seconds); });
    WithMesh([&](e2e::Mesh& mesh) { MeasureKill(mesh, count, decode_every); });
  };
  measure(clients, kDecodingSample);
  measure(clients, 1);
  measure(kFewClients, 1);
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  int clients = 2000;
  int seconds = 20;
  return tessera::bench::Main(argc, argv, {{"CLIENTS", clients}, {"SECONDS", seconds}},
                              [&] { tessera::bench::Run(clients, seconds); });
}
