// Tells each gateway what has changed in the regions that it subscribes to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "common/ids.h"
#include "tessera/v1/feeds.pb.h"
#include "worker/replication/interest_sample.h"

namespace tessera::worker {

struct World;

// One stream from one gateway.
enum class SubscriberId : std::uint64_t {};

class Publisher {
 public:
  // `world` outlives it. `region_size` is players.region_size, where 0 means kDefaultRegionSize.
  Publisher(World& world, double region_size);
  ~Publisher();

  SubscriberId AddSubscriber(std::string gateway_name);
  void RemoveSubscriber(SubscriberId subscriber);
  // They take effect at the next Publish. An error means too many regions: end the stream.
  absl::Status OnSubscriptions(SubscriberId subscriber, const v1::Subscriptions& subscriptions);

  // Call it once after every Simulation::RunTick, before the next.
  void Publish();
  // What the latest Publish has for a subscriber. It need not be sent if its blocks are empty.
  // Otherwise it must be: a subscriber that cannot be sent a feed has to be removed.
  v1::Feed TakeFeed(SubscriberId subscriber);

  // Counts bytes sent for one client, such as owner fields, against its character's container.
  void CountGatewayBytes(ContainerKey container, std::size_t bytes);
  // Starts a new measuring window.
  InterestSample Sample();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tessera::worker
