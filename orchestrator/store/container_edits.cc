#include "orchestrator/store/container_edits.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "common/geometry/runtime_boxes.h"
#include "common/log.h"
#include "common/status.h"
#include "orchestrator/store/records.h"

namespace tessera::store {
namespace {

constexpr std::size_t kMostNameBytesLogged = 128;

// The geometry has merged the parts of a container that was reshaped or removed.
void RecordCutsOf(const std::string& name, const Geometry& geometry, Transaction& transaction) {
  const v1::Cuts* cuts = geometry.CutsOf(RuntimeKeyOf(name));
  if (cuts == nullptr) return;
  v1::ContainerEdit edit;
  *edit.mutable_cuts() = *cuts;
  transaction.Record(edit);
}

// A later container of the same name must not inherit the pin.
}  // namespace

void Unpin(const std::string& id, Transaction& transaction) {
  const auto& pins = transaction.ledger().world().choices().pins();
  const auto pin = std::ranges::find(pins, id, &v1::OperatorPin::container);
  if (pin == pins.end()) return;
  const auto position = static_cast<int>(pin - pins.begin());
  transaction.EditWorld().mutable_choices()->mutable_pins()->DeleteSubrange(position, 1);
}

absl::StatusOr<Geometry*> GeometryOf(Transaction& transaction) {
  std::optional<Geometry>& geometry = transaction.cached_geometry();
  if (!geometry) {
    TESSERA_ASSIGN_OR_RETURN(const v1::WorldSpec spec, ReadSpec(transaction.database()));
    TESSERA_ASSIGN_OR_RETURN(geometry, Geometry::Create(spec.geometry()));
    AddRuntimeContainers(transaction.ledger(), *geometry);
  }
  return &*geometry;
}

absl::Status EditContainers(Transaction& transaction,
                            std::span<const v1::ContainerEdit* const> edits) {
  if (edits.empty()) return absl::OkStatus();
  TESSERA_ASSIGN_OR_RETURN(Geometry* const geometry, GeometryOf(transaction));
  std::size_t refused = 0;
  std::string first_name;
  absl::Status first_cause;
  for (const v1::ContainerEdit* const& edit : edits) {
    const std::uint64_t revision = geometry->revision();
    geometry->Apply({&edit, 1}, /*whole=*/false);
    if (geometry->revision() != revision) {
      transaction.Record(*edit);
      RecordCutsOf(edit->box().id(), *geometry, transaction);
      if (edit->remove()) Unpin(geometry->IdOf(RuntimeKeyOf(edit->box().id())), transaction);
    } else if (absl::Status cause = geometry->Check(*edit);
               !cause.ok() && !absl::IsNotFound(cause) && refused++ == 0) {
      first_name = edit->box().id().substr(0, kMostNameBytesLogged);
      first_cause = std::move(cause);
    }
  }
  if (refused > 0) {
    log::Warning("skipped edits of runtime containers",
                 {{"count", refused}, {"first", first_name}, {"cause", first_cause}});
  }
  return absl::OkStatus();
}

void AddRuntimeContainers(const Ledger& ledger, Geometry& geometry) {
  std::vector<const v1::ContainerEdit*> edits;
  edits.reserve(ledger.containers().size());
  for (const auto& [name, edit] : ledger.containers()) edits.push_back(&edit);
  for (const auto& [whole, edit] : ledger.cuts()) edits.push_back(&edit);
  geometry.Apply(edits, /*whole=*/true);
}

}  // namespace tessera::store
