// Serves AdminService over gRPC.
#pragma once

#include <memory>
#include <string>

#include "orchestrator/api/leader.h"

namespace grpc {
class Service;
}

namespace tessera::orchestrator {

// `leader` outlives the service. Exports read `store_url` on connections of their own.
std::shared_ptr<grpc::Service> MakeAdminService(Leader& leader, std::string token,
                                                std::string store_url);

}  // namespace tessera::orchestrator
