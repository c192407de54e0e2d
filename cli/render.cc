#include "cli/render.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/table.h"
#include "common/planning_json.h"

namespace tessera::cli {
namespace {

constexpr Table::Align kRight = Table::Align::kRight;

std::string PinsText(const v1::GetStateResponse& state) {
  Table table({{"PINNED"}, {"TO"}, {"BY"}, {""}});
  for (const v1::PinState& pin : state.pins()) {
    const bool present =
        std::ranges::count(state.workers(), pin.worker(), &v1::WorkerState::id) > 0;
    table.AddRow({pin.container(), pin.worker(), pin.from_file() ? "the world file" : "an operator",
                  present ? "" : "(not in force: there is no such worker now)"});
  }
  return table.Text();
}

std::string WorkersText(const v1::GetStateResponse& state) {
  Table table({{"WORKER"},
               {"STATE"},
               {"PID", kRight},
               {"CONTAINERS", kRight},
               {"ENTITIES", kRight},
               {"TICK", kRight},
               {"LOAD", kRight},
               {"SAVED", kRight},
               {"HTTP"},
               {"CAPACITY"}});
  for (const v1::WorkerState& worker : state.workers()) {
    const std::string saved =
        worker.saves() == 0 ? "not yet" : absl::StrFormat("%.1f s ago", worker.save_age_seconds());
    table.AddRow({worker.id(), worker.state(), absl::StrCat(worker.pid()),
                  absl::StrCat(worker.containers()), absl::StrCat(worker.entities()),
                  absl::StrFormat("%.2f ms", worker.tick_ms()),
                  absl::StrFormat("%.0f%%", worker.load() * 100), saved, worker.http_address(),
                  absl::StrCat(worker.capacity(), worker.at_capacity() ? ", full" : "")});
  }
  return table.Text();
}

std::string LeasesText(const v1::GetStateResponse& state) {
  const bool any_named = std::ranges::any_of(
      state.leases(), [](const v1::LeaseState& lease) { return !lease.name().empty(); });
  Table table({{"CONTAINER"}, {"WORKER"}, {"EPOCH", kRight}, {"STATE"}, {any_named ? "NAME" : ""}});
  for (const v1::LeaseState& lease : state.leases()) {
    table.AddRow({lease.container(), lease.worker(), absl::StrCat(lease.epoch()), lease.state(),
                  absl::StrCat(lease.whole().empty() || lease.name().empty() ? "" : "part of ",
                               lease.scope(), lease.scope().empty() ? "" : "/", lease.name())});
  }
  return table.Text();
}

std::string Summary(const v1::GetStateResponse& state) {
  std::uint64_t entities = 0;
  for (const v1::WorkerState& worker : state.workers()) entities += worker.entities();
  std::uint64_t active = 0;
  for (const v1::LeaseState& lease : state.leases()) active += lease.state() == "active" ? 1 : 0;

  std::string text =
      absl::StrFormat("World       %s, %s, tick %d\n", state.world(), state.phase(), state.tick());
  absl::StrAppendFormat(&text, "Containers  %d of %d active\n", active, state.containers());
  if (state.idle_containers() > 0) {
    absl::StrAppendFormat(&text, "Idle        %d more, saved until they are wanted\n",
                          state.idle_containers());
  }
  absl::StrAppendFormat(&text, "Entities    about %d\n", entities);
  if (const std::uint64_t dormant = DormantEntities(state); dormant > 0) {
    absl::StrAppendFormat(&text, "Dormant     %d of them, which the game cannot read\n", dormant);
  }
  absl::StrAppendFormat(&text, "Balance     %s policy, imbalance %.2f\n", state.policy(),
                        state.imbalance());
  text += ScalingText(state.scaling());
  if (!state.at_capacity().empty()) {
    absl::StrAppendFormat(&text, "At capacity %s\n", absl::StrJoin(state.at_capacity(), ", "));
  }
  if (!state.store_error().empty()) {
    absl::StrAppendFormat(&text, "Store       FAILING: %s\n", state.store_error());
  }
  if (!state.quarantined().empty()) {
    absl::StrAppendFormat(&text, "Quarantined %s, until `tessera release`\n",
                          absl::StrJoin(state.quarantined(), ", "));
  }
  return text;
}

void WriteWorker(const v1::WorkerState& worker, JsonWriter& json) {
  json.BeginObject();
  json.Key("id").String(worker.id());
  json.Key("pid").Integer(worker.pid());
  json.Key("state").String(worker.state());
  json.Key("incarnation").Integer(worker.incarnation());
  json.Key("httpAddress").String(worker.http_address());
  json.Key("containers").Integer(worker.containers());
  json.Key("entities").Integer(worker.entities());
  json.Key("dormant").Integer(worker.dormant());
  json.Key("tickMs").Number(worker.tick_ms());
  json.Key("load").Number(worker.load());
  json.Key("capacity").Number(worker.capacity());
  json.Key("atCapacity").Bool(worker.at_capacity());
  json.Key("saveAgeSeconds").Number(worker.save_age_seconds());
  json.Key("saves").Integer(worker.saves());
  json.EndObject();
}

void WriteLease(const v1::LeaseState& lease, JsonWriter& json) {
  json.BeginObject();
  json.Key("container").String(lease.container());
  json.Key("worker").String(lease.worker());
  json.Key("epoch").Integer(lease.epoch());
  json.Key("state").String(lease.state());
  if (!lease.scope().empty()) json.Key("scope").String(lease.scope());
  if (!lease.name().empty()) json.Key("name").String(lease.name());
  if (!lease.whole().empty()) json.Key("whole").String(lease.whole());
  json.EndObject();
}

void WriteMove(const v1::MoveState& move, JsonWriter& json) {
  json.BeginObject();
  json.Key("container").String(move.container());
  json.Key("from").String(move.from());
  json.Key("to").String(move.to());
  json.Key("stage").String(move.stage());
  json.Key("reason").String(move.reason());
  json.EndObject();
}

template <typename Rows, typename WriteRow>
void WriteArray(const Rows& rows, WriteRow write_row, JsonWriter& json) {
  json.BeginArray();
  for (const auto& row : rows) write_row(row, json);
  json.EndArray();
}

}  // namespace

std::string Counted(std::uint64_t count, const std::string& noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::uint64_t DormantEntities(const v1::GetStateResponse& state) {
  std::uint64_t dormant = 0;
  for (const v1::WorkerState& worker : state.workers()) dormant += worker.dormant();
  return dormant;
}

std::string StateText(const v1::GetStateResponse& state, bool with_leases) {
  std::string text = Summary(state);
  absl::StrAppend(&text, "\n", state.workers().empty() ? "No workers.\n" : WorkersText(state));
  if (!state.moves().empty()) absl::StrAppend(&text, "\n", MovesText(state.moves()));
  if (!state.holds().empty()) absl::StrAppend(&text, "\n", HoldsText(state.holds()));
  if (!state.pins().empty()) absl::StrAppend(&text, "\n", PinsText(state));
  if (with_leases) absl::StrAppend(&text, "\n", LeasesText(state));
  return text;
}

std::string ScalingText(const v1::ScalingState& scaling) {
  std::string text = "Desired     " + Counted(scaling.desired_workers(), "worker");
  if (scaling.by_hand()) {
    absl::StrAppend(&text, ", set by hand; the load calls for ", scaling.advised_workers());
  }
  if (!scaling.has_blocker()) return text + "\n";
  const v1::ScalingBlocker& blocker = scaling.blocker();
  return absl::StrFormat(
      "%s\nBlocked     more workers would not help %s, at %.0f%% of one in %s: %s\n", text,
      blocker.container(), blocker.utilization() * 100, blocker.dominant(), blocker.reason());
}

std::string MovesText(const Moves& moves) {
  Table table({{"MOVING"}, {"FROM"}, {"TO"}, {"STAGE"}, {"REASON"}});
  for (const v1::MoveState& move : moves) {
    table.AddRow({move.container(), move.from(), move.to(), move.stage(), move.reason()});
  }
  return table.Text();
}

std::string HoldsText(const Holds& holds) {
  Table table({{"HELD"}, {"BY"}, {"FOR", kRight}});
  for (const v1::HoldState& hold : holds) {
    table.AddRow({hold.container(), hold.worker().empty() ? "an operator" : hold.worker(),
                  absl::StrFormat("%.1f s", hold.seconds())});
  }
  return table.Text();
}

std::string StateJson(const v1::GetStateResponse& state) {
  JsonWriter json;
  json.BeginObject();
  json.Key("world").String(state.world());
  json.Key("phase").String(state.phase());
  json.Key("tick").Integer(state.tick());
  json.Key("tickPeriodMs").Number(state.tick_period_ms());
  json.Key("policy").String(state.policy());
  json.Key("imbalance").Number(state.imbalance());
  json.Key("containers").Integer(state.containers());
  json.Key("idleContainers").Integer(state.idle_containers());
  json.Key("storeError").String(state.store_error());
  json.Key("quarantined").Strings(state.quarantined());
  WriteArray(state.workers(), WriteWorker, json.Key("workers"));
  WriteArray(state.leases(), WriteLease, json.Key("leases"));
  WriteMoves(state.moves(), json.Key("moves"));
  WriteHolds(state.holds(), json.Key("holds"));
  WritePlanningKeys(state, json);
  return json.EndObject().EndLine().Take();
}

void WriteHold(const v1::HoldState& hold, JsonWriter& json) {
  json.BeginObject();
  json.Key("container").String(hold.container());
  json.Key("seconds").Number(hold.seconds(), 1);
  json.Key("worker").String(hold.worker());
  json.EndObject();
}

void WriteHolds(const Holds& holds, JsonWriter& json) { WriteArray(holds, WriteHold, json); }

void WriteMoves(const Moves& moves, JsonWriter& json) { WriteArray(moves, WriteMove, json); }

}  // namespace tessera::cli
