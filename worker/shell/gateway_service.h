// Serves the streams that gateways keep to this worker.
#pragma once

#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "common/rpc/streams.h"
#include "worker/shell/mailbox.h"

namespace tessera::worker {

// Thread-safe. A stream loses nothing while it lasts, so one that falls behind either way is ended.
class GatewayService {
 public:
  explicit GatewayService(Mailbox& mailbox) : mailbox_(mailbox) {}

  // For a server that this outlives.
  rpc::StreamRoute Route();

  void Send(GatewayStream stream, const v1::ServeResponse& message) { Find(stream).Send(message); }
  void Close(GatewayStream stream);

 private:
  using Stream = rpc::Stream<v1::ServeResponse>;

  rpc::StreamHandlers<v1::ServeRequest> Accept(const Stream& stream);
  // One that has ended, if it is not known.
  Stream Find(GatewayStream stream);
  void Forget(GatewayStream stream);

  Mailbox& mailbox_;
  std::mutex mutex_;  // Guards the rest.
  absl::flat_hash_map<GatewayStream, Stream> streams_;
  std::uint64_t last_number_ = 0;
};

}  // namespace tessera::worker
