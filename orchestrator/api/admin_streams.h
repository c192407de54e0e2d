// The admin API's methods that answer with a stream.
#pragma once

#include <string>

#include "orchestrator/api/admin.h"
#include "orchestrator/api/leader.h"

namespace tessera::orchestrator {

absl::Status StreamTrace(Leader& leader, const Call& call);
absl::Status StreamSave(const std::string& store_url, const Call& call);

}  // namespace tessera::orchestrator
