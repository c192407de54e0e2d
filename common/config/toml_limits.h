// Bounds the work that a TOML text can cause, before it is parsed.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tessera {

// toml++ recurses once for each part of a dotted key, and keeps the tables that it has opened in
// lists that it searches one by one. Unchecked, a text could overflow the stack or take hours.
inline constexpr std::size_t kMaxNamedTables = 2048;

// The line on which the text names more than kMaxNamedTables tables, if it does. Each distinct
// header counts, and so does each dot in a header or key.
std::optional<std::size_t> FindLineWithTooManyTables(std::string_view text);

}  // namespace tessera
