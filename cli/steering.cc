#include "cli/steering.h"

#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/autoscale_note.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "cli/table.h"
#include "common/planning_json.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

std::string ForecastText(const v1::RebalanceResponse& pass, std::size_t width) {
  Table table({{"WORKER"}, {"LOAD", Table::Align::kRight}, {"WOULD BE", Table::Align::kRight}});
  for (const v1::LoadForecast& worker : pass.workers()) {
    table.AddRow({worker.worker(), Percent(worker.before()), Percent(worker.after())});
  }
  return absl::StrFormat(
      "\n%s\nOne pass of the %s policy would take the imbalance from %.2f to %.2f.\n",
      table.Text(width), pass.policy(), pass.imbalance_before(), pass.imbalance_after());
}

void WriteForecast(const v1::LoadForecast& worker, JsonWriter& json) {
  json.BeginObject().Key("worker").String(worker.worker());
  json.Key("before").Number(worker.before()).Key("after").Number(worker.after()).EndObject();
}

// `policy` is empty for the present one.
absl::Status Rebalance(bool dry_run, const std::string& policy, const Context& context) {
  v1::RebalanceRequest request;
  request.set_dry_run(dry_run);
  request.set_policy(policy);
  TESSERA_ASSIGN_OR_RETURN(const auto pass,
                           MeshClient(context.mesh).Call<v1::RebalanceResponse>(request));
  JsonWriter json;
  WriteArray(pass.moves(), WriteMove, json.BeginObject().Key("moves"));
  WriteNamesKey(pass.names(), json);
  if (dry_run) {
    json.Key("policy").String(pass.policy()).Key("verdict").String(pass.verdict());
    json.Key("imbalanceBefore").Number(pass.imbalance_before());
    json.Key("imbalanceAfter").Number(pass.imbalance_after());
    WriteArray(pass.workers(), WriteForecast, json.Key("workers"));
  }

  const std::size_t width = Console::Width();
  if (pass.moves().empty()) {
    const std::string why = pass.verdict().empty() ? "" : ": " + pass.verdict();
    return context.console.Report(Wrapped("", "No move is worth making now" + why + ".", width),
                                  json);
  }
  std::string text = MovesText(pass.moves(), pass.names(), width);
  if (dry_run) absl::StrAppend(&text, ForecastText(pass, width), "Nothing was moved.\n");
  return context.console.Report(text, json);
}

void AddRebalance(Subcommand& root) {
  Subcommand& command = root.Add("rebalance", "Run a balancing pass now");
  bool& dry_run = command.Keep<bool>();
  command.Flag("--dry-run", dry_run, "Only show the moves that it would make, and their effect");
  command.TakesMesh().Example("tessera rebalance --dry-run", "See what a pass would move");
  command.Runs([&](const Context& context) { return Rebalance(dry_run, "", context); });
}

absl::Status ReportPolicy(const std::string& policy, const std::string& file_policy,
                          Console console) {
  const std::string origin =
      policy == file_policy
          ? "as in the world file"
          : absl::StrCat("chosen by an operator in place of the world file's ", file_policy);
  JsonWriter json;
  json.BeginObject().Key("policy").String(policy).Key("filePolicy").String(file_policy);
  return console.Report(absl::StrFormat("The policy is %s, %s.\n", policy, origin), json);
}

absl::Status Policy(const std::optional<std::string>& name, const Context& context) {
  MeshClient mesh(context.mesh);
  if (!name) {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetSummary());
    return ReportPolicy(state.policy(), state.file_policy(), context.console);
  }
  v1::SetPolicyRequest request;
  request.set_policy(*name);
  TESSERA_ASSIGN_OR_RETURN(const auto response, mesh.Call<v1::SetPolicyResponse>(request));
  return ReportPolicy(response.policy(), response.file_policy(), context.console);
}

void AddPolicy(Subcommand& root) {
  Subcommand& command = root.Add("policy", "Show, try or switch the planner's policy");
  auto& name = command.Keep<std::optional<std::string>>();
  command.Positional("NAME", Text(name), "cost, pack, curve or static")
      .Optional()
      .Offers(Offer::kPolicies);
  bool& dry_run = command.Keep<bool>();
  command.Flag("--dry-run", dry_run, "Only show what its first pass would do");
  command.TakesMesh().Example("tessera policy pack --dry-run", "See what packing would move");
  command.Example("tessera policy pack", "Use as few workers as will do");
  command.Runs([&](const Context& context) {
    return dry_run ? Rebalance(dry_run, name.value_or(""), context) : Policy(name, context);
  });
}

absl::Status ReportScaling(const v1::ScalingState& scaling, const ContainerNames& names,
                           const Context& context) {
  const std::optional<WorkerRange> range = NotedAutoscale(context.mesh);
  const char* advice =
      scaling.by_hand() ? "`tessera scale auto` gives the count back to the planner.\n"
                        : "The planner sets the count, which `tessera up --autoscale` follows.\n";
  JsonWriter json;
  WriteScaling(scaling, json.BeginObject().Key("scaling"));
  WriteAutoscaleKey(range, json);
  WriteNamesKey(names, json);
  return context.console.Report(ScalingText(scaling, range, names, Console::Width()) + advice,
                                json);
}

// Zero for "auto".
absl::StatusOr<std::uint32_t> ParseCount(const std::string& text) {
  std::uint32_t count = 0;
  if (text == "auto" || (absl::SimpleAtoi(text, &count) && count > 0)) return count;
  return absl::InvalidArgumentError(
      absl::StrCat("expected a worker count of 1 or more, or auto, not \"", text,
                   "\"; `tessera stop` ends them all"));
}

absl::Status Scale(const std::optional<std::string>& count, const Context& context) {
  MeshClient mesh(context.mesh);
  if (!count) {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetSummary());
    return ReportScaling(state.scaling(), state.names(), context);
  }
  TESSERA_ASSIGN_OR_RETURN(const std::uint32_t workers, ParseCount(*count));
  v1::ScaleRequest request;
  request.set_workers(workers);
  TESSERA_ASSIGN_OR_RETURN(const auto response, mesh.Call<v1::ScaleResponse>(request));
  return ReportScaling(response.scaling(), response.names(), context);
}

void AddScale(Subcommand& root) {
  Subcommand& command = root.Add("scale", "Show or set the desired worker count");
  auto& count = command.Keep<std::optional<std::string>>();
  command.Positional("COUNT", Text(count), "A number, or auto for the planner's")
      .Optional()
      .Offers({"auto"});
  command.TakesMesh().Example("tessera scale 8", "Ask for eight workers");
  command.Example("tessera scale auto", "Give the count back to the planner");
  command.Runs([&](const Context& context) { return Scale(count, context); });
}

}  // namespace

void AddSteeringCommands(Subcommand& root) {
  for (const auto add : {AddRebalance, AddPolicy, AddScale}) add(root);
}

}  // namespace tessera::cli
