// The store's bulk data: packed batches, filed by what they are and whose.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/ids.h"
#include "orchestrator/store/sql/database.h"

namespace tessera::store {

// Blobs are numbered in the order that they are written.
enum class BlobId : std::int64_t {};

struct Shelf {
  // The numbers are stored.
  enum class Kind : std::int64_t {
    kImage = 1,
    kDeliveries = 2,
    kJournal = 3,
    kSealedJournal = 4,
    kHome = 5,
  };

  // The saved entities under a lease: a whole Batch, then deltas.
  static Shelf Image(Epoch epoch) { return {Kind::kImage, static_cast<std::int64_t>(Raw(epoch))}; }
  // The image of a character's home while that has no lease.
  static Shelf Home(ContainerKey home) {
    return {Kind::kHome, static_cast<std::int64_t>(Raw(home))};
  }
  // Recovered Batches that wait for a living worker to take them in.
  static Shelf Deliveries(WorkerId worker) {
    return {Kind::kDeliveries, static_cast<std::int64_t>(Raw(worker))};
  }
  // The Journals of recent saves, and the one Journal that sums up those before them.
  static Shelf Journal() { return {Kind::kJournal, 0}; }
  static Shelf SealedJournal() { return {Kind::kSealedJournal, 0}; }

  Kind kind;
  std::int64_t owner;
};

// A shelf's blobs after `after`, oldest first. Within a transaction.
absl::StatusOr<std::vector<std::string>> ReadShelf(Database& database, Shelf shelf,
                                                   BlobId after = {});

// Writing a blob and filing it are separate steps, as are unfiling and deleting it. A large save
// can therefore do its slow work in short transactions and still commit in one.
//
// Every call is made within a write transaction. After one fails, Reopen before any other.
class Shelves {
 public:
  explicit Shelves(Database& database) : database_(database) {}

  // Deletes the blobs that are on no shelf. New blobs are numbered above `issued`.
  absl::Status Reopen(BlobId issued);

  absl::StatusOr<BlobId> Stage(std::string_view data);
  absl::Status File(BlobId blob, Shelf shelf);
  absl::StatusOr<BlobId> Put(std::string_view data, Shelf shelf);
  // The index of characters follows.
  absl::Status Relabel(Shelf from, Shelf to);
  absl::Status Clear(Shelf shelf, BlobId through = BlobId{INT64_MAX});

  // Gives up staged blobs that will not be filed. Needs no transaction.
  void Discard(std::span<const BlobId> blobs);
  // Deletes some unfiled blobs: more than were staged since the last sweep, so it keeps up.
  absl::Status Sweep();

 private:
  Database& database_;
  std::int64_t last_blob_ = 0;
  std::size_t staged_since_sweep_ = 0;
  std::deque<BlobId> garbage_;
};

}  // namespace tessera::store
