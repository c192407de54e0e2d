#include "orchestrator/store/cuts.h"

#include <utility>
#include <vector>

#include "common/geometry/partition.h"
#include "common/status.h"
#include "orchestrator/store/container_edits.h"

namespace tessera::store {
namespace {

// Returns whether that changed anything.
bool Replace(Transaction& transaction, Geometry& geometry, v1::Cuts cuts) {
  v1::ContainerEdit edit;
  *edit.mutable_cuts() = std::move(cuts);
  const v1::ContainerEdit* only = &edit;
  const std::uint64_t revision = geometry.revision();
  geometry.Apply({&only, 1}, /*whole=*/false);
  if (geometry.revision() == revision) return false;
  transaction.Record(edit);
  return true;
}

v1::Cuts WithoutEmptiedParts(const Ledger& ledger, const v1::Cuts& cuts) {
  v1::Cuts left = cuts;
  left.clear_former_parts();
  for (const std::uint64_t part : cuts.former_parts()) {
    const Tenure tenure = ledger.TenureOf(ContainerKey{part});
    if (tenure.lease != nullptr || !tenure.vacant()) left.add_former_parts(part);
  }
  return left;
}

}  // namespace

absl::StatusOr<std::vector<command::Grant>> Split(Transaction& transaction,
                                                  const command::Split& split) {
  TESSERA_ASSIGN_OR_RETURN(Geometry* const geometry, GeometryOf(transaction));
  const ContainerKey whole = geometry->WholeOf(split.container);
  const v1::Cuts* old = geometry->CutsOf(whole);
  v1::Cuts cuts = old != nullptr ? *old : v1::Cuts();
  cuts.set_whole(Raw(whole));
  std::uint64_t last_part = transaction.ledger().world().last_part();
  std::vector<command::Grant> grants;
  for (const command::Split::Cut& planned : split.cuts) {
    if (planned.piece > grants.size()) return std::vector<command::Grant>();
    v1::Cut& cut = *cuts.add_cuts();
    cut.set_piece(Raw(planned.piece == 0 ? split.container : grants[planned.piece - 1].container));
    cut.set_axis(planned.axis);
    cut.set_offset(planned.offset);
    grants.push_back({KeyOf(ContainerType::kPart, ++last_part), planned.owner});
    cut.set_part(Raw(grants.back().container));
  }
  if (!Replace(transaction, *geometry, std::move(cuts))) return std::vector<command::Grant>();
  transaction.EditWorld().set_last_part(last_part);
  return grants;
}

absl::Status Merge(Transaction& transaction, ContainerKey part) {
  TESSERA_ASSIGN_OR_RETURN(Geometry* const geometry, GeometryOf(transaction));
  const v1::Cuts* cuts = geometry->CutsOf(part);
  if (cuts == nullptr || !geometry->Contains(part)) return absl::OkStatus();
  // However often a whole is split and merged, its record stays small.
  const bool has_many = static_cast<std::size_t>(cuts->former_parts_size()) > kMaxPieces;
  Replace(transaction, *geometry,
          WithoutPart(has_many ? WithoutEmptiedParts(transaction.ledger(), *cuts) : *cuts, part));
  return absl::OkStatus();
}

absl::Status ForgetParts(Transaction& transaction, ContainerKey whole) {
  TESSERA_ASSIGN_OR_RETURN(Geometry* const geometry, GeometryOf(transaction));
  if (const v1::Cuts* cuts = geometry->CutsOf(whole)) {
    Replace(transaction, *geometry, WithoutEmptiedParts(transaction.ledger(), *cuts));
  }
  return absl::OkStatus();
}

}  // namespace tessera::store
