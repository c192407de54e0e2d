#include "cli/terminal.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace tessera::cli {
namespace {

// For a terminal that does not know its size.
constexpr TerminalSize kClassicSize{.columns = 80, .rows = 24};

struct Character {
  std::size_t bytes = 1;
  std::size_t columns = 1;
  bool printable = false;
};

bool IsControl(wchar_t code) {
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || reorders;
}

Character FirstCharacterOf(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {.printable = !IsControl(lead)};

  // Names are UTF-8, whatever the user's locale.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t former = uselocale(utf8);
  wchar_t code = 0;
  std::mbstate_t state{};
  const std::size_t bytes = std::mbrtowc(&code, text.data(), text.size(), &state);
  const int columns = wcwidth(code);
  uselocale(former);

  if (bytes > text.size()) return {};
  // The C library gives no width for a character that is newer than itself.
  return {bytes, static_cast<std::size_t>(columns < 0 ? 1 : columns), !IsControl(code)};
}

}  // namespace

std::optional<TerminalSize> TerminalAt(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  if (absl::NullSafeStringView(std::getenv("TERM")) == "dumb") return std::nullopt;
  if (size.ws_col == 0 || size.ws_row == 0) return kClassicSize;
  return TerminalSize{size.ws_col, size.ws_row};
}

std::string Printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const Character next = FirstCharacterOf(text);
    safe += next.printable || text.front() == '\n' ? text.substr(0, next.bytes) : "?";
    text.remove_prefix(next.bytes);
  }
  return safe;
}

std::string PrintableLine(std::string_view text) {
  std::string line = Printable(text);
  std::ranges::replace(line, '\n', '?');
  return line;
}

std::size_t WidthOf(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const Character next = FirstCharacterOf(text);
    columns += next.columns;
    text.remove_prefix(next.bytes);
  }
  return columns;
}

std::string Wrapped(std::string start, const std::string& text, std::size_t width) {
  const std::size_t indent = WidthOf(start);
  std::string lines = std::move(start);
  std::size_t column = indent;
  const std::vector<std::string> words = absl::StrSplit(text, ' ');
  for (const std::string& word : words) {
    if (column > indent) {
      const bool fits = column + 1 + WidthOf(word) <= width;
      lines += fits ? " " : "\n" + std::string(indent, ' ');
      column = fits ? column + 1 : indent;
    }
    lines += word;
    column += WidthOf(word);
  }
  return lines + "\n";
}

}  // namespace tessera::cli
