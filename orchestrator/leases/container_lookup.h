// Finds the container that an operator, a worker or the ledger has named.
#pragma once

#include <optional>
#include <string_view>

#include "common/geometry/container_id.h"
#include "common/geometry/display_name.h"
#include "orchestrator/store/ledger.h"

namespace tessera::orchestrator {

// A removed container counts until it has been emptied.
inline bool IsKnown(const Geometry& geometry, const store::Ledger& ledger, ContainerKey container) {
  if (geometry.Contains(container)) return true;
  const store::Tenure tenure = ledger.TenureOf(container);
  return TypeOf(container) != ContainerType::kAuthored &&
         (tenure.lease != nullptr || !tenure.vacant());
}

inline std::optional<ContainerKey> LookUp(const Geometry& geometry, const store::Ledger& ledger,
                                          std::string_view id) {
  if (const std::optional<ContainerKey> container = FindByDisplayName(geometry, id)) {
    return container;
  }
  const std::optional<ContainerKey> removed = KeyFromId(id);
  return removed && Raw(*removed) >= geometry.size() && IsKnown(geometry, ledger, *removed)
             ? removed
             : std::nullopt;
}

}  // namespace tessera::orchestrator
