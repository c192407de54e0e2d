#include "common/suggest.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace tessera {
namespace {

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string DidYouMean(std::string_view typed, std::span<const std::string> known) {
  constexpr std::size_t kLongestName = 256;
  if (typed.size() > kLongestName) return "";
  const std::string* nearest = nullptr;
  std::size_t least = kLongestName;
  for (const std::string& name : known) {
    const std::size_t longer = std::max(typed.size(), name.size());
    const std::size_t allowed = std::min((longer + 1) / 2, least - 1);
    if (longer - std::min(typed.size(), name.size()) > allowed) continue;
    const std::size_t distance = EditDistance(typed, name);
    if (distance <= allowed && distance < least) {
      nearest = &name;
      least = distance;
    }
  }
  return nearest == nullptr ? "" : "; did you mean \"" + *nearest + "\"?";
}

}  // namespace tessera
