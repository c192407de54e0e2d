// The gateway's gRPC stream to whichever orchestrator leads.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "common/process/event_loop.h"
#include "common/process/mesh_access.h"
#include "common/rpc/streams.h"
#include "tessera/v1/gateways.pb.h"

namespace tessera::gateway {

// For the loop's thread, on which the handlers run too. Destroy it after the loop has stopped.
class GuideStream {
 public:
  struct Handlers {
    std::function<v1::GuideRequest()> heartbeat;
    // Never with one that is older than the last.
    std::function<void(const v1::GuideResponse&)> on_guide;
    // The leader has another world than before, or an earlier one, as from a backup.
    std::function<void()> on_estranged;
    // A stream has ended or could not be opened. Returns whether the gateway carries on.
    std::function<bool(const absl::Status&)> on_lost;
  };

  GuideStream(EventLoop& loop, MeshAccess mesh, Handlers handlers);

  // A heartbeat out of turn.
  void Send(const v1::GuideRequest& heartbeat) { client_->Send(heartbeat); }
  bool is_attached() const { return is_attached_; }

 private:
  using Client = rpc::StreamClient<v1::GuideRequest, v1::GuideResponse>;

  void Dial(std::vector<std::string> addresses);
  void OnGuide(const v1::GuideResponse& guide);
  void OnLost(const absl::Status& status);
  void Beat();

  EventLoop& loop_;
  const MeshAccess mesh_;
  const Handlers handlers_;
  bool is_attached_ = false;
  bool has_warned_ = false;
  int unanswered_beats_ = 0;
  std::string world_;
  std::uint64_t revision_ = 0;
  int stale_guides_ = 0;
  std::unique_ptr<Client> client_;
};

}  // namespace tessera::gateway
