#include "orchestrator/store/records.h"

#include "common/geometry/runtime_boxes.h"
#include "common/status.h"
#include "orchestrator/store/ledger.h"
#include "orchestrator/store/sql/schema.h"

namespace tessera::store {
namespace {

using Message = google::protobuf::MessageLite;

// Parses each row of a one-column query into the message that `next` supplies.
absl::Status ReadEach(Database& database, const char* sql, absl::FunctionRef<Message*()> next,
                      Database::Parameters parameters = {}) {
  return database.Query(sql, parameters, [&](const Row& row) {
    Message* record = next();
    const std::string_view bytes = row.Data(0);
    if (record->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      return absl::OkStatus();
    }
    return absl::DataLossError("a stored " + record->GetTypeName() + " cannot be read");
  });
}

absl::Status ReadContainers(Database& database, v1::LedgerChange& ledger) {
  TESSERA_ASSIGN_OR_RETURN(const bool has_containers, HasTable(database, "runtime_containers"));
  if (!has_containers) return absl::OkStatus();
  TESSERA_RETURN_IF_ERROR(ReadEach(database, "SELECT box FROM runtime_containers ORDER BY id",
                                   [&] { return ledger.add_containers()->mutable_box(); }));
  return ReadEach(database, "SELECT record FROM cuts ORDER BY whole",
                  [&] { return ledger.add_containers()->mutable_cuts(); });
}

absl::Status Write(Database& database, const char* sql, std::uint64_t key, const Message& record) {
  return database.Execute(sql, {static_cast<std::int64_t>(key), Bytes{record.SerializeAsString()}});
}

absl::Status WriteCuts(Database& database, const v1::Cuts& cuts) {
  if (IsBlank(cuts)) {
    return database.Execute("DELETE FROM cuts WHERE whole = $1",
                            {static_cast<std::int64_t>(cuts.whole())});
  }
  return Write(database,
               "INSERT INTO cuts (whole, record) VALUES ($1, $2) "
               "ON CONFLICT (whole) DO UPDATE SET record = excluded.record",
               cuts.whole(), cuts);
}

absl::Status WriteEdit(Database& database, const v1::ContainerEdit& edit) {
  if (edit.has_cuts()) return WriteCuts(database, edit.cuts());
  const std::uint64_t key = Raw(RuntimeKeyOf(edit.box().id()));
  if (edit.remove()) {
    return database.Execute("DELETE FROM runtime_containers WHERE id = $1",
                            {static_cast<std::int64_t>(key)});
  }
  return Write(database,
               "INSERT INTO runtime_containers (id, box) VALUES ($1, $2) "
               "ON CONFLICT (id) DO UPDATE SET box = excluded.box",
               key, edit.box());
}

}  // namespace

absl::StatusOr<v1::LedgerChange> ReadLedger(Database& database) {
  v1::LedgerChange ledger;
  ledger.set_whole(true);
  TESSERA_RETURN_IF_ERROR(
      ReadEach(database, "SELECT record FROM world", [&] { return ledger.mutable_world(); }));
  TESSERA_RETURN_IF_ERROR(ReadEach(database, "SELECT record FROM workers ORDER BY id",
                                   [&] { return ledger.add_workers(); }));
  TESSERA_RETURN_IF_ERROR(ReadEach(database, "SELECT record FROM leases ORDER BY epoch",
                                   [&] { return ledger.add_leases(); }));
  TESSERA_RETURN_IF_ERROR(ReadContainers(database, ledger));
  return ledger;
}

absl::StatusOr<v1::LeaseRecord> ReadLease(Database& database, Epoch epoch) {
  v1::LeaseRecord lease;
  TESSERA_RETURN_IF_ERROR(ReadEach(database, "SELECT record FROM leases WHERE epoch = $1",
                                   [&] { return &lease; },
                                   {static_cast<std::int64_t>(Raw(epoch))}));
  return lease;
}

absl::Status WriteLedger(Database& database, const v1::LedgerChange& change) {
  if (change.has_world()) {
    TESSERA_RETURN_IF_ERROR(Write(database,
                                  "INSERT INTO world (id, record) VALUES ($1, $2) "
                                  "ON CONFLICT (id) DO UPDATE SET record = excluded.record",
                                  1, change.world()));
  }
  for (const v1::WorkerRecord& worker : change.workers()) {
    TESSERA_RETURN_IF_ERROR(Write(database,
                                  "INSERT INTO workers (id, record) VALUES ($1, $2) "
                                  "ON CONFLICT (id) DO UPDATE SET record = excluded.record",
                                  worker.id(), worker));
  }
  for (const v1::LeaseRecord& lease : change.leases()) {
    TESSERA_RETURN_IF_ERROR(Write(database,
                                  "INSERT INTO leases (epoch, record) VALUES ($1, $2) "
                                  "ON CONFLICT (epoch) DO UPDATE SET record = excluded.record",
                                  lease.epoch(), lease));
  }
  for (const std::uint64_t worker : change.removed_workers()) {
    TESSERA_RETURN_IF_ERROR(
        database.Execute("DELETE FROM workers WHERE id = $1", {static_cast<std::int64_t>(worker)}));
  }
  for (const std::uint64_t epoch : change.removed_leases()) {
    TESSERA_RETURN_IF_ERROR(database.Execute("DELETE FROM leases WHERE epoch = $1",
                                             {static_cast<std::int64_t>(epoch)}));
  }
  for (const v1::ContainerEdit& edit : change.containers()) {
    TESSERA_RETURN_IF_ERROR(WriteEdit(database, edit));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::WorldSpec> ReadSpec(Database& database) {
  v1::WorldSpec spec;
  TESSERA_RETURN_IF_ERROR(ReadEach(database, "SELECT spec FROM world_spec", [&] { return &spec; }));
  return spec;
}

absl::Status WriteSpec(Database& database, const v1::WorldSpec& spec) {
  return Write(database,
               "INSERT INTO world_spec (id, spec) VALUES ($1, $2) "
               "ON CONFLICT (id) DO UPDATE SET spec = excluded.spec",
               1, spec);
}

absl::StatusOr<Geometry> ReadGeometry(Database& database, const v1::WorldSpec& spec) {
  TESSERA_ASSIGN_OR_RETURN(Geometry geometry, Geometry::Create(spec.geometry()));
  v1::LedgerChange edits;
  TESSERA_RETURN_IF_ERROR(ReadContainers(database, edits));
  geometry.Apply({edits.containers().data(), edits.containers().data() + edits.containers_size()},
                 /*whole=*/true);
  return geometry;
}

}  // namespace tessera::store
