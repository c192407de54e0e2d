#include "worker/shell/gateway_service.h"

#include <utility>

namespace tessera::worker {

rpc::StreamRoute GatewayService::Route() {
  return rpc::ServeStream<v1::ServeRequest, v1::ServeResponse>(
      [this](const Stream& stream) { return Accept(stream); });
}

rpc::StreamHandlers<v1::ServeRequest> GatewayService::Accept(const Stream& stream) {
  const std::lock_guard lock(mutex_);
  const GatewayStream number{++last_number_};
  streams_[number] = stream;
  auto on_message = [this, number, has_gap = false](v1::ServeRequest request) mutable {
    has_gap = has_gap || !mailbox_.Offer(GatewayMessage{number, std::move(request)});
    if (has_gap) Close(number);
  };
  auto on_closed = [this, number](const absl::Status& /*status*/) {
    Forget(number);
    mailbox_.Post(GatewayLeft{number});
  };
  return {std::move(on_message), std::move(on_closed)};
}

void GatewayService::Close(GatewayStream stream) {
  Find(stream).Cancel();
  Forget(stream);
}

GatewayService::Stream GatewayService::Find(GatewayStream stream) {
  const std::lock_guard lock(mutex_);
  const auto found = streams_.find(stream);
  return found == streams_.end() ? Stream() : found->second;
}

void GatewayService::Forget(GatewayStream stream) {
  const std::lock_guard lock(mutex_);
  streams_.erase(stream);
}

}  // namespace tessera::worker
