// A gateway's streams to the living workers, and the build of the game that each of them runs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "gateway/interest/interest.h"
#include "gateway/sessions/command_rates.h"
#include "gateway/sessions/port.h"

namespace tessera::gateway {

// The workers and clients that share a schema. While an upgrade is under way there are two, and a
// client is shown only what the workers of its own have.
struct Build {
  Build(const Interest::Options& options, const v1::Schema& schema, std::string identity);

  const v1::Schema schema;
  const std::string identity;
  // As a welcome has it.
  const std::string encoded_schema;
  Interest interest;
  CommandRates rates;
};

class Workers {
 public:
  Workers(v1::GatewayIdentity identity, std::function<Duration()> clock, Port& port)
      : identity_(std::move(identity)), options_{.clock = std::move(clock)}, port_(port) {}

  // Returns the workers that are no longer living.
  std::vector<WorkerId> OnGuide(const v1::GuideResponse& guide);
  void OnOpened(WorkerId worker);
  void OnSchema(WorkerId worker, const v1::Schema& schema);
  void OnClosed(WorkerId worker);
  void Redial(WorkerId worker);

  // Null unless the worker is reached: it has answered on a stream that is still open.
  std::shared_ptr<Build> BuildOf(WorkerId worker) const;
  // In ascending order.
  const std::vector<WorkerId>& reached() const { return reached_; }
  std::size_t living() const { return workers_.size(); }
  // Those that some worker or client has, the newest last.
  std::vector<std::shared_ptr<Build>> Builds() const;

  // For a worker that is reached. They go in the next Flush.
  v1::SessionOrders& OrdersFor(WorkerId worker);
  void GatherSubscriptions();
  void Flush();

 private:
  struct Worker {
    std::string name;
    std::string address;
    std::shared_ptr<Build> build;
    std::optional<v1::ServeRequest> outgoing;
  };

  std::shared_ptr<Build> BuildFor(const v1::Schema& schema);
  static v1::ServeRequest& Outgoing(Worker& worker);

  const v1::GatewayIdentity identity_;
  Interest::Options options_;
  Port& port_;
  absl::btree_map<WorkerId, Worker> workers_;
  std::vector<WorkerId> reached_;
  std::vector<std::weak_ptr<Build>> builds_;
};

}  // namespace tessera::gateway
