// Finds what a mistyped name was meant to be.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tessera {

// `; did you mean "tick_hz"?` for the nearest of `known`, or nothing if none is near.
std::string DidYouMean(std::string_view typed, std::span<const std::string> known);

}  // namespace tessera
