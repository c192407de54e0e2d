// What an operator can learn of how views are built.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/time.h"

namespace tessera::gateway {

struct InterestCounters {
  // As of now.
  std::size_t viewers = 0;
  std::size_t placed_viewers = 0;
  // Of regions, which the gateway subscribes to.
  std::size_t columns = 0;
  // Those that are watched, and in which something has been shown.
  std::size_t regions = 0;
  // Pairs of a viewer and a region. Divided by `regions`, it is how many share each encoding.
  std::size_t watches = 0;
  std::size_t entities = 0;
  // Pairs of a viewer and an entity. Divided by `placed_viewers`, it is how full a view is.
  std::size_t entities_in_views = 0;

  // The rest only rise. These count each change once, however many clients see it.
  std::uint64_t enters = 0;
  std::uint64_t updates = 0;
  std::uint64_t region_changes = 0;
  std::uint64_t leaves_despawned = 0;
  std::uint64_t leaves_out_of_sight = 0;
  // Its worker was lost, or handed it to one that never showed it.
  std::uint64_t leaves_timed_out = 0;
  std::uint64_t events = 0;
  // Not shown, since a limit was reached.
  std::uint64_t entities_refused = 0;
  std::uint64_t events_refused = 0;
  std::uint64_t regions_refused = 0;

  // These count for each client. Regions that open and close in step, far faster than viewers
  // move, mean that the game's viewpoints jump about.
  std::uint64_t regions_opened = 0;
  std::uint64_t regions_closed = 0;
  double viewer_metres = 0;
  std::uint64_t views = 0;
  // Those that left the client wholly up to date. If few do, raise the budget.
  std::uint64_t views_complete = 0;
  // Times that the budget made a region wait: to be seen at all, or to be brought up to date.
  std::uint64_t deferred_enters = 0;
  std::uint64_t deferred_updates = 0;
  // How a client that was behind caught up on a region: by its changes, or by all of it again.
  std::uint64_t replays = 0;
  std::uint64_t resyncs = 0;

  std::uint64_t feed_bytes = 0;
  // Encoded once, and copied into views.
  std::uint64_t encoded_bytes = 0;
  std::uint64_t view_bytes = 0;

  // In OnFeed; in BeginFrame; and from there to EndFrame.
  Duration mirror_time{};
  Duration encode_time{};
  Duration assemble_time{};
};

}  // namespace tessera::gateway
