// Traces of load and traffic, as JSON Lines: docs/balancing.md has the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "common/geometry/geometry.h"
#include "orchestrator/planner/plan.h"
#include "orchestrator/planner/sample.h"

namespace tessera::planner {

inline constexpr std::uint32_t kMaxTraceWorkers = 100'000;

// A trace's first line.
struct TraceHeader {
  struct Container {
    std::string id;
    Vec3 center;
    Vec3 size;
  };

  std::vector<Container> containers;
  std::vector<std::pair<Index, Index>> links;
};

// Each further line.
struct TraceStep {
  std::uint32_t workers = 0;
  // By container, and by link.
  std::vector<float> load;
  std::vector<float> traffic;
};

// Every error is INVALID_ARGUMENT, and names the value that is wrong.
absl::StatusOr<TraceHeader> ParseTraceHeader(const std::string& line);
absl::StatusOr<TraceStep> ParseTraceStep(const std::string& line, const TraceHeader& header);

// Each ends in a newline.
std::string ToLine(const TraceHeader& header);
std::string ToLine(const TraceStep& step);

// Turns a live mesh's samples into a trace. A trace's containers and links cannot change, so they
// are the public world's containers as it began, and the pairs of those that touch.
class TraceRecorder {
 public:
  TraceRecorder(const Fleet& fleet, const Geometry& geometry);

  const TraceHeader& header() const { return header_; }

  // `sample` is what Balancer::Observe returned for `fleet`. A load is the largest component, as a
  // share of a worker. A container without a new reading keeps its last, and one that has gone has
  // none. The result lasts until the next call.
  const TraceStep& Record(const Fleet& fleet, const Sample& sample);

 private:
  TraceHeader header_;
  std::vector<ContainerKey> containers_;
  // By its ends, the lower first.
  absl::flat_hash_map<std::pair<ContainerKey, ContainerKey>, std::size_t> link_of_;
  TraceStep step_;
};

}  // namespace tessera::planner
