#include "cli/about.h"

#include <iostream>
#include <iterator>

#include "cli/arguments/completion.h"
#include "cli/arguments/help.h"
#include "cli/arguments/parser.h"
#include "cli/commands.h"
#include "cli/embedded.h"
#include "cli/live_names.h"

namespace tessera::cli {
namespace {

absl::Status PrintHelp(Subcommand& root, const std::vector<std::string>& path, Console console) {
  const Selection selection = Select(root, path);
  if (NamesUnknownCommand(selection)) return Parse(selection);
  const std::string text = HelpText(*selection.command, Console::Width());
  JsonWriter json;
  return console.Report(text, json.BeginObject().Key("help").String(text));
}

absl::Status PrintScript(const std::string& shell, Console console) {
  for (const EmbeddedFile& script : CompletionScripts()) {
    if (script.name != "tessera." + shell) continue;
    JsonWriter json;
    json.BeginObject().Key("script").String(script.text);
    return console.Report(std::string(script.text), json);
  }
  return absl::InvalidArgumentError("there is no completion for \"" + shell +
                                    "\"; expected bash, zsh or fish");
}

// The line comes on standard input, since it may hold a store's password.
absl::Status PrintCompletions() {
  const std::string line(std::istreambuf_iterator<char>(std::cin), {});
  return Console::Print(Complete(*MakeCommands(), line, LiveNames));
}

void AddCompletionCommands(Subcommand& root) {
  Subcommand& command = root.Add("completion", "Print the script that completes these commands");
  auto& shell = command.Keep<std::string>();
  command.Positional("SHELL", Text(shell), "bash, zsh or fish").Offers({"bash", "zsh", "fish"});
  command.Example("source <(tessera completion bash)", "In ~/.bashrc");
  command.Example("source <(tessera completion zsh)", "In ~/.zshrc, after compinit");
  command.Example("tessera completion fish | source", "In ~/.config/fish/config.fish");
  command.Runs([&shell](const Context& context) { return PrintScript(shell, context.console); });

  Subcommand& hook = root.Add("__complete", "Answer a completion script");
  hook.Example("printf 'tessera dr' | tessera __complete", "See what a shell would be told");
  hook.Runs([](const Context&) { return PrintCompletions(); });
}

}  // namespace

absl::Status PrintVersion(Console console) {
  JsonWriter json;
  json.BeginObject().Key("version").String(kVersion);
  return console.Report("tessera " + std::string(kVersion) + "\n", json);
}

void AddAboutCommands(Subcommand& root) {
  AddCompletionCommands(root);

  Subcommand& help = root.Add("help", "Describe a command");
  auto& path = help.Keep<std::vector<std::string>>();
  help.Positional("COMMAND", Each(path), "Such as status").Optional().Offers(Offer::kCommands);
  help.Example("tessera help save backup", "The same as `tessera save backup --help`");
  help.Runs([&](const Context& context) { return PrintHelp(root, path, context.console); });

  Subcommand& version = root.Add("version", "Print this command's version");
  version.Example("tessera version", "The same as `tessera --version`");
  version.Runs([](const Context& context) { return PrintVersion(context.console); });
}

}  // namespace tessera::cli
