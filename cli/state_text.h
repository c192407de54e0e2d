// A mesh's state as `tessera status` shows it to people.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cli/scaler.h"
#include "cli/terminal.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::cli {

struct StateLayout {
  bool with_leases = false;
  std::size_t width = kUnlimitedWidth;
};

std::string StateText(const v1::GetStateResponse& state,
                      const std::optional<WorkerRange>& autoscale, const StateLayout& layout);

}  // namespace tessera::cli
