// Converts between Abseil's and gRPC's statuses, which share their codes.
#pragma once

#include <grpcpp/support/status.h>

#include "absl/status/status.h"

namespace tessera::rpc {

// A very long message is cut short, since gRPC carries it in a header of limited size.
grpc::Status ToGrpc(const absl::Status& status);

absl::Status FromGrpc(const grpc::Status& status);

}  // namespace tessera::rpc
