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

}  // namespace

absl::Status Rebalance(const MeshLocation& location, bool dry_run, Console console) {
  TESSERA_ASSIGN_OR_RETURN(const v1::RebalanceResponse response,
                           MeshClient(location).Rebalance(dry_run));
  JsonWriter json;
  WriteMoves(response.moves(), json.BeginObject().Key("moves"));
  if (response.moves().empty()) return console.Report("No move is worth making now.\n", json);
  return console.Report(MovesText(response.moves()) + (dry_run ? "Nothing was moved.\n" : ""),
                        json);
}

absl::Status Explain(const MeshLocation& location, const std::string& container, Console console) {
  TESSERA_ASSIGN_OR_RETURN(const v1::ExplainResponse response,
                           MeshClient(location).Explain(container));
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
  TESSERA_ASSIGN_OR_RETURN(const v1::SetPolicyResponse response, mesh.SetPolicy(*name));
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
  TESSERA_ASSIGN_OR_RETURN(const v1::ScaleResponse response, mesh.Scale(workers));
  return ReportScaling(response.scaling(), console);
}

absl::Status Pin(const MeshLocation& location, const std::string& container,
                 const std::string& worker, Duration timeout, Console console) {
  MeshClient mesh(location);
  TESSERA_ASSIGN_OR_RETURN(const v1::PinResponse response, mesh.Pin(container, worker));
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
  TESSERA_ASSIGN_OR_RETURN(const v1::UnpinResponse response, MeshClient(location).Unpin(container));
  JsonWriter json;
  json.BeginObject().Key("unpinned").String(response.container());
  json.Key("filePin").String(response.file_pin());
  if (response.file_pin().empty()) return console.Report(container + " has no pin now.\n", json);
  return console.Report(absl::StrCat("The world file's pin of ", container, " to ",
                                     response.file_pin(), " applies again.\n"),
                        json);
}

}  // namespace tessera::cli
