// Fills in a response's `names`, so that no method can forget an id.
#pragma once

#include <google/protobuf/message.h>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/geometry/geometry.h"

namespace tessera::orchestrator {

// Does nothing to a response without that field. It asks for the geometry only if it needs it.
void AddContainerNames(absl::FunctionRef<absl::StatusOr<Geometry>()> get_geometry,
                       google::protobuf::Message& response);

}  // namespace tessera::orchestrator
