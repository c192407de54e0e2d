// The table of the admin API: what each method does, and who may call it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "orchestrator/api/admin.h"
#include "orchestrator/api/leader.h"
#include "tessera/v1/state.pb.h"

namespace tessera::orchestrator {

struct AdminOptions {
  std::string token;
  // Methods that read the store do so on connections of their own.
  std::string store_url;
  // This process, but for `since_unix_ms`. It is called from any thread.
  std::function<v1::LeaderState()> describe_process;
};

// `leader` outlives the result.
std::unique_ptr<Admin> MakeAdmin(Leader& leader, const AdminOptions& options);

}  // namespace tessera::orchestrator
