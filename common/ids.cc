#include "common/ids.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tessera {

bool IsWorkerName(std::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == ':' || c == '-';
  };
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, allowed);
}

}  // namespace tessera
