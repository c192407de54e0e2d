#include "cli/steering.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/control.h"
#include "cli/render.h"
#include "common/planning_json.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

constexpr int kLoadDecimals = 6;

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

absl::Status ReportScaling(const v1::ScalingState& scaling, Console console) {
  const char* advice =
      scaling.by_hand() ? "`tessera scale auto` gives the count back to the planner.\n"
                        : "The planner sets the count, which `tessera up --autoscale` follows.\n";
  JsonWriter json;
  WriteScaling(scaling, json.BeginObject().Key("scaling"));
  return console.Report(ScalingText(scaling) + advice, json);
}

// Zero for "auto".
absl::StatusOr<std::uint32_t> ParseCount(const std::string& text) {
  std::uint32_t count = 0;
  if (text == "auto" || (absl::SimpleAtoi(text, &count) && count > 0)) return count;
  return absl::InvalidArgumentError(
      absl::StrCat("expected a worker count of 1 or more, or auto, not \"", text,
                   "\"; `tessera stop` ends them all"));
}

std::string RulesText(const v1::ExplainResponse& explanation) {
  std::vector<std::string> rules;
  if (!explanation.pinned_to().empty()) rules.push_back("pinned to " + explanation.pinned_to());
  if (explanation.dedicated()) rules.emplace_back("dedicated");
  if (!explanation.affinity().empty()) rules.push_back("affinity " + explanation.affinity());
  if (!explanation.bound_to().empty()) {
    rules.push_back("bound to " + absl::StrJoin(explanation.bound_to(), ", "));
  }
  return rules.empty() ? "none" : absl::StrJoin(rules, "; ");
}

std::string ExplanationText(const v1::ExplainResponse& explanation) {
  std::string text = absl::StrFormat("Container   %s\n", explanation.container());
  absl::StrAppendFormat(&text, "Worker      %s: %s\n",
                        explanation.worker().empty() ? "none" : explanation.worker(),
                        explanation.why_here());
  absl::StrAppendFormat(
      &text, "Load        simulation %.2f%%, replication %.2f%%, gateway %.2f%%%s\n",
      explanation.simulation_load() * 100, explanation.replication_load() * 100,
      explanation.gateway_load() * 100, explanation.at_capacity() ? "; at capacity" : "");
  absl::StrAppendFormat(&text, "Rules       %s\n", RulesText(explanation));
  absl::StrAppendFormat(&text, "Policy      %s\n", explanation.policy());
  absl::StrAppendFormat(
      &text, "Next pass   %s: %s\n",
      explanation.destination().empty() ? "stays" : "moves to " + explanation.destination(),
      explanation.verdict());
  return text;
}

void WriteExplanationKeys(const v1::ExplainResponse& explanation, JsonWriter& json) {
  json.Key("container").String(explanation.container());
  json.Key("worker").String(explanation.worker());
  json.Key("whyHere").String(explanation.why_here());
  json.Key("load").BeginObject();
  json.Key("simulation").Number(explanation.simulation_load(), kLoadDecimals);
  json.Key("replication").Number(explanation.replication_load(), kLoadDecimals);
  json.Key("gateway").Number(explanation.gateway_load(), kLoadDecimals);
  json.EndObject();
  json.Key("atCapacity").Bool(explanation.at_capacity());
  json.Key("pinnedTo").String(explanation.pinned_to());
  json.Key("dedicated").Bool(explanation.dedicated());
  json.Key("affinity").String(explanation.affinity());
  json.Key("boundTo").Strings(explanation.bound_to());
  json.Key("policy").String(explanation.policy());
  json.Key("destination").String(explanation.destination());
  json.Key("verdict").String(explanation.verdict());
}

absl::Status Rebalance(const MeshLocation& location, bool dry_run, Console console) {
  v1::RebalanceRequest request;
  request.set_dry_run(dry_run);
  TESSERA_ASSIGN_OR_RETURN(const v1::RebalanceResponse response,
                           MeshClient(location).Call<v1::RebalanceResponse>(request));
  JsonWriter json;
  WriteMoves(response.moves(), json.BeginObject().Key("moves"));
  if (response.moves().empty()) return console.Report("No move is worth making now.\n", json);
  return console.Report(MovesText(response.moves()) + (dry_run ? "Nothing was moved.\n" : ""),
                        json);
}

absl::Status Explain(const MeshLocation& location, const std::string& container, Console console) {
  v1::ExplainRequest request;
  request.set_container(container);
  TESSERA_ASSIGN_OR_RETURN(const v1::ExplainResponse response,
                           MeshClient(location).Call<v1::ExplainResponse>(request));
  JsonWriter json;
  WriteExplanationKeys(response, json.BeginObject());
  return console.Report(ExplanationText(response), json);
}

absl::Status Policy(const MeshLocation& location, const std::optional<std::string>& name,
                    Console console) {
  MeshClient mesh(location);
  if (!name) {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetSummary());
    return ReportPolicy(state.policy(), state.file_policy(), console);
  }
  v1::SetPolicyRequest request;
  request.set_policy(*name);
  TESSERA_ASSIGN_OR_RETURN(const auto response, mesh.Call<v1::SetPolicyResponse>(request));
  return ReportPolicy(response.policy(), response.file_policy(), console);
}

absl::Status Scale(const MeshLocation& location, const std::optional<std::string>& count,
                   Console console) {
  MeshClient mesh(location);
  if (!count) {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetSummary());
    return ReportScaling(state.scaling(), console);
  }
  TESSERA_ASSIGN_OR_RETURN(const std::uint32_t workers, ParseCount(*count));
  v1::ScaleRequest request;
  request.set_workers(workers);
  TESSERA_ASSIGN_OR_RETURN(const auto response, mesh.Call<v1::ScaleResponse>(request));
  return ReportScaling(response.scaling(), console);
}

absl::Status Pin(const MeshLocation& location, const std::string& container,
                 const std::string& worker, Duration timeout, Console console) {
  MeshClient mesh(location);
  v1::PinRequest request;
  request.set_container(container);
  request.set_worker(worker);
  TESSERA_ASSIGN_OR_RETURN(const auto response, mesh.Call<v1::PinResponse>(request));
  if (const absl::Status arrived = AwaitMoves(mesh, response.moves(), timeout); !arrived.ok()) {
    return {arrived.code(), absl::StrCat("the pin is made, but ", arrived.message())};
  }
  std::string text = absl::StrCat(container, " is pinned to ", worker, ".\n");
  if (!response.delay().empty()) {
    absl::StrAppend(&text, "It will move there when it can. For now, ", response.delay(), ".\n");
  }
  JsonWriter json;
  WritePin(response.pin(), json.BeginObject().Key("pin"));
  return console.Report(text, json.Key("delay").String(response.delay()));
}

absl::Status Unpin(const MeshLocation& location, const std::string& container, Console console) {
  v1::UnpinRequest request;
  request.set_container(container);
  TESSERA_ASSIGN_OR_RETURN(const auto response,
                           MeshClient(location).Call<v1::UnpinResponse>(request));
  JsonWriter json;
  json.BeginObject().Key("unpinned").String(response.container());
  json.Key("filePin").String(response.file_pin());
  if (response.file_pin().empty()) return console.Report(container + " has no pin now.\n", json);
  return console.Report(absl::StrCat("The world file's pin of ", container, " to ",
                                     response.file_pin(), " applies again.\n"),
                        json);
}

}  // namespace

void AddSteeringCommands(Subcommand& root) {
  Subcommand& pin = root.Add("pin", "Move a container to a worker, and keep it there");
  const std::string& pinned = TakeContainer(pin);
  const std::string& to = TakeWorker(pin);
  pin.TakesMesh().TakesTimeout().Example("tessera pin atlanta w1", "Keep it on w1 for good");
  pin.Runs([&](const Context& context) {
    return Pin(context.mesh, pinned, to, context.timeout(), context.console);
  });

  Subcommand& unpin = root.Add("unpin", "End a pin");
  const std::string& unpinned = TakeContainer(unpin);
  unpin.TakesMesh().Example("tessera unpin atlanta", "Give it back to the planner");
  unpin.Runs(
      [&](const Context& context) { return Unpin(context.mesh, unpinned, context.console); });

  Subcommand& explain = root.Add("explain", "Say why a container is where it is");
  const std::string& explained = TakeContainer(explain);
  explain.TakesMesh().Example("tessera explain atlanta", "See its load, and if it would move");
  explain.Runs(
      [&](const Context& context) { return Explain(context.mesh, explained, context.console); });

  Subcommand& rebalance = root.Add("rebalance", "Run a balancing pass now");
  bool& dry_run = rebalance.Keep<bool>();
  rebalance.Flag("--dry-run", dry_run, "Only list the moves that it would make");
  rebalance.TakesMesh().Example("tessera rebalance --dry-run", "See what a pass would move");
  rebalance.Runs(
      [&](const Context& context) { return Rebalance(context.mesh, dry_run, context.console); });

  Subcommand& policy = root.Add("policy", "Show or switch the planner's policy");
  auto& name = policy.Keep<std::optional<std::string>>();
  policy.Positional("NAME", Text(name), "cost, pack, curve or static")
      .Optional()
      .Offers(Offer::kPolicies);
  policy.TakesMesh().Example("tessera policy pack", "Use as few workers as will do");
  policy.Runs([&](const Context& context) { return Policy(context.mesh, name, context.console); });

  Subcommand& scale = root.Add("scale", "Show or set the desired worker count");
  auto& count = scale.Keep<std::optional<std::string>>();
  scale.Positional("COUNT", Text(count), "A number, or auto for the planner's")
      .Optional()
      .Offers({"auto"});
  scale.TakesMesh().Example("tessera scale 8", "Ask for eight workers");
  scale.Runs([&](const Context& context) { return Scale(context.mesh, count, context.console); });
}

}  // namespace tessera::cli
