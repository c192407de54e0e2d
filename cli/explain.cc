#include "cli/explain.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/mesh_client.h"
#include "cli/placement.h"
#include "cli/render.h"
#include "cli/table.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

constexpr int kLoadDecimals = 6;

std::string RulesText(const v1::ExplainResponse& explanation) {
  std::vector<std::string> rules;
  if (!explanation.pinned_to().empty()) rules.push_back("pinned to " + explanation.pinned_to());
  if (explanation.dedicated()) rules.emplace_back("dedicated");
  if (!explanation.affinity().empty()) rules.push_back("affinity " + explanation.affinity());
  if (!explanation.bound_to().empty()) {
    rules.push_back("bound to " + NamesText(explanation.bound_to(), explanation.names()));
  }
  return rules.empty() ? "none" : absl::StrJoin(rules, "; ");
}

std::string ExplanationText(const v1::ExplainResponse& explanation, std::size_t width) {
  const std::string worker = explanation.worker().empty() ? "none" : explanation.worker();
  const std::string load = absl::StrFormat(
      "simulation %.2f%%, replication %.2f%%, gateway %.2f%%%s",
      explanation.simulation_load() * 100, explanation.replication_load() * 100,
      explanation.gateway_load() * 100, explanation.at_capacity() ? "; at capacity" : "");
  const std::string next =
      explanation.destination().empty() ? "stays" : "moves to " + explanation.destination();

  std::string text = Fact("Container", NameOf(explanation.container(), explanation.names()), width);
  text += Fact("Worker", worker + ": " + explanation.why_here(), width);
  text += Fact("Load", load, width);
  text += Fact("Rules", RulesText(explanation), width);
  text += ShutPortalsText(explanation.shut_portals(), explanation.names(), width);
  text += Fact("Policy", explanation.policy(), width);
  return text + Fact("Next pass", next + ": " + explanation.verdict(), width);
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
  WriteArray(explanation.shut_portals(), WriteShutPortal, json.Key("shutPortals"));
  WriteNamesKey(explanation.names(), json);
}

absl::Status Explain(const std::string& container, const Context& context) {
  v1::ExplainRequest request;
  request.set_container(container);
  TESSERA_ASSIGN_OR_RETURN(const auto response,
                           MeshClient(context.mesh).Call<v1::ExplainResponse>(request));
  JsonWriter json;
  WriteExplanationKeys(response, json.BeginObject());
  return context.console.Report(ExplanationText(response, Console::Width()), json);
}

}  // namespace

void AddExplainCommand(Subcommand& root) {
  Subcommand& command = root.Add("explain", "Say why a container is where it is");
  const std::string& container = TakeContainer(command);
  command.TakesMesh().Example("tessera explain atlanta", "See its load, and whether it would move");
  command.Runs([&](const Context& context) { return Explain(container, context); });
}

}  // namespace tessera::cli
