#include "common/config/placements.h"

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/status.h"

namespace tessera {
namespace {

constexpr int kMaxQuotedBytes = 128;

// Adds the container to `placed`. Returns what is wrong, if anything.
std::optional<std::string> Claim(const std::string& name, const Geometry& geometry,
                                 std::set<ContainerKey>& placed) {
  const std::optional<ContainerKey> container = geometry.Find(name);
  if (!container) {
    return absl::StrFormat(
        "this file has no container \"%.*s\"; expected a box's id, or a cell "
        "such as cell_0_0_0",
        kMaxQuotedBytes, name);
  }
  if (!placed.insert(*container).second) {
    return absl::StrCat("\"", name, "\" is listed twice; give all its rules in one table");
  }
  if (placed.size() > kMaxPlacedContainers) {
    return absl::StrCat("expected at most ", kMaxPlacedContainers, " containers in all");
  }
  return std::nullopt;
}

}  // namespace

absl::Status ReadPlacementRule(Section& table, v1::PlacementRule& rule) {
  for (std::string& name : table.Texts("containers")) rule.add_containers(std::move(name));
  rule.set_pin(table.Text("pin", ""));
  if (table.Has("pin") && !IsWorkerName(rule.pin())) {
    table.Fail("pin", "expected a worker's name: " + std::string(kWorkerNameRule));
  }
  rule.set_dedicated(table.Flag("dedicated", false));
  rule.set_affinity(table.Text("affinity", ""));
  if (!table.Has("pin") && !table.Has("dedicated") && !table.Has("affinity")) {
    table.Fail("containers", "expected pin, dedicated or affinity beside it");
  }
  return table.Finish();
}

absl::Status ReadPlacements(std::span<Section> tables, const Geometry& geometry,
                            v1::WorldConfig& config) {
  std::set<ContainerKey> placed;
  for (Section& table : tables) {
    v1::PlacementRule& rule = *config.add_placements();
    TESSERA_RETURN_IF_ERROR(ReadPlacementRule(table, rule));
    for (const std::string& name : rule.containers()) {
      if (const std::optional<std::string> mistake = Claim(name, geometry, placed)) {
        return table.ErrorAt("containers", *mistake);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace tessera
