// Answers GetMap. However many are watching, the map takes little of the core's time.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "orchestrator/api/leader.h"
#include "tessera/v1/map.pb.h"

namespace tessera::orchestrator {

// Thread-safe. `leader` outlives it.
class MapSource {
 public:
  explicit MapSource(Leader& leader) : leader_(leader) {}

  absl::StatusOr<v1::GetMapResponse> Get(const v1::GetMapRequest& request);

 private:
  struct Drawing {
    // With all that a caller could lack, but `authored`.
    v1::GetMapResponse response;
    // Until then, it is shared.
    Instant stale_at;
  };

  absl::StatusOr<Drawing> Draw(bool with_entities) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Leader& leader_;
  absl::Mutex mutex_;
  // Both are set by the first drawing. The world file does not change while the process lasts.
  v1::GeometrySpec authored_ ABSL_GUARDED_BY(mutex_);
  std::string authored_version_ ABSL_GUARDED_BY(mutex_);
  // Without entities, and with them.
  std::array<Drawing, 2> drawings_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tessera::orchestrator
