#include "cli/arguments/help.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/terminal.h"

namespace tessera::cli {
namespace {

constexpr std::size_t kLongestTermBesideText = 20;
constexpr std::size_t kWidestHelp = 100;
constexpr std::size_t kNarrowestText = 24;

struct Entry {
  std::string section;
  std::string term;
  std::string text;
};

std::string EntriesText(const std::vector<Entry>& entries, std::size_t width) {
  std::size_t term_width = 0;
  for (const Entry& entry : entries) {
    const std::size_t size = entry.term.size();
    const bool fits = size <= kLongestTermBesideText && size + kNarrowestText < width;
    if (fits) term_width = std::max(term_width, size);
  }
  std::string text;
  std::string section;
  for (const Entry& entry : entries) {
    if (entry.section != section) absl::StrAppend(&text, "\n", entry.section, ":\n");
    section = entry.section;
    std::string start = "  " + entry.term;
    if (entry.term.size() > term_width) absl::StrAppend(&text, std::exchange(start, ""), "\n");
    start.resize(term_width + 4, ' ');
    text += Wrapped(start, entry.text, width);
  }
  return text;
}

std::vector<Entry> EntriesOf(const Subcommand& command) {
  std::vector<Entry> entries;
  for (const Subcommand& child : command.children()) {
    if (child.is_hidden()) continue;
    entries.push_back(
        {child.section().empty() ? "Commands" : child.section(), child.name(), child.summary()});
  }
  for (const Parameter& parameter : command.parameters()) {
    if (!parameter.is_option()) entries.push_back({"Arguments", parameter.name, parameter.help});
  }
  for (const Parameter& parameter : command.parameters()) {
    if (!parameter.is_option()) continue;
    const std::string short_name = parameter.short_name.empty() ? "" : parameter.short_name + ", ";
    entries.push_back({"Options", short_name + parameter.Usage(), parameter.help});
  }
  return entries;
}

std::string Synopsis(const Subcommand& command) {
  std::string text = command.Path() + (command.is_runnable() ? "" : " COMMAND");
  for (const Parameter& parameter : command.parameters()) {
    if (parameter.required) {
      absl::StrAppend(&text, " ", parameter.Usage());
    } else if (!parameter.is_option()) {
      absl::StrAppend(&text, " [", parameter.name, parameter.reader.may_repeat ? "...]" : "]");
    }
  }
  return text + " [OPTIONS]";
}

// A group that has none of its own shows the first of each command in it.
std::vector<Subcommand::Sample> ExamplesOf(const Subcommand& command) {
  std::vector<Subcommand::Sample> examples = command.examples();
  if (!examples.empty()) return examples;
  for (const Subcommand& child : command.children()) {
    if (!child.examples().empty()) examples.push_back(child.examples().front());
  }
  return examples;
}

}  // namespace

std::string HelpText(const Subcommand& command, std::size_t width) {
  width = std::min(width, kWidestHelp);
  std::string text = Wrapped("", command.summary() + ".", width);
  absl::StrAppend(&text, "\n", Wrapped("Usage: ", Synopsis(command), width),
                  EntriesText(EntriesOf(command), width), "\nExamples:\n");
  for (const Subcommand::Sample& example : ExamplesOf(command)) {
    absl::StrAppend(&text, "  # ", example.effect, "\n  ", example.line, "\n");
  }
  if (command.is_runnable()) return text;
  const std::string more = absl::StrCat("`", command.Path(), " COMMAND --help` says more.");
  return absl::StrCat(text, "\n", Wrapped("", more, width));
}

}  // namespace tessera::cli
