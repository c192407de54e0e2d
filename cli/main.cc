// The `tessera` command line.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/about.h"
#include "cli/arguments/help.h"
#include "cli/arguments/parser.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "common/process/clock.h"
#include "common/process/exit_code.h"

namespace tessera::cli {
namespace {

int Finish(const absl::Status& status, Console console) {
  if (!status.ok()) PrintFailure(status, console);
  return ExitCodeFor(status);
}

int Run(const Subcommand& command) {
  const Context& context = command.context();
  const Instant deadline = Now() + context.timeout();
  const absl::Status status = command.Run();
  const int code = Finish(status, context.console);
  // A single call has a deadline of its own, which may come first.
  const bool timed_out = absl::IsDeadlineExceeded(status) && Now() >= deadline;
  return timed_out && context.timeout_seconds ? kExitTimedOut : code;
}

int Main(const std::vector<std::string>& words) {
  const std::unique_ptr<Subcommand> root = MakeCommands();
  if (words.empty()) {
    Console::Note(HelpText(*root, Console::Width()));
    return kExitBadUsage;
  }
  const Selection selection = Select(*root, words);
  const Subcommand& command = *selection.command;
  const Console asked{.json = Mentions(selection, "--json")};
  const bool wants_help = Mentions(selection, "--help") || Mentions(selection, "-h");
  if (wants_help && !NamesUnknownCommand(selection)) {
    return Finish(Console::Print(HelpText(command, Console::Width())), asked);
  }
  if (Mentions(selection, "--version")) return Finish(PrintVersion(asked), asked);

  if (const absl::Status parsed = Parse(selection); !parsed.ok()) {
    PrintFailure(parsed, asked);
    if (!asked.json)
      Console::Note(absl::StrCat("Run `", command.Path(), " --help` for the usage."));
    return kExitBadUsage;
  }
  return Run(command);
}

}  // namespace
}  // namespace tessera::cli

int main(int argc, char** argv) { return tessera::cli::Main({argv + 1, argv + argc}); }
