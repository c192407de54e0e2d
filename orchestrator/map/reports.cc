#include "orchestrator/map/reports.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>

#include "absl/strings/numbers.h"
#include "common/vectors.h"
#include "orchestrator/map/column.h"
#include "orchestrator/telemetry/sketch.h"

namespace tessera::orchestrator {
namespace {

// Of carriers on the decks of carriers. It also ends a cycle in a faulty document.
constexpr int kMaxNesting = 16;

Vec3 VectorOf(const std::array<double, 3>& parts) { return {parts[0], parts[1], parts[2]}; }

std::uint32_t Saturated(std::uint64_t count) {
  return std::min<std::uint64_t>(count, std::numeric_limits<std::uint32_t>::max());
}

std::uint16_t WholeDegrees(double yaw) {
  constexpr double kTurn = 360;
  return static_cast<std::uint16_t>(std::fmod(std::fmod(yaw, kTurn) + kTurn, kTurn));
}

// Draws one document.
class ReportPainter {
 public:
  ReportPainter(const MapSnapshot& snapshot, const MapNumbering& numbering,
                const telemetry::Posting& posting, v1::MapFrame& frame)
      : snapshot_(snapshot),
        numbering_(numbering),
        document_(*posting.document),
        age_(snapshot.now - posting.received),
        frame_(frame) {
    const auto own = std::ranges::find_if(snapshot.workers, [&](const MapSnapshot::Worker& worker) {
      return !worker.fenced && worker.name == document_.worker;
    });
    if (own != snapshot.workers.end()) worker_ = own->id;
    for (const telemetry::ContainerRow& row : document_.containers) {
      if (!row.enclosing.empty()) enclosing_[row.id] = row.enclosing;
    }
  }

  // `has_cost` marks the containers that an earlier document has given a cost.
  void Paint(std::vector<bool>& has_cost) {
    AddCosts(has_cost);
    AddSeams();
    if (!document_.has_carried && !frame_.has_entities()) return;
    const absl::StatusOr<telemetry::Sketch> sketch = telemetry::ReadSketch(document_);
    if (!sketch.ok()) return;
    for (const telemetry::CarriedRow& row : sketch->carried) enclosing_[row.id] = row.enclosing;
    for (const telemetry::CarriedRow& row : sketch->carried) AddCarried(row);
    if (frame_.has_entities()) AddEntities(*sketch);
  }

 private:
  // The number of the container, or of the leased one around it.
  std::optional<std::uint32_t> LeasedAround(std::string_view id) const {
    for (int depth = 0; depth < kMaxNesting; ++depth) {
      const auto outer = enclosing_.find(id);
      if (outer == enclosing_.end()) return numbering_.NumberOf(id);
      id = outer->second;
    }
    return std::nullopt;
  }

  WorkerId OwnerOf(std::uint32_t number) const {
    return snapshot_.tenancy.OwnerOf(numbering_.KeyAt(number));
  }

  // A container may have moved since the document was posted. Its cost then stands until the new
  // owner reports one, so that the map does not blink.
  void AddCosts(std::vector<bool>& has_cost) {
    absl::flat_hash_map<std::uint32_t, Riders> riders;
    for (const telemetry::ContainerRow& row : document_.containers) {
      const auto number = row.enclosing.empty() ? std::nullopt : LeasedAround(row.id);
      if (!number) continue;
      riders[*number].entities += row.entities();
      riders[*number].players += row.players;
    }
    for (const telemetry::ContainerRow& row : document_.containers) {
      const auto number = row.enclosing.empty() ? numbering_.NumberOf(row.id) : std::nullopt;
      if (!number || has_cost[*number]) continue;
      has_cost[*number] = true;
      const auto aboard = riders.find(*number);
      AddCost(*number, row, aboard == riders.end() ? Riders() : aboard->second);
    }
    if (document_.containers_truncated) frame_.mutable_costs()->set_truncated(true);
  }

  struct Riders {
    std::uint64_t entities = 0;
    std::uint64_t players = 0;
  };

  void AddCost(std::uint32_t number, const telemetry::ContainerRow& row, const Riders& riders) {
    const telemetry::Usage usage = snapshot_.cost.UsageOf(row);
    const std::array shares = {usage.simulation, usage.replication, usage.gateway};
    const auto* dominant = std::ranges::max_element(shares);
    v1::MapCosts& costs = *frame_.mutable_costs();
    AppendTo<std::uint32_t>(costs.mutable_containers(), number);
    AppendTo<std::uint32_t>(costs.mutable_entities(), Saturated(row.entities() + riders.entities));
    AppendTo<std::uint32_t>(costs.mutable_players(), Saturated(row.players + riders.players));
    AppendTo<std::uint32_t>(costs.mutable_ghosts(), row.ghosts);
    AppendTo<float>(costs.mutable_tick_ms(), row.FineTickMs());
    AppendTo<float>(costs.mutable_bytes_out(), static_cast<float>(row.bytes_out));
    AppendTo<float>(costs.mutable_gateway_bytes(), static_cast<float>(row.gateway_bytes));
    AppendTo<float>(costs.mutable_saturation(), *dominant);
    AppendTo<std::uint8_t>(costs.mutable_dominant(), dominant - shares.begin());
  }

  void AddSeams() {
    v1::MapSeams& seams = *frame_.mutable_seams();
    for (const telemetry::SeamRow& row : document_.seams) {
      const std::optional<std::uint32_t> to = numbering_.NumberOf(row.to);
      if (!to || (worker_ != kNoWorker && OwnerOf(*to) == worker_)) continue;
      const std::optional<std::uint32_t> from = numbering_.NumberOf(row.from);
      if (!from || OwnerOf(*from) == OwnerOf(*to)) continue;
      AppendTo<std::uint32_t>(seams.mutable_from(), *from);
      AppendTo<std::uint32_t>(seams.mutable_to(), *to);
      AppendTo<float>(seams.mutable_per_second(), row.per_second);
    }
  }

  void AddCarried(const telemetry::CarriedRow& row) {
    const std::optional<std::uint32_t> number = LeasedAround(row.id);
    if (!number) return;
    v1::MapCarried& carried = *frame_.add_carried();
    carried.set_id(row.id);
    carried.set_container(*number);
    Assign(VectorOf(row.center), *carried.mutable_center());
    Assign(VectorOf(row.size), *carried.mutable_size());
    const auto [x, y, z, w] = row.rotation;
    Assign(Quaternion{x, y, z, w}, *carried.mutable_rotation());
    Assign(VectorOf(row.velocity), *carried.mutable_velocity());
    carried.set_contents(row.contents);
    carried.set_depth(row.depth);
    carried.set_age_seconds(ToSeconds(age_));
  }

  void AddEntities(const telemetry::Sketch& sketch) {
    v1::MapEntities& entities = *frame_.mutable_entities();
    if (sketch.entities_truncated) entities.set_truncated(true);
    if (!sketch.lists_entities && worker_ != kNoWorker) entities.set_pending(true);
    // Entities come grouped by container, so few slots need looking up.
    double slot = -1;
    std::optional<std::uint32_t> number;
    for (const telemetry::EntityRow& row : sketch.entities) {
      const bool has_slot =
          row.slot >= 0 && row.slot < static_cast<double>(sketch.containers.size());
      if (!has_slot) {
        number = numbering_.NumberOf(snapshot_.geometry.HomeOf(VectorOf(row.position)));
      } else if (row.slot != slot) {
        number = LeasedAround(sketch.containers[static_cast<std::size_t>(row.slot)]);
      }
      slot = row.slot;
      if (number) AddEntity(row, *number, entities);
    }
  }

  static void AddEntity(const telemetry::EntityRow& row, std::uint32_t container,
                        v1::MapEntities& entities) {
    std::uint64_t id = 0;
    if (!absl::SimpleAtoi(row.id, &id) || row.kind.size() != 1) return;
    if (!row.name.empty()) (*entities.mutable_names())[entities.kinds().size()] = row.name;
    AppendTo<std::uint64_t>(entities.mutable_ids(), id);
    for (const double part : row.position) AppendTo<double>(entities.mutable_positions(), part);
    AppendTo<std::uint16_t>(entities.mutable_yaws(), WholeDegrees(row.yaw_degrees));
    AppendTo<char>(entities.mutable_kinds(), row.kind.front());
    AppendTo<std::uint32_t>(entities.mutable_containers(), container);
  }

  const MapSnapshot& snapshot_;
  const MapNumbering& numbering_;
  const telemetry::Document& document_;
  const Duration age_;
  v1::MapFrame& frame_;
  // kNoWorker for a poster that is not registered.
  WorkerId worker_ = kNoWorker;
  // The container around each that is carried.
  absl::flat_hash_map<std::string_view, std::string_view> enclosing_;
};

}  // namespace

void DrawReports(const MapSnapshot& snapshot, const MapNumbering& numbering, v1::MapFrame& frame) {
  frame.mutable_costs();
  frame.mutable_seams();
  std::vector<telemetry::Posting> postings = snapshot.postings;
  std::ranges::stable_sort(postings, std::greater(), &telemetry::Posting::received);
  std::vector<bool> has_cost(numbering.size());
  for (const telemetry::Posting& posting : postings) {
    ReportPainter(snapshot, numbering, posting, frame).Paint(has_cost);
  }
  if (!frame.has_entities()) return;
  for (const v1::MapWorker& worker : frame.workers()) {
    if (!worker.has_age_seconds()) frame.mutable_entities()->set_pending(true);
  }
}

}  // namespace tessera::orchestrator
