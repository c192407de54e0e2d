#include "orchestrator/api/map_source.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/process/clock.h"
#include "common/status.h"
#include "orchestrator/map/frame.h"

namespace tessera::orchestrator {
namespace {

// A drawing is shared for this many times as long as it took, so a small world's is always fresh.
constexpr int kSharingFactor = 4;
// The pace of workers' telemetry while they list entities.
constexpr Duration kLongestSharing = std::chrono::milliseconds(500);

std::string VersionOf(const google::protobuf::MessageLite& geometry) {
  return absl::StrCat(absl::Hex(std::hash<std::string>()(geometry.SerializeAsString())));
}

}  // namespace

absl::StatusOr<MapSource::Drawing> MapSource::Draw(bool with_entities) {
  const Instant began = Now();
  const auto take_snapshot = [with_entities](Core& core, Instant now) {
    if (with_entities) core.board().WantDetail(now);
    return TakeMapSnapshot(core, now);
  };
  TESSERA_ASSIGN_OR_RETURN(const MapSnapshot snapshot, leader_.Ask<MapSnapshot>(take_snapshot));
  if (authored_version_.empty()) {
    authored_ = snapshot.geometry.spec();
    authored_version_ = VersionOf(authored_);
  }
  const MapNumbering numbering(snapshot.geometry, snapshot.live);
  Drawing drawing;
  *drawing.response.mutable_layout() = numbering.Layout();
  drawing.response.set_layout_version(VersionOf(drawing.response.layout()));
  *drawing.response.mutable_frame() = DrawFrame(snapshot, numbering, with_entities);
  drawing.stale_at = Now() + std::min(kSharingFactor * (Now() - began), kLongestSharing);
  return drawing;
}

absl::StatusOr<v1::GetMapResponse> MapSource::Get(const v1::GetMapRequest& request) {
  const absl::MutexLock lock(&mutex_);
  Drawing& drawing = drawings_[request.entities() ? 1 : 0];
  if (Now() >= drawing.stale_at) {
    TESSERA_ASSIGN_OR_RETURN(drawing, Draw(request.entities()));
  }
  const v1::GetMapResponse& whole = drawing.response;
  v1::GetMapResponse response;
  response.set_authored_version(authored_version_);
  response.set_layout_version(whole.layout_version());
  if (request.authored_version() != authored_version_) *response.mutable_authored() = authored_;
  if (request.layout_version() != whole.layout_version()) {
    *response.mutable_layout() = whole.layout();
  }
  *response.mutable_frame() = whole.frame();
  return response;
}

}  // namespace tessera::orchestrator
