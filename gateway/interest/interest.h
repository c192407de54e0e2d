// Mirrors the workers' feeds, and builds the view section of each client's frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "common/ids.h"
#include "common/time.h"
#include "gateway/interest/counters.h"
#include "tessera/v1/feeds.pb.h"
#include "tessera/v1/schema.pb.h"
#include "tessera/vec3.h"

namespace tessera::gateway {

enum class ViewerId : std::uint32_t {};

inline constexpr std::size_t kMinViewBudget = 64;
inline constexpr std::size_t kMaxViewBudget = std::size_t{1} << 20;

struct ViewSettings {
  ScopeKey scope = kPublicScope;
  // In the world's frame. Without one, or with one that is not finite, the viewer sees nothing.
  std::optional<Vec3> viewpoint;
  // It sees all within this, and the rest of the regions that this touches. Both of these are
  // clamped to their limits.
  double radius = 100;
  // The most bytes in one view section.
  std::size_t budget = 4096;
};

// It has no I/O or threads, and keeps nothing for a pair of a client and an entity.
class Interest {
 public:
  struct Options {
    double tick_hz = 0;
    // Only for the counters' times. May be empty.
    std::function<Duration()> clock;
  };

  // It serves workers and clients of this one schema. For another, make another.
  Interest(Options options, const v1::Schema& schema);
  ~Interest();

  // A stream to the worker has begun. That implies the loss of any earlier one.
  void OnWorkerOpened(WorkerId worker, std::string name);
  // Its stream has ended, or it has been fenced. Its entities stand still for a few seconds, and
  // then go unless a worker has shown them again.
  void OnWorkerLost(WorkerId worker);
  // After an error the worker counts as lost: open a new stream.
  absl::Status OnFeed(WorkerId worker, const v1::Feed& feed);
  // What an open worker has yet to be told, if anything. Ask after each frame, and on opening.
  std::optional<v1::Subscriptions> TakeSubscriptions(WorkerId worker);

  // A viewer stands for one client::View, from its first section on. Its id is reused once removed.
  ViewerId AddViewer();
  void RemoveViewer(ViewerId viewer);
  // Cheap enough for every tick. It takes effect in the next AppendView.
  void Configure(ViewerId viewer, const ViewSettings& settings);

  // Encodes what has changed since the frame before, once for all viewers.
  void BeginFrame(Instant now);
  // Appends a section, which the client must be sent and must be able to find the end of. It is
  // empty if there is nothing to tell. To skip a slow client's frame, do not call this.
  void AppendView(ViewerId viewer, std::string& frame);
  void EndFrame();

  // Whether the entity is in the view that the sections so far add up to. One that left that place
  // over ten seconds ago no longer counts.
  bool HasShown(ViewerId viewer, EntityId entity) const;

  // Whether those sections hold all that the latest settings let it see: every worker has sent what
  // it has there, and the budget has held nothing back. True for a viewer that is not placed. A
  // viewer that moves is not filled for a moment whenever it takes on more regions.
  bool IsFilled(ViewerId viewer) const;

  InterestCounters Counters() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tessera::gateway
