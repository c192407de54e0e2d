#include "common/rpc/status.h"

#include <string>

namespace tessera::rpc {

grpc::Status ToGrpc(const absl::Status& status) {
  // Escaping can triple a message, and the headers of a call may take 8 KiB in all.
  constexpr std::size_t kMaxMessageLength = 2000;
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kMaxMessageLength))};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace tessera::rpc
