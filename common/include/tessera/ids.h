// The identifiers that a game sees.
#pragma once

#include <cstdint>
#include <type_traits>

namespace tessera {

// Names an entity for life, on every worker and across restarts. Never reused, and never zero.
enum class EntityId : std::uint64_t {};

// Ticks are numbered world-wide, and the numbers keep rising across restarts.
enum class Tick : std::uint64_t {};

// The number behind an identifier.
template <typename Id>
constexpr auto Raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

}  // namespace tessera
