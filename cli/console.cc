#include "cli/console.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/terminal.h"

namespace tessera::cli {
namespace {

absl::Status WriteOutput(const std::string& text) {
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
  if (written && std::fflush(stdout) == 0) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("cannot write the output: ", std::strerror(errno)));
}

}  // namespace

absl::Status Console::Print(const std::string& text) {
  static const bool to_terminal = isatty(STDOUT_FILENO) != 0;
  return to_terminal ? WriteOutput(Printable(text)) : WriteOutput(text);
}

absl::Status Console::Report(const std::string& text, JsonWriter& object) const {
  return Print(json ? object.EndObject().EndLine().Take() : Printable(text));
}

absl::Status Console::Redraw(const std::string& text) {
  constexpr const char* kHomeWithoutWrapping = "\x1b[H\x1b[?7l";
  constexpr const char* kClearLine = "\x1b[2K";
  constexpr const char* kClearBelowWithWrapping = "\x1b[J\x1b[?7h";

  const std::string safe = Printable(text);
  std::vector<std::string> lines = absl::StrSplit(absl::StripSuffix(safe, "\n"), '\n');
  // The cursor takes the last row.
  const std::size_t rows = TerminalAt(STDOUT_FILENO).value_or(TerminalSize()).rows;
  const std::size_t room = std::max<std::size_t>(rows, 2) - 1;
  if (lines.size() > room) {
    lines[room - 1] = absl::StrCat("... and ", lines.size() - room + 1, " more lines");
    lines.resize(room);
  }
  // Each frame leaves the terminal as it found it, so that Ctrl-C has nothing to undo.
  std::string frame = kHomeWithoutWrapping;
  for (const std::string& line : lines) absl::StrAppend(&frame, kClearLine, line, "\n");
  return WriteOutput(frame + kClearBelowWithWrapping);
}

void Console::Note(const std::string& line) {
  std::fputs((Printable(line) + "\n").c_str(), stderr);
}

std::size_t Console::Width() {
  const std::optional<TerminalSize> terminal = TerminalAt(STDOUT_FILENO);
  return terminal ? terminal->columns : kUnlimitedWidth;
}

}  // namespace tessera::cli
