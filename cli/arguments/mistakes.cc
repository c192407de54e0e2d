#include "cli/arguments/mistakes.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/suggest.h"

namespace tessera::cli {
namespace {

// The names are so short that any word is near one, so the first letter has to match too.
std::string NearestName(const std::string& typed, std::vector<std::string> names) {
  const auto first_letter = [](const std::string& word) {
    return word.substr(std::min(word.find_first_not_of('-'), word.size()), 1);
  };
  std::erase_if(names,
                [&](const std::string& name) { return first_letter(name) != first_letter(typed); });
  for (const std::string& name : names) {
    if (name.starts_with(typed) || name.starts_with("-" + typed))
      return absl::StrCat("; did you mean \"", name, "\"?");
  }
  return DidYouMean(typed, names);
}

std::vector<std::string> NamesBelow(const Subcommand& group) {
  std::vector<std::string> names;
  for (const Subcommand& child : group.children()) {
    if (!child.is_hidden()) names.push_back(child.name());
  }
  return names;
}

// What kubectl and Docker call things, and what is nearest here.
constexpr std::array<std::pair<const char*, const char*>, 16> kSynonyms = {{{"cordon", "drain"},
                                                                            {"create", "add"},
                                                                            {"delete", "remove"},
                                                                            {"describe", "explain"},
                                                                            {"down", "stop"},
                                                                            {"gateways", "status"},
                                                                            {"get", "status"},
                                                                            {"logs", "events"},
                                                                            {"ls", "list"},
                                                                            {"new", "init"},
                                                                            {"ps", "status"},
                                                                            {"rm", "remove"},
                                                                            {"run", "up"},
                                                                            {"start", "up"},
                                                                            {"top", "status"},
                                                                            {"workers", "status"}}};

std::string NearestCommand(const Subcommand& group, std::string typed) {
  for (const auto& [foreign, own] : kSynonyms) {
    if (typed == foreign) typed = own;
  }
  for (const Subcommand& child : group.children()) {
    if (std::ranges::count(NamesBelow(child), typed) == 0) continue;
    return absl::StrCat("; did you mean \"", child.name(), " ", typed, "\"?");
  }
  return NearestName(typed, NamesBelow(group));
}

}  // namespace

std::string DescribeMissingCommand(const Subcommand& group,
                                   const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments.front().starts_with('-')) {
    return absl::StrCat("`", group.Path(),
                        "` needs a command: ", absl::StrJoin(NamesBelow(group), ", "));
  }
  return absl::StrCat("there is no command \"", arguments.front(), "\"",
                      NearestCommand(group, arguments.front()));
}

std::string DescribeExtras(const Subcommand& command, const std::vector<std::string>& extras) {
  const std::string& first = extras.front();
  const bool is_option = first.size() > 1 && first[0] == '-' && !absl::ascii_isdigit(first[1]);
  if (!is_option) return "did not expect: " + absl::StrJoin(extras, " ");
  // What follows the name may be a secret.
  const std::string typed = first.substr(0, first.find('='));
  std::vector<std::string> names;
  for (const Parameter& parameter : command.parameters()) {
    if (parameter.is_option()) names.push_back(parameter.name);
  }
  return absl::StrCat("`", command.Path(), "` has no option ", typed, NearestName(typed, names));
}

}  // namespace tessera::cli
