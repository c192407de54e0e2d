#include "orchestrator/store/export.h"

#include "common/geometry/geometry.h"
#include "common/json.h"
#include "common/status.h"
#include "orchestrator/store/journals.h"
#include "orchestrator/store/records.h"
#include "orchestrator/store/saved_entities.h"
#include "tessera/v1/traits.pb.h"

namespace tessera::store {
namespace {

constexpr std::size_t kLinesPerWrite = 4096;

absl::Status VisitTrueCopies(const v1::Batch& batch, const HandoverLog& handovers,
                             SavedEntityVisitor visit) {
  absl::Status status;
  ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
    if (!status.ok() || handovers.IsStale(block, row)) return;
    status = visit(ContainerKey{batch.container()}, block, row);
  });
  return status;
}

absl::Status WriteTraits(const v1::EntityBlock& block, std::size_t row, JsonWriter& json) {
  if (TraitsAt(block, row).empty()) return absl::OkStatus();
  TESSERA_ASSIGN_OR_RETURN(const v1::Traits traits, ReadTraits(block, row));
  if (traits.group() != 0) json.Key("group").Integer(traits.group());
  if (!traits.name().empty()) json.Key("name").String(traits.name());
  if (traits.has_character()) {
    json.Key("character").String(traits.character().name());
    json.Key("online").Bool(traits.character().has_session());
  }
  return absl::OkStatus();
}

absl::Status WriteLine(const Geometry& geometry, ContainerKey container,
                       const v1::EntityBlock& block, std::size_t row, JsonWriter& json) {
  if (TypeOf(container) == ContainerType::kAuthored && !geometry.Contains(container)) {
    return absl::DataLossError("an entity is saved in a container that the world lacks");
  }
  const ContainerKey whole = geometry.WholeOf(container);
  const Vec3 position = WorldPositionAt(block, row);
  json.BeginObject().Key("id").String(std::to_string(Raw(IdAt(block, row))));
  json.Key("kind").String(block.kind()).Key("container").String(geometry.IdOf(whole));
  if (whole != container) json.Key("part").String(geometry.IdOf(container));
  json.Key("position").BeginArray().Number(position.x).Number(position.y).Number(position.z);
  json.EndArray();
  const std::string scope = geometry.LabelOf(ScopeOf(container));
  if (!scope.empty()) json.Key("scope").String(scope);
  if (block.has_ride()) json.Key("carrier").String(std::to_string(block.ride().carrier()));
  if (block.presence() == v1::PRESENCE_ASLEEP) json.Key("asleep").Bool(true);
  TESSERA_RETURN_IF_ERROR(WriteTraits(block, row, json));
  json.EndObject().EndLine();
  return absl::OkStatus();
}

}  // namespace

absl::Status VisitSavedEntities(Database& database, SavedEntityVisitor visit) {
  TESSERA_ASSIGN_OR_RETURN(const v1::LedgerChange ledger, ReadLedger(database));
  TESSERA_ASSIGN_OR_RETURN(HandoverLog handovers, ReadJournals(database));
  for (const v1::LeaseRecord& lease : ledger.leases()) {
    TESSERA_ASSIGN_OR_RETURN(const v1::Batch image, ReadImage(database, lease));
    TESSERA_RETURN_IF_ERROR(VisitTrueCopies(image, handovers, visit));
  }
  TESSERA_ASSIGN_OR_RETURN(const std::vector<ContainerKey> homes, ListShelvedHomes(database));
  for (const ContainerKey home : homes) {
    TESSERA_ASSIGN_OR_RETURN(const v1::Batch image, ReadImage(database, Shelf::Home(home), home));
    TESSERA_RETURN_IF_ERROR(VisitTrueCopies(image, handovers, visit));
  }
  for (const v1::WorkerRecord& worker : ledger.workers()) {
    TESSERA_ASSIGN_OR_RETURN(const std::vector<v1::Batch> deliveries,
                             ReadDeliveries(database, WorkerId{worker.id()}));
    for (const v1::Batch& delivery : deliveries) {
      TESSERA_RETURN_IF_ERROR(VisitTrueCopies(delivery, handovers, visit));
    }
  }
  for (const v1::Departure& departure : handovers.InFlight()) {
    TESSERA_RETURN_IF_ERROR(VisitTrueCopies(departure.batch(), handovers, visit));
  }
  return absl::OkStatus();
}

absl::Status ExportSave(Database& database,
                        absl::FunctionRef<absl::Status(std::string lines)> write) {
  return database.Read([&] {
    TESSERA_ASSIGN_OR_RETURN(const v1::WorldSpec spec, ReadSpec(database));
    if (!spec.has_geometry()) return absl::OkStatus();
    TESSERA_ASSIGN_OR_RETURN(const Geometry geometry, ReadGeometry(database, spec));
    JsonWriter json;
    std::size_t lines = 0;
    TESSERA_RETURN_IF_ERROR(VisitSavedEntities(
        database, [&](ContainerKey container, const v1::EntityBlock& block, std::size_t row) {
          if (block.presence() == v1::PRESENCE_ENDED) return absl::OkStatus();
          TESSERA_RETURN_IF_ERROR(WriteLine(geometry, container, block, row, json));
          return ++lines % kLinesPerWrite == 0 ? write(json.Take()) : absl::OkStatus();
        }));
    return lines % kLinesPerWrite == 0 ? absl::OkStatus() : write(json.Take());
  });
}

}  // namespace tessera::store
