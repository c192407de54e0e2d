// What a worker reports of its traffic to gateways.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "common/ids.h"
#include "common/time.h"

namespace tessera::worker {

// Rates are per second, since the sample before.
struct InterestSample {
  struct Container {
    // Its entities' changes, counted once for each gateway that is sent them.
    double bytes_out = 0;
    // What is sent for single clients about their own characters.
    double gateway_bytes = 0;
  };

  struct Gateway {
    std::string name;
    std::size_t columns = 0;
    std::size_t viewers = 0;
    // Since its stream opened.
    std::uint64_t entries_sent = 0;
    std::uint64_t bytes_sent = 0;
  };

  std::size_t columns = 0;
  // Mean CPU time a tick.
  Duration publish_time{};
  double entries_sent = 0;
  double bytes_sent = 0;
  // Had every change in a watched column gone to every gateway.
  double entries_unfiltered = 0;
  double bytes_unfiltered = 0;
  std::vector<Gateway> gateways;
  absl::btree_map<ContainerKey, Container> containers;
};

}  // namespace tessera::worker
