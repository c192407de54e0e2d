#include "gateway/shell/guide_stream.h"

#include <utility>

#include "common/log.h"

namespace tessera::gateway {
namespace {

constexpr Duration kBeatPeriod = std::chrono::milliseconds(500);
// Counted, and not timed, so that a gateway that has itself stood still does not blame the leader.
constexpr int kMostUnansweredBeats = 6;
// In a row. A deposed leader doubts itself, and falls silent, well before it has sent so many.
constexpr int kMostStaleGuides = 10;

}  // namespace

GuideStream::GuideStream(EventLoop& loop, MeshAccess mesh, Handlers handlers)
    : loop_(loop), mesh_(std::move(mesh)), handlers_(std::move(handlers)) {
  Dial(mesh_.orchestrators);
  loop_.Every(kBeatPeriod, [this] { Beat(); });
}

void GuideStream::Dial(std::vector<std::string> addresses) {
  const auto on_open = [this](const rpc::Stream<v1::GuideRequest>& stream) {
    loop_.Post([this, stream] {
      unanswered_beats_ = 0;
      stream.Send(handlers_.heartbeat());
    });
  };
  const auto on_message = [this](v1::GuideResponse guide) {
    loop_.Post([this, guide = std::move(guide)] { OnGuide(guide); });
  };
  const auto on_lost = [this](const absl::Status& status) {
    loop_.Post([this, status] { OnLost(status); });
  };
  client_.reset();
  client_ = std::make_unique<Client>(Client::Options{.addresses = std::move(addresses),
                                                     .token = mesh_.token,
                                                     .on_open = on_open,
                                                     .on_message = on_message,
                                                     .on_closed = on_lost,
                                                     .on_unreachable = on_lost});
}

void GuideStream::OnGuide(const v1::GuideResponse& guide) {
  unanswered_beats_ = 0;
  has_warned_ = false;
  if (!std::exchange(is_attached_, true)) {
    log::Info("attached to the orchestrator", {{"address", client_->address()}});
  }
  if (world_.empty()) world_ = guide.world();
  if (guide.world() == world_ && guide.revision() >= revision_) {
    revision_ = guide.revision();
    stale_guides_ = 0;
    handlers_.on_guide(guide);
  } else if (++stale_guides_ == kMostStaleGuides) {
    handlers_.on_estranged();
  }
}

void GuideStream::OnLost(const absl::Status& status) {
  is_attached_ = false;
  unanswered_beats_ = 0;
  if (handlers_.on_lost(status) && !status.ok() && !std::exchange(has_warned_, true)) {
    log::Warning("no stream to the orchestrator; trying again", {{"cause", status}});
  }
}

void GuideStream::Beat() {
  if (!is_attached_) {
    if (auto moved = mesh_.NewAddress(client_->address())) return Dial({*std::move(moved)});
  }
  if (++unanswered_beats_ <= kMostUnansweredBeats) return client_->Send(handlers_.heartbeat());
  unanswered_beats_ = 0;
  client_->Reset();
}

}  // namespace tessera::gateway
