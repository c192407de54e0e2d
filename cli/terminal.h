// What text looks like on a terminal, and how much room there is.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace tessera::cli {

inline constexpr std::size_t kUnlimitedWidth = std::numeric_limits<std::size_t>::max();

struct TerminalSize {
  std::size_t columns = 0;
  std::size_t rows = 0;
};

// Nothing unless the descriptor is a terminal that can move its cursor.
std::optional<TerminalSize> TerminalAt(int descriptor);

// Puts '?' for whatever could steer a terminal or reorder its text: control characters other than
// line ends, bidirectional overrides, and bytes that are not UTF-8.
std::string Printable(std::string_view text);
// The same, and for line ends too.
std::string PrintableLine(std::string_view text);

// The columns that printable text takes: two for a wide character, and none for a combining one.
std::size_t WidthOf(std::string_view text);

// `start` and then `text`, broken at spaces into lines that are indented as far as `start` goes.
std::string Wrapped(std::string start, const std::string& text, std::size_t width);

}  // namespace tessera::cli
