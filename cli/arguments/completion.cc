#include "cli/arguments/completion.h"

#include <cstdlib>
#include <iterator>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/arguments/parser.h"
#include "cli/arguments/shell_line.h"
#include "cli/terminal.h"

namespace tessera::cli {
namespace {

// Shells are slow with long lists, and nobody reads them.
constexpr std::size_t kMostCandidates = 1000;

// Words, with their descriptions.
using Candidates = std::map<std::string, std::string>;

// How far the finished words have got.
struct Position {
  // The option whose value comes next.
  const Parameter* awaited = nullptr;
  std::vector<std::string> positionals;
  bool past_options = false;
};

// The shell has not expanded the line yet.
std::string WithHome(const std::string& value) {
  const char* home = std::getenv("HOME");
  return home != nullptr && value.starts_with("~/") ? home + value.substr(1) : value;
}

// Also reads the options' values, so that the command's context says where the mesh is.
Position Follow(const Selection& selection) {
  Position position;
  for (const std::string& word : selection.arguments) {
    if (position.awaited != nullptr) {
      std::exchange(position.awaited, nullptr)->reader.read(WithHome(word)).IgnoreError();
    } else if (position.past_options || !word.starts_with('-')) {
      position.positionals.push_back(word);
    } else if (word == "--") {
      position.past_options = true;
    } else {
      const std::size_t equals = word.find('=');
      const Parameter* option = selection.command->FindOption(word.substr(0, equals));
      if (option == nullptr || option->is_flag()) continue;
      if (equals == std::string::npos) {
        position.awaited = option;
      } else {
        option->reader.read(WithHome(word.substr(equals + 1))).IgnoreError();
      }
    }
  }
  return position;
}

const Parameter* PositionalAt(const Subcommand& command, std::size_t index) {
  for (const Parameter& parameter : command.parameters()) {
    if (!parameter.is_option() && (index-- == 0 || parameter.reader.may_repeat)) return &parameter;
  }
  return nullptr;
}

Candidates CommandsBelow(const Subcommand& group) {
  Candidates candidates;
  for (const Subcommand& child : group.children()) {
    if (!child.is_hidden()) candidates[child.name()] = child.summary();
  }
  return candidates;
}

Candidates OptionsOf(const Subcommand& command) {
  Candidates candidates = {{"--help", "Describe this command"}};
  for (const Parameter& parameter : command.parameters()) {
    if (parameter.is_option()) candidates[parameter.name] = parameter.help;
  }
  return candidates;
}

std::string Answer(const std::string& kind, const std::string& typed, Candidates candidates = {}) {
  std::erase_if(candidates, [&](const auto& candidate) {
    const std::string& word = candidate.first;
    return !word.starts_with(typed) || word != PrintableLine(word);
  });
  // The first and the last stay, so that what all have in common is the same.
  if (candidates.size() > kMostCandidates) {
    candidates.erase(std::next(candidates.begin(), kMostCandidates - 1), --candidates.end());
  }
  std::string text = absl::StrCat(kind, "\n", PrintableLine(typed), "\n");
  for (const auto& [word, description] : candidates) {
    absl::StrAppend(&text, word, description.empty() ? "" : "\t", description, "\n");
  }
  return text;
}

// `lead` is what the word has before the value, such as "--policy=".
std::string AnswerValue(const Subcommand& command, const Parameter& parameter,
                        const std::string& typed, const std::string& lead,
                        const NameSource& names) {
  if (parameter.offer == Offer::kFiles) return Answer("files", typed);
  if (parameter.offer == Offer::kFolders) return Answer("folders", typed);
  Candidates candidates;
  for (const std::string& word : parameter.offer == Offer::kNothing
                                     ? parameter.words
                                     : names(parameter.offer, command.context().mesh)) {
    if ((lead + word).starts_with(typed)) candidates[lead + word];
  }
  return Answer("words", typed, std::move(candidates));
}

}  // namespace

std::string Complete(Subcommand& root, const std::string& line, const NameSource& names) {
  std::vector<std::string> words = SplitShellLine(line);
  const std::string typed = words.back();
  if (words.size() < 2) return Answer("words", typed);
  const Selection selection = Select(root, {words.begin() + 1, words.end() - 1});
  const Subcommand& command = *selection.command;
  const Position position = Follow(selection);

  if (position.awaited != nullptr) return AnswerValue(command, *position.awaited, typed, "", names);
  if (typed.starts_with('-') && !position.past_options) {
    const std::string name = typed.substr(0, typed.find('='));
    const Parameter* option = name == typed ? nullptr : command.FindOption(name);
    return option == nullptr ? Answer("words", typed, OptionsOf(command))
                             : AnswerValue(command, *option, typed, name + "=", names);
  }
  if (!command.is_runnable()) {
    if (words.end()[-2] == "--data") return Answer("folders", typed);
    return Answer("words", typed, CommandsBelow(command));
  }
  const Parameter* next = PositionalAt(command, position.positionals.size());
  if (next == nullptr) return Answer("words", typed, OptionsOf(command));
  if (next->offer == Offer::kCommands) {
    return Answer("words", typed, CommandsBelow(*Select(root, position.positionals).command));
  }
  return AnswerValue(command, *next, typed, "", names);
}

}  // namespace tessera::cli
