// A WorkerTelemetry document, checked and reduced to what the orchestrator acts on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/body_limit.h"
#include "tessera/ids.h"

namespace tessera::telemetry {

// In UTF-16 code units, which is how the format counts characters.
inline constexpr std::size_t kMaxDocumentLength = 4'194'304;
// Objects and arrays inside each other, counting the document itself.
inline constexpr std::size_t kMaxDepth = 32;

struct ContainerRow {
  std::string id;
  std::string scope;
  // Only for a carried container: the one that its carrier is in.
  std::string enclosing;
  std::uint32_t players = 0;
  std::uint32_t bots = 0;
  std::uint32_t server_driven = 0;
  std::uint32_t other = 0;
  std::uint32_t ghosts = 0;
  // The format does its arithmetic in 32-bit floats.
  std::optional<float> cost;
  float tick_ms = 0;
  std::optional<float> tick_ns;
  // Per second.
  std::uint64_t bytes_out = 0;
  std::uint64_t gateway_bytes = 0;

  std::uint64_t entities() const { return std::uint64_t{players} + bots + server_driven + other; }
  // From `tickNs` where the row has it, since `tickMs` rounds a light container to nothing.
  float FineTickMs() const { return tick_ns ? *tick_ns / 1e6F : tick_ms; }
};

// Entities that cross from one of the poster's containers into any other.
struct SeamRow {
  std::string from;
  std::string to;
  float per_second = 0;
};

// An equal share of a container's cost, and where it is.
struct CrowdPoint {
  enum class Bond : std::uint8_t { kNone = 0, kGroup = 1, kCarrier = 2 };

  double x = 0;
  double y = 0;
  double z = 0;
  // What keeps it with the other points at the same position.
  Bond bond = Bond::kNone;
};

// Further points of a crowd are left out.
inline constexpr std::size_t kMaxCrowdPoints = 1024;

struct CrowdRow {
  std::string container;
  std::vector<CrowdPoint> points;
};

struct HoldRow {
  std::string container;
  double seconds = 0;
};

struct CohesionRow {
  std::uint32_t group = 0;
  std::uint32_t members = 0;
  std::vector<std::string> containers;
};

struct PortalLinkRow {
  // The entity that holds the portal. The format spells its id in hexadecimal here, and in decimal
  // everywhere else. Zero if the id is no such number.
  EntityId Holder() const;

  std::string id;
  std::string portal;
  std::string state;
  std::string wait;
  bool split = false;
  std::vector<std::string> containers;
};

struct Interest {
  std::uint64_t regions = 0;
  double filter_ms = 0;
  bool global = false;
  std::uint64_t entries_sent = 0;
  std::uint64_t entries_total = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_unfiltered = 0;
  std::string warning;
  std::uint64_t gateways = 0;
};

// Rows that the format discards are left out: those without an id or a group, holds with no time
// left, seams without both ends or any traffic, and containers that the poster does not own.
struct Document {
  // As it was posted.
  std::string text;
  std::string worker;
  // There can be tens of thousands, and a deque grows without moving them.
  std::deque<ContainerRow> containers;
  bool containers_truncated = false;
  std::deque<SeamRow> seams;
  std::vector<HoldRow> holds;
  std::vector<CohesionRow> cohesion;
  std::vector<PortalLinkRow> portal_links;
  std::optional<Interest> interest;
  // The poster's game allows splitting.
  bool splittable = false;
  std::vector<CrowdRow> crowds;
  // See Sketch.
  bool has_carried = false;
};

// Every error is INVALID_ARGUMENT, and names the cause and its byte offset. Safe on any thread.
absl::StatusOr<Document> ParseDocument(std::string text);

}  // namespace tessera::telemetry
