// The parts of a telemetry document that only the map needs. They are read when it is drawn.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "orchestrator/telemetry/document.h"

namespace tessera::telemetry {

struct EntityRow {
  std::string id;
  std::string kind;
  std::array<double, 3> position{};
  double yaw_degrees = 0;
  // Into Sketch::containers. It may be out of range.
  double slot = -1;
  std::string name;
};

struct CarriedRow {
  std::string id;
  std::string enclosing;
  std::uint32_t depth = 0;
  std::uint32_t contents = 0;
  std::array<double, 3> center{};
  std::array<double, 3> size{};
  std::array<double, 4> rotation{0, 0, 0, 1};
  std::array<double, 3> velocity{};
};

struct Sketch {
  // The ids of all the document's container rows, owned or not.
  std::vector<std::string> containers;
  std::vector<CarriedRow> carried;
  bool lists_entities = false;
  bool entities_truncated = false;
  std::vector<EntityRow> entities;
};

// Safe on any thread.
absl::StatusOr<Sketch> ReadSketch(const Document& document);

}  // namespace tessera::telemetry
