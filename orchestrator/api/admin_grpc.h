// Serves the admin API over gRPC.
#pragma once

#include <memory>

#include "orchestrator/api/admin.h"

namespace grpc {
class Service;
}

namespace tessera::orchestrator {

// `admin` outlives the service.
std::shared_ptr<grpc::Service> MakeAdminService(Admin& admin);

}  // namespace tessera::orchestrator
