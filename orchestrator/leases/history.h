// The load of the mesh, its workers and its containers over the last quarter of an hour.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "common/ids.h"
#include "common/time.h"
#include "orchestrator/planner/load.h"
#include "tessera/v1/history.pb.h"

namespace tessera::orchestrator {

// Its memory is bounded whatever the number of containers: 22 MB for them, and 7 kB for a worker.
class History {
 public:
  static constexpr Duration kPeriod = std::chrono::seconds(1);
  static constexpr std::size_t kMaxSamples = 900;
  static constexpr std::size_t kMaxContainerSamples = kMaxSamples / 2;
  static constexpr std::size_t kHeaviestContainers = 2048;
  static constexpr std::size_t kMaxWatched = 64;
  static constexpr std::size_t kMaxAbsentWorkers = 64;

  struct Totals {
    std::int64_t unix_ms = 0;
    float imbalance = 0;
    std::uint32_t entities = 0;
    std::uint32_t clients = 0;
    std::uint32_t living_workers = 0;
    std::uint32_t desired_workers = 0;
    std::uint32_t moves = 0;
  };

  struct WorkerPoint {
    float tick_ms = 0;
    float load = 0;
  };

  struct ContainerPoint {
    ContainerKey container{};
    planner::Load load;
  };

  // Once a period. `workers` has the living ones, by name.
  void Add(const Totals& totals, const absl::btree_map<std::string, WorkerPoint>& workers);
  // After every other Add, this asks for AddContainers, with the heaviest and the watched.
  bool AreContainersDue() const { return added_ % 2 == 1; }
  void AddContainers(std::int64_t unix_ms, std::vector<ContainerPoint> points);

  // It is sampled from now on, until kMaxWatched others have been asked about.
  void Watch(ContainerKey container);
  const std::deque<ContainerKey>& watched() const { return watched_; }

  v1::GetHistoryResponse Describe(std::int64_t after_unix_ms) const;
  v1::GetContainerHistoryResponse Describe(ContainerKey container,
                                           std::int64_t after_unix_ms) const;

 private:
  struct Series {
    // The last is of the latest sample.
    std::deque<WorkerPoint> points;
    std::size_t samples_absent = 0;
  };

  struct ContainerSample {
    std::int64_t unix_ms = 0;
    // In ascending order of container.
    std::vector<ContainerPoint> points;
  };

  void ForgetAbsentWorkers();

  std::uint64_t added_ = 0;
  std::deque<Totals> totals_;
  absl::btree_map<std::string, Series> workers_;
  std::deque<ContainerSample> containers_;
  std::deque<ContainerKey> watched_;
};

}  // namespace tessera::orchestrator
