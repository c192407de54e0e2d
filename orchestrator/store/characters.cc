#include "orchestrator/store/characters.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/geometry/geometry.h"
#include "common/status.h"
#include "common/vectors.h"
#include "orchestrator/store/journals.h"
#include "orchestrator/store/records.h"
#include "orchestrator/store/saved_entities.h"
#include "orchestrator/store/sql/schema.h"

namespace tessera::store {
namespace {

absl::StatusOr<std::optional<Shelf>> IndexedShelfOf(Database& database, EntityId id) {
  std::optional<Shelf> shelf;
  TESSERA_ASSIGN_OR_RETURN(const bool has_index, HasTable(database, "characters"));
  if (!has_index) return shelf;
  TESSERA_RETURN_IF_ERROR(database.Query("SELECT shelf, owner FROM characters WHERE id = $1",
                                         {static_cast<std::int64_t>(Raw(id))}, [&](const Row& row) {
                                           shelf = {Shelf::Kind{row.Integer(0)}, row.Integer(1)};
                                           return absl::OkStatus();
                                         }));
  return shelf;
}

absl::StatusOr<std::vector<v1::Batch>> ReadBatchesOn(Database& database, Shelf shelf) {
  const auto owner = static_cast<std::uint64_t>(shelf.owner);
  if (shelf.kind == Shelf::Kind::kDeliveries) return ReadDeliveries(database, WorkerId{owner});
  ContainerKey container{owner};
  if (shelf.kind == Shelf::Kind::kImage) {
    // A lease that has ended has an empty shelf.
    TESSERA_ASSIGN_OR_RETURN(const v1::LeaseRecord lease, ReadLease(database, Epoch{owner}));
    container = ContainerKey{lease.container()};
  }
  std::vector<v1::Batch> batches(1);
  TESSERA_ASSIGN_OR_RETURN(batches.front(), ReadImage(database, shelf, container));
  return batches;
}

absl::StatusOr<SavedCharacter> DescribeCharacter(Database& database, const v1::Batch& copy) {
  const v1::EntityBlock& block = copy.blocks(0);
  TESSERA_ASSIGN_OR_RETURN(v1::Traits traits, ReadTraits(block, 0));
  TESSERA_ASSIGN_OR_RETURN(const v1::WorldSpec spec, ReadSpec(database));
  TESSERA_ASSIGN_OR_RETURN(const Geometry geometry, ReadGeometry(database, spec));
  const ContainerKey container{copy.container()};
  SavedCharacter saved{.id = IdAt(block, 0),
                       .kind = block.kind(),
                       .container = geometry.IdOf(geometry.WholeOf(container)),
                       .scope = geometry.LabelOf(ScopeOf(container)),
                       .position = WorldPositionAt(block, 0),
                       .hops = HopsAt(block, 0),
                       .character = std::move(*traits.mutable_character())};
  if (IsHome(container)) {
    const v1::Place& left_at = saved.character.left_at();
    const std::optional<ScopeKey> scope = geometry.FindScope(left_at.scope(), left_at.instance());
    saved.scope = geometry.LabelOf(scope.value_or(kPublicScope));
    saved.position = ToVec3(left_at.position());
  }
  return saved;
}

// The true copy is on the indexed shelf, unless it is in a saved departure.
absl::StatusOr<SavedCharacter> ReadCharacter(Database& database, EntityId id) {
  TESSERA_ASSIGN_OR_RETURN(const std::optional<Shelf> shelf, IndexedShelfOf(database, id));
  std::vector<v1::Batch> batches;
  if (shelf) {
    TESSERA_ASSIGN_OR_RETURN(batches, ReadBatchesOn(database, *shelf));
  }
  TESSERA_ASSIGN_OR_RETURN(HandoverLog handovers, ReadJournals(database));
  for (const v1::Departure& departure : handovers.InFlight()) batches.push_back(departure.batch());
  const auto is_true_copy = [&](const v1::EntityBlock& block, std::size_t row) {
    return IdAt(block, row) == id && block.presence() != v1::PRESENCE_ENDED &&
           !handovers.IsStale(block, row);
  };
  for (const v1::Batch& batch : batches) {
    v1::Batch copy;
    copy.set_container(batch.container());
    AppendRows(batch, is_true_copy, copy);
    if (EntityCount(copy) > 0) return DescribeCharacter(database, copy);
  }
  if (!shelf) return absl::NotFoundError("no such character has been saved");
  return absl::DataLossError(
      absl::StrCat("character ", Raw(id), " is not where the store's index has it"));
}

}  // namespace

absl::StatusOr<SavedCharacter> FindSavedCharacter(Database& database, EntityId id) {
  absl::StatusOr<SavedCharacter> saved;
  TESSERA_RETURN_IF_ERROR(database.Read([&] {
    saved = ReadCharacter(database, id);
    return saved.status();
  }));
  return saved;
}

absl::Status IndexCharacter(Database& database, EntityId id, Hops hops, Shelf shelf) {
  return database.Execute(
      "INSERT INTO characters (id, hops, shelf, owner) VALUES ($1, $2, $3, $4) ON CONFLICT (id) "
      "DO UPDATE SET hops = excluded.hops, shelf = excluded.shelf, owner = excluded.owner "
      "WHERE excluded.hops >= characters.hops",
      {static_cast<std::int64_t>(Raw(id)), static_cast<std::int64_t>(hops), Raw(shelf.kind),
       shelf.owner});
}

absl::Status IndexCharacters(Database& database, const v1::Batch& batch, Shelf shelf) {
  absl::Status status;
  ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
    const bool is_character =
        IsCharacter(IdAt(block, row)) && block.presence() != v1::PRESENCE_ENDED;
    if (!status.ok() || !is_character) return;
    status = IndexCharacter(database, IdAt(block, row), HopsAt(block, row), shelf);
  });
  return status;
}

}  // namespace tessera::store
