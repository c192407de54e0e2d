#include "cli/state_text.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/render.h"
#include "cli/table.h"

namespace tessera::cli {
namespace {

constexpr Table::Align kLeft = Table::Align::kLeft;
constexpr Table::Align kRight = Table::Align::kRight;
constexpr bool kSpare = true;

std::string LeaderText(const v1::GetStateResponse& state) {
  const v1::LeaderState& leader = state.leader();
  const double seconds = static_cast<double>(state.unix_ms() - leader.since_unix_ms()) / 1000;
  return absl::StrFormat("%s for %s, pid %d, on %s; http://%s%s", leader.grpc_address(),
                         AgeText(seconds), leader.pid(), leader.store(), leader.http_address(),
                         state.in_doubt() ? "; IN DOUBT, out of touch with the store" : "");
}

std::string Summary(const v1::GetStateResponse& state, std::size_t width) {
  std::string text;
  const auto add = [&](const char* label, const auto&... parts) {
    text += Fact(label, absl::StrCat(parts...), width);
  };
  std::uint64_t entities = 0;
  for (const v1::WorkerState& worker : state.workers()) entities += worker.entities();

  add("World", state.world(), ", ", state.phase(), ", tick ", state.tick());
  if (state.has_leader()) add("Leader", LeaderText(state));
  add("Containers", state.active_containers(), " of ", state.containers(), " active");
  if (state.idle_containers() > 0) {
    add("Idle", state.idle_containers(), " more, saved until they are wanted");
  }
  add("Entities", "about ", entities);
  if (const std::uint64_t dormant = DormantEntities(state); dormant > 0) {
    add("Dormant", dormant, " of them, which the game cannot read");
  }
  add("Balance", absl::StrFormat("%s policy, imbalance %.2f", state.policy(), state.imbalance()));
  if (!state.planner_verdict().empty()) add("Planner", state.planner_verdict());
  return text;
}

std::string Troubles(const v1::GetStateResponse& state, std::size_t width) {
  std::string text = ShutPortalsText(state.shut_portals(), state.names(), width);
  if (!state.at_capacity().empty()) {
    text += Fact("At capacity", NamesText(state.at_capacity(), state.names()), width);
  }
  if (!state.store_error().empty()) text += Fact("Store", "FAILING: " + state.store_error(), width);
  if (!state.quarantined().empty()) {
    const std::string containers = NamesText(state.quarantined(), state.names());
    text += Fact("Quarantined", containers + ", until `tessera release`", width);
  }
  return text;
}

std::string WorkersText(const v1::GetStateResponse& state, std::size_t width) {
  if (state.workers().empty()) return "No workers.\n";
  Table table({{"WORKER"},
               {"STATE"},
               {"PID", kRight, kSpare},
               {"CONTAINERS", kRight, kSpare},
               {"ENTITIES", kRight, kSpare},
               {"TICK", kRight},
               {"LOAD", kRight},
               {"SAVED", kRight, kSpare},
               {"CAPACITY", kLeft, kSpare},
               {"HTTP", kLeft, kSpare}});
  // So that w2 comes before w10, and a restart moves no row.
  std::vector<v1::WorkerState> workers(state.workers().begin(), state.workers().end());
  std::ranges::stable_sort(workers, [](const v1::WorkerState& a, const v1::WorkerState& b) {
    return strverscmp(a.id().c_str(), b.id().c_str()) < 0;
  });
  for (const v1::WorkerState& worker : workers) {
    const std::string saved =
        worker.saves() == 0 ? "not yet" : absl::StrFormat("%.1f s ago", worker.save_age_seconds());
    table.AddRow({worker.id(), worker.state(), absl::StrCat(worker.pid()),
                  absl::StrCat(worker.containers()), absl::StrCat(worker.entities()),
                  absl::StrFormat("%.2f ms", worker.tick_ms()), Percent(worker.load()), saved,
                  absl::StrCat(worker.capacity(), worker.at_capacity() ? ", full" : ""),
                  worker.http_address()});
  }
  return table.Text(width);
}

std::string GatewaysText(const v1::GetStateResponse& state, std::size_t width) {
  Table table({{"GATEWAY"},
               {"STATE"},
               {"PID", kRight, kSpare},
               {"CLIENTS", kRight},
               {"UP", kRight, kSpare},
               {"URL", kLeft, kSpare},
               {"HTTP", kLeft, kSpare}});
  for (const v1::GatewayState& gateway : state.gateways()) {
    table.AddRow({gateway.id(), gateway.state(), absl::StrCat(gateway.pid()),
                  absl::StrCat(gateway.clients()), AgeText(gateway.uptime_seconds()),
                  gateway.client_url(), gateway.http_address()});
  }
  return table.Text(width);
}

std::string PinsText(const v1::GetStateResponse& state, std::size_t width) {
  Table table({{"PINNED"}, {"TO"}, {"BY"}, {""}});
  for (const v1::PinState& pin : state.pins()) {
    const bool present =
        std::ranges::count(state.workers(), pin.worker(), &v1::WorkerState::id) > 0;
    table.AddRow({NameOf(pin.container(), state.names()), pin.worker(),
                  pin.from_file() ? "the world file" : "an operator",
                  present ? "" : "(not in force: there is no such worker now)"});
  }
  return table.Text(width);
}

std::string LeasesText(const v1::GetStateResponse& state, std::size_t width) {
  const bool any_named = std::ranges::any_of(
      state.leases(), [](const v1::LeaseState& lease) { return !lease.name().empty(); });
  Table table({{"CONTAINER"}, {"WORKER"}, {"EPOCH", kRight}, {"STATE"}, {any_named ? "NAME" : ""}});
  for (const v1::LeaseState& lease : state.leases()) {
    table.AddRow({lease.container(), lease.worker(), absl::StrCat(lease.epoch()), lease.state(),
                  absl::StrCat(lease.whole().empty() || lease.name().empty() ? "" : "part of ",
                               lease.scope(), lease.scope().empty() ? "" : "/", lease.name())});
  }
  return table.Text(width);
}

}  // namespace

std::string StateText(const v1::GetStateResponse& state,
                      const std::optional<WorkerRange>& autoscale, const StateLayout& layout) {
  const std::size_t width = layout.width;
  const ContainerNames& names = state.names();
  std::string text =
      absl::StrCat(Summary(state, width), ScalingText(state.scaling(), autoscale, names, width),
                   Troubles(state, width), "\n", WorkersText(state, width));
  if (!state.gateways().empty()) text += "\n" + GatewaysText(state, width);
  if (!state.moves().empty()) text += "\n" + MovesText(state.moves(), names, width);
  if (!state.holds().empty()) text += "\n" + HoldsText(state.holds(), names, width);
  if (!state.pins().empty()) text += "\n" + PinsText(state, width);
  if (layout.with_leases) text += "\n" + LeasesText(state, width);
  return text;
}

}  // namespace tessera::cli
