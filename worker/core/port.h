// The worker core's only way to act on the world outside it.
#pragma once

#include <memory>
#include <string>

#include "common/ids.h"
#include "tessera/v1/control.pb.h"
#include "tessera/v1/saves.pb.h"
#include "tessera/v1/seams.pb.h"

namespace tessera::worker {

// No call blocks, or calls back into the core before it returns. A message may be lost with its
// stream.
class Port {
 public:
  virtual ~Port() = default;

  virtual void SendControl(const v1::AttendRequest& message) = 0;

  // `address` is where that peer has always been.
  virtual void SendSeam(const std::string& address, const v1::CrossRequest& message) = 0;
  // A later SendSeam dials afresh.
  virtual void HangUp(WorkerId peer) = 0;

  virtual void Save(std::shared_ptr<const v1::SaveRequest> save) = 0;
  virtual void Load(const v1::LoadRequest& load) = 0;
  // Abandons the stream that those two use, for a new one.
  virtual void RedialStore() = 0;
};

}  // namespace tessera::worker
