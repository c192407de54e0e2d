#include "cli/arguments/parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments/mistakes.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

bool TakesValueBeforeCommand(const std::string& word) {
  return word == "--data" || word == "--orchestrator" || word == "--store";
}

// CLI11 only sorts the words. The readers convert them, since its own conversions take NaN for a
// number in any range, -1 for the highest unsigned one, and 010 for 8.
CLI::Option* Declare(const Parameter& parameter, CLI::App& app) {
  const std::string names =
      parameter.short_name.empty() ? parameter.name : parameter.short_name + "," + parameter.name;
  if (parameter.is_flag()) return app.add_flag(names, *parameter.flag);
  CLI::Option* option = app.add_option(names)->take_all();
  if (!parameter.is_option() && parameter.reader.may_repeat) {
    option->expected(0, -1)->allow_extra_args();
  }
  return option;
}

absl::Status ReadValues(const Parameter& parameter, const std::vector<std::string>& values) {
  if (values.empty() && parameter.required) {
    std::string help = parameter.help;
    help[0] = absl::ascii_tolower(help[0]);
    return absl::InvalidArgumentError(absl::StrCat(parameter.Usage(), " is required (", help, ")"));
  }
  if (values.size() > 1 && !parameter.reader.may_repeat) {
    return absl::InvalidArgumentError(parameter.name + " can be given only once");
  }
  for (const std::string& value : values) {
    const absl::Status status = parameter.reader.read(value);
    if (status.ok()) continue;
    return absl::InvalidArgumentError(
        absl::StrCat(parameter.name, ": expected ", status.message(), ", not \"", value, "\""));
  }
  return absl::OkStatus();
}

// CLI11 would take the next option for a missing value, and -watch for -w -a -t and so on.
absl::Status CheckOptions(const Subcommand& command, const std::vector<std::string>& arguments) {
  for (auto word = arguments.begin(); word != arguments.end() && *word != "--"; ++word) {
    const Parameter* option = command.FindOption(*word);
    if (option == nullptr && command.FindOption("-" + *word) != nullptr) {
      return absl::InvalidArgumentError(DescribeExtras(command, {*word}));
    }
    if (option == nullptr || option->is_flag()) continue;
    if (++word == arguments.end() || command.FindOption(*word) != nullptr) {
      return absl::InvalidArgumentError(option->name + " needs a value: " + option->Usage());
    }
  }
  return absl::OkStatus();
}

absl::Status SortWords(const Selection& selection, CLI::App& app) {
  const std::vector<std::string>& arguments = selection.arguments;
  TESSERA_RETURN_IF_ERROR(CheckOptions(*selection.command, arguments));
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return absl::InvalidArgumentError(error.what());
  }
  std::vector<std::string> extras = app.remaining();
  std::erase(extras, "--");
  if (extras.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(DescribeExtras(*selection.command, extras));
}

}  // namespace

Selection Select(Subcommand& root, const std::vector<std::string>& words) {
  Selection selection{.command = &root};
  auto word = words.begin();
  for (; word != words.end() && !selection.command->children().empty(); ++word) {
    if (Subcommand* child = selection.command->FindChild(*word)) {
      selection.command = child;
      continue;
    }
    if (!word->starts_with('-')) break;
    selection.arguments.push_back(*word);
    if (TakesValueBeforeCommand(*word) && word + 1 != words.end()) {
      selection.arguments.push_back(*++word);
    }
  }
  // Where no command was found, the word that failed to name one comes first.
  const bool found = selection.command->is_runnable();
  selection.arguments.insert(found ? selection.arguments.end() : selection.arguments.begin(), word,
                             words.end());
  return selection;
}

bool NamesUnknownCommand(const Selection& selection) {
  return !selection.command->is_runnable() && !selection.arguments.empty() &&
         !selection.arguments.front().starts_with('-');
}

bool Mentions(const Selection& selection, const std::string& flag) {
  const auto end = std::ranges::find(selection.arguments, "--");
  return std::find(selection.arguments.begin(), end, flag) != end;
}

absl::Status Parse(const Selection& selection) {
  const Subcommand& command = *selection.command;
  if (!command.is_runnable()) {
    return absl::InvalidArgumentError(DescribeMissingCommand(command, selection.arguments));
  }
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<const CLI::Option*> options;
  for (const Parameter& parameter : command.parameters()) {
    options.push_back(Declare(parameter, app));
  }
  TESSERA_RETURN_IF_ERROR(SortWords(selection, app));
  for (std::size_t i = 0; i < options.size(); ++i) {
    const Parameter& parameter = command.parameters()[i];
    if (!parameter.is_flag()) TESSERA_RETURN_IF_ERROR(ReadValues(parameter, options[i]->results()));
  }
  return absl::OkStatus();
}

}  // namespace tessera::cli
