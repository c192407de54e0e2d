// The ids of containers that are not authored, which spell out their keys.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "common/ids.h"

namespace tessera {

inline constexpr std::string_view kKeyIdPrefix = "rt_";

inline std::string IdFromKey(ContainerKey key) {
  return std::string(kKeyIdPrefix) + std::to_string(Raw(key));
}

// Whether or not there is such a container.
inline std::optional<ContainerKey> KeyFromId(std::string_view id) {
  std::uint64_t number = 0;
  const bool spelt = id.starts_with(kKeyIdPrefix) &&
                     absl::SimpleAtoi(std::string(id.substr(kKeyIdPrefix.size())), &number) &&
                     IdFromKey(ContainerKey{number}) == id;
  return spelt ? std::optional(ContainerKey{number}) : std::nullopt;
}

}  // namespace tessera
