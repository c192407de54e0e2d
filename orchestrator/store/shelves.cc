#include "orchestrator/store/shelves.h"

#include <algorithm>
#include <utility>

#include "common/status.h"

namespace tessera::store {

absl::StatusOr<std::vector<std::string>> ReadShelf(Database& database, Shelf shelf, BlobId after) {
  // Sorted here: a database that sorts the rows itself copies every blob once more.
  std::vector<std::pair<std::int64_t, std::string>> rows;
  TESSERA_RETURN_IF_ERROR(
      database.Query("SELECT batches.blob, blobs.data FROM batches JOIN blobs ON blobs.id = "
                     "batches.blob WHERE shelf = $1 AND owner = $2 AND batches.blob > $3",
                     {Raw(shelf.kind), shelf.owner, Raw(after)}, [&](const Row& row) {
                       rows.emplace_back(row.Integer(0), row.Data(1));
                       return absl::OkStatus();
                     }));
  std::ranges::sort(rows);
  std::vector<std::string> blobs;
  blobs.reserve(rows.size());
  for (auto& [id, data] : rows) blobs.push_back(std::move(data));
  return blobs;
}

absl::Status Shelves::Reopen(BlobId issued) {
  garbage_.clear();
  TESSERA_RETURN_IF_ERROR(database_.Execute(
      "DELETE FROM blobs WHERE NOT EXISTS (SELECT 1 FROM batches WHERE batches.blob = blobs.id)"));
  return database_.Query("SELECT COALESCE(MAX(id), 0) FROM blobs", {}, [&](const Row& row) {
    last_blob_ = std::max(row.Integer(0), Raw(issued));
    return absl::OkStatus();
  });
}

absl::StatusOr<BlobId> Shelves::Stage(std::string_view data) {
  ++staged_since_sweep_;
  TESSERA_RETURN_IF_ERROR(database_.Execute("INSERT INTO blobs (id, data) VALUES ($1, $2)",
                                            {++last_blob_, Bytes{data}}));
  return BlobId{last_blob_};
}

absl::Status Shelves::File(BlobId blob, Shelf shelf) {
  return database_.Execute("INSERT INTO batches (blob, shelf, owner) VALUES ($1, $2, $3)",
                           {Raw(blob), Raw(shelf.kind), shelf.owner});
}

absl::StatusOr<BlobId> Shelves::Put(std::string_view data, Shelf shelf) {
  TESSERA_ASSIGN_OR_RETURN(const BlobId blob, Stage(data));
  TESSERA_RETURN_IF_ERROR(File(blob, shelf));
  return blob;
}

absl::Status Shelves::Relabel(Shelf from, Shelf to) {
  for (const char* sql :
       {"UPDATE batches SET shelf = $1, owner = $2 WHERE shelf = $3 AND owner = $4",
        "UPDATE characters SET shelf = $1, owner = $2 WHERE shelf = $3 AND owner = $4"}) {
    TESSERA_RETURN_IF_ERROR(
        database_.Execute(sql, {Raw(to.kind), to.owner, Raw(from.kind), from.owner}));
  }
  return absl::OkStatus();
}

absl::Status Shelves::Clear(Shelf shelf, BlobId through) {
  return database_.Query(
      "DELETE FROM batches WHERE shelf = $1 AND owner = $2 AND blob <= $3 RETURNING blob",
      {Raw(shelf.kind), shelf.owner, Raw(through)}, [&](const Row& row) {
        garbage_.push_back(BlobId{row.Integer(0)});
        return absl::OkStatus();
      });
}

void Shelves::Discard(std::span<const BlobId> blobs) {
  garbage_.insert(garbage_.end(), blobs.begin(), blobs.end());
}

absl::Status Shelves::Sweep() {
  constexpr std::size_t kExtraBlobs = 8;
  const std::size_t allowed = std::exchange(staged_since_sweep_, 0) + kExtraBlobs;
  for (std::size_t left = std::min(allowed, garbage_.size()); left > 0; --left) {
    TESSERA_RETURN_IF_ERROR(
        database_.Execute("DELETE FROM blobs WHERE id = $1", {Raw(garbage_.front())}));
    garbage_.pop_front();
  }
  return absl::OkStatus();
}

}  // namespace tessera::store
