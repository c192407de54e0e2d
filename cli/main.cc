// The `tessera` command line.

#include <cstdio>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/arguments/help.h"
#include "cli/arguments/parser.h"
#include "cli/commands.h"
#include "common/process/exit_code.h"

namespace tessera::cli {
namespace {

constexpr std::size_t kHelpWidth = 100;

int Finish(const absl::Status& status) {
  if (status.ok()) return kExitDone;
  absl::FPrintF(stderr, "tessera: %s\n", status.message());
  return absl::IsInvalidArgument(status) ? kExitBadUsage : kExitFailed;
}

int Main(const std::vector<std::string>& words) {
  const std::unique_ptr<Subcommand> root = MakeCommands();
  const Selection selection = Select(*root, words);
  const Subcommand& command = *selection.command;
  if (Mentions(selection, "--help") || Mentions(selection, "-h")) {
    return Finish(Console::Print(HelpText(command, kHelpWidth)));
  }
  if (Mentions(selection, "--version")) {
    return Finish(Console::Print("tessera " TESSERA_VERSION "\n"));
  }
  if (words.empty()) {
    absl::FPrintF(stderr, "%s", HelpText(command, kHelpWidth));
    return kExitBadUsage;
  }
  if (const absl::Status parsed = Parse(selection); !parsed.ok()) {
    absl::FPrintF(stderr, "tessera: %s\nRun `%s --help` for the usage.\n", parsed.message(),
                  command.Path());
    return kExitBadUsage;
  }
  return Finish(command.Run());
}

}  // namespace
}  // namespace tessera::cli

int main(int argc, char** argv) { return tessera::cli::Main({argv + 1, argv + argc}); }
