// Tells each gateway what has changed in the columns that it subscribes to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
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
  // `world` outlives it. `region_size` is that of the schema.
  Publisher(World& world, double region_size);
  ~Publisher();

  SubscriberId AddSubscriber(std::string gateway_name);
  void RemoveSubscriber(SubscriberId subscriber);
  // They take effect at the next Publish. An error means too many columns: end the stream.
  absl::Status OnSubscriptions(SubscriberId subscriber, const v1::Subscriptions& subscriptions);

  // Call it straight after every Simulation::RunTick, before any entity comes or goes.
  void Publish();
  // What the latest Publish has for a subscriber, if anything. Each feed builds on the one before,
  // so a subscriber that cannot be sent it has to be removed.
  std::optional<v1::Feed> TakeFeed(SubscriberId subscriber);

  // Counts bytes sent for one client, such as owner fields, against its character's container.
  void CountGatewayBytes(ContainerKey container, std::size_t bytes);
  // Starts a new measuring window.
  InterestSample Sample();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tessera::worker
