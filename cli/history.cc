#include "cli/history.h"

#include <ranges>

#include "absl/strings/str_cat.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "cli/table.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

constexpr std::uint32_t kDefaultEntries = 20;
constexpr std::uint32_t kMostEntries = 1024;

void WriteDecision(const v1::Decision& decision, JsonWriter& json) {
  json.BeginObject().Key("sequence").Integer(decision.sequence());
  json.Key("unixMs").Integer(decision.unix_ms()).Key("kind").String(decision.kind());
  json.Key("container").String(decision.container());
  json.Key("containers").Integer(decision.containers());
  json.Key("from").String(decision.from()).Key("to").String(decision.to());
  json.Key("outcome").String(decision.outcome()).Key("reason").String(decision.reason());
  json.EndObject();
}

std::string SubjectOf(const v1::Decision& decision, const ContainerNames& names) {
  if (!decision.container().empty()) return NameOf(decision.container(), names);
  return decision.containers() == 0 ? "" : Counted(decision.containers(), "container");
}

absl::Status ShowDecisions(const v1::ListDecisionsRequest& request, const Context& context) {
  TESSERA_ASSIGN_OR_RETURN(const auto response,
                           MeshClient(context.mesh).Call<v1::ListDecisionsResponse>(request));
  Table table({{"TIME"},
               {"KIND"},
               {"CONTAINER"},
               {.heading = "FROM", .spare = true},
               {"TO"},
               {.heading = "OUTCOME", .spare = true},
               {"REASON"}});
  JsonWriter json;
  json.BeginObject().Key("decisions").BeginArray();
  for (const v1::Decision& decision : std::views::reverse(response.decisions())) {
    table.AddRow({TimeText(decision.unix_ms()), decision.kind(),
                  SubjectOf(decision, response.names()), decision.from(), decision.to(),
                  decision.outcome(), decision.reason()});
    WriteDecision(decision, json);
  }
  WriteNamesKey(response.names(), json.EndArray());
  return context.console.Report(response.decisions().empty()
                                    ? "No decisions since this orchestrator took the lead.\n"
                                    : table.Text(Console::Width()),
                                json);
}

void WriteAction(const v1::OperatorAction& action, JsonWriter& json) {
  json.BeginObject().Key("sequence").Integer(action.sequence());
  json.Key("unixMs").Integer(action.unix_ms()).Key("method").String(action.method());
  json.Key("request").String(action.request()).Key("statedName").String(action.stated_name());
  json.Key("credential").String(action.credential()).Key("peer").String(action.peer());
  json.Key("outcome").String(action.outcome()).Key("error").String(action.error());
  json.EndObject();
}

absl::Status ShowActions(const v1::ListActionsRequest& request, const Context& context) {
  TESSERA_ASSIGN_OR_RETURN(const auto response,
                           MeshClient(context.mesh).Call<v1::ListActionsResponse>(request));
  Table table({{"TIME"},
               {"WHO"},
               {.heading = "WITH", .spare = true},
               {.heading = "FROM", .spare = true},
               {"OUTCOME"},
               {"ACTION"}});
  JsonWriter json;
  json.BeginObject().Key("actions").BeginArray();
  for (const v1::OperatorAction& action : std::views::reverse(response.actions())) {
    table.AddRow({TimeText(action.unix_ms()), action.stated_name(), action.credential(),
                  action.peer(), action.outcome(),
                  absl::StrCat(action.method(), " ", action.request())});
    WriteAction(action, json);
  }
  return context.console.Report(response.actions().empty()
                                    ? "No actions since this orchestrator took the lead.\n"
                                    : table.Text(Console::Width()),
                                json.EndArray());
}

const std::uint32_t& TakeLimit(Subcommand& command) {
  std::uint32_t& limit = command.Keep<std::uint32_t>() = kDefaultEntries;
  command.Option("--limit N", Integer(limit, 1U, kMostEntries),
                 absl::StrCat("How many of the latest; ", kDefaultEntries, " by default"));
  return limit;
}

void AddDecisions(Subcommand& root) {
  Subcommand& command = root.Add("decisions", "List what the planner has lately done, and why");
  auto& container = command.Keep<std::string>();
  command.Positional("CONTAINER", Text(container), "Only those about this one")
      .Optional()
      .Offers(Offer::kContainers);
  const std::uint32_t& limit = TakeLimit(command);
  command.TakesMesh().Example("tessera decisions", "See why the planner acts, or does not");
  command.Example("tessera decisions atlanta --limit 5", "See where one container has been");
  command.Runs([&](const Context& context) {
    v1::ListDecisionsRequest request;
    request.set_container(container);
    request.set_limit(limit);
    return ShowDecisions(request, context);
  });
}

void AddActions(Subcommand& root) {
  Subcommand& command = root.Add("actions", "List what operators have lately asked for");
  const std::uint32_t& limit = TakeLimit(command);
  command.TakesMesh().Example("tessera actions", "See who drained that worker");
  command.Runs([&](const Context& context) {
    v1::ListActionsRequest request;
    request.set_limit(limit);
    return ShowActions(request, context);
  });
}

}  // namespace

void AddHistoryCommands(Subcommand& root) {
  AddDecisions(root);
  AddActions(root);
}

}  // namespace tessera::cli
