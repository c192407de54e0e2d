#include "cli/arguments/shell_line.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace tessera::cli {

std::vector<std::string> SplitShellLine(std::string_view line) {
  std::vector<std::string> words(1);
  bool in_word = false;
  bool escaped = false;
  char quote = 0;
  for (const char letter : line) {
    const bool special = !escaped && quote == 0;
    if (special && absl::StrContains(";|&(", letter)) {
      words.assign(1, "");
      in_word = false;
      continue;
    }
    if (special && absl::ascii_isspace(letter)) {
      if (in_word) words.emplace_back();
      in_word = false;
      continue;
    }
    in_word = true;
    if (escaped) {
      words.back() += letter;
      escaped = false;
    } else if (letter == '\\' && quote != '\'') {
      escaped = true;
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

}  // namespace tessera::cli
