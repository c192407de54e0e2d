#include "cli/dashboard.h"

#include "absl/strings/str_format.h"
#include "cli/mesh_client.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

absl::Status PrintSignInLink(const Context& context) {
  MeshClient mesh(context.mesh);
  TESSERA_ASSIGN_OR_RETURN(const auto link,
                           mesh.Call<v1::CreateSignInCodeResponse>(v1::CreateSignInCodeRequest()));
  if (!context.console.json) {
    Console::Note(absl::StrFormat("This link signs one browser in, within %.0f minutes:",
                                  link.valid_seconds() / 60));
  }
  JsonWriter json;
  json.BeginObject().Key("url").String(link.url());
  return context.console.Report(link.url() + "\n",
                                json.Key("validSeconds").Number(link.valid_seconds()));
}

}  // namespace

void AddDashboardCommand(Subcommand& root) {
  Subcommand& command = root.Add("dashboard", "Print a link that signs you in to the dashboard");
  command.TakesMesh().Example("tessera dashboard", "Get a fresh link, which works once");
  command.Runs(PrintSignInLink);
}

}  // namespace tessera::cli
