// Screens a text for what toml++ cannot safely be given.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tessera {

struct TomlHazard {
  std::size_t line = 0;
  std::string message;
};

// The first of these:
// - Too many named tables. toml++ recurses once for each part of a dotted key, and searches the
//   tables that it has opened one by one, so a text could overflow the stack or take hours.
// - A character beyond ASCII outside strings and comments. That is never valid TOML, but in
//   toml++ 3.3 some such characters reach code that is marked unreachable.
std::optional<TomlHazard> FindTomlHazard(std::string_view text);

}  // namespace tessera
