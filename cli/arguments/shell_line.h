// Splits a line of a shell into words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tessera::cli {

// The words of the last command on the line, without their quotes and backslashes. The line may end
// inside a quote. If it ends between two words, the last word is empty. Nothing is expanded.
std::vector<std::string> SplitShellLine(std::string_view line);

}  // namespace tessera::cli
