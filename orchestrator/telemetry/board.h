// What each worker last reported, and the read routes that show it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/json.h"
#include "common/time.h"
#include "orchestrator/telemetry/cohesion.h"
#include "orchestrator/telemetry/cost.h"
#include "orchestrator/telemetry/document.h"
#include "orchestrator/telemetry/holds.h"

namespace tessera::telemetry {

inline constexpr Duration kDocumentLifetime = std::chrono::seconds(15);
inline constexpr Duration kDetailWindow = std::chrono::seconds(5);

// Unregistered posters share these limits. Registered workers are outside them.
inline constexpr std::size_t kMaxUnregisteredPosters = 256;
inline constexpr std::size_t kMaxUnregisteredBytes = std::size_t{128} << 20;

// Whether a document's `worker` names a registered worker, however the document arrived.
enum class Standing : std::uint8_t { kRegistered, kUnregistered };

// The name of the worker that has a container's lease, or empty if none has.
using OwnerOf = absl::FunctionRef<std::string_view(std::string_view container)>;

// One worker's live document in brief. The totals are over the rows that were taken in.
struct WorkerSummary {
  std::string worker;
  Duration age{};
  std::uint64_t entities = 0;
  std::uint64_t players = 0;
  std::uint64_t bots = 0;
  double tick_ms = 0;
  bool containers_truncated = false;
};

// A live document. It never changes, so any thread may read it.
struct Posting {
  std::shared_ptr<const Document> document;
  Instant received;
};

// The live row about a container. The pointer and the view last until the board next changes.
struct CostRow {
  const ContainerRow* row = nullptr;
  std::string_view worker;
  float tick_share = 0;
};

// Has no I/O, lock or clock. Reads leave out what has expired, whether or not Expire has run.
class Board {
 public:
  explicit Board(const v1::WorldConfig& config);
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;

  // Replaces what the poster last said. Container rows about another worker's lease are ignored.
  // RESOURCE_EXHAUSTED, with nothing changed, if an unregistered poster is over a limit.
  absl::Status Accept(Document document, Instant now, OwnerOf owner_of, Standing standing);

  // Drops a worker's document, rows and holds at once.
  void Forget(std::string_view worker);

  // Frees what has expired.
  void Expire(Instant now);

  // Opens the detail window.
  void WantDetail(Instant now) { map_read_ = now; }
  // Whether the next documents should list their entities.
  bool DetailWanted(Instant now) const;

  // An operator's hold is not capped, and no document can change it.
  void SetOperatorHold(std::string_view container, Instant deadline);
  void ClearOperatorHold(std::string_view container);

  // For each held container, in order of id, the hold that ends last.
  std::vector<Hold> LiveHolds(Instant now) const;
  // Every holder's live hold on one container.
  std::vector<Hold> HoldsOn(std::string_view container, Instant now) const;

  std::vector<CohesionEntry> Cohesion(Instant now) const;

  std::optional<Posting> PostingOf(std::string_view worker, Instant now) const;
  // Of every poster with a live document, in order of name.
  std::vector<Posting> Postings(Instant now) const;
  std::optional<WorkerSummary> SummaryOf(std::string_view worker, Instant now) const;
  // Of every poster with a live document, in order of name.
  std::vector<WorkerSummary> Summaries(Instant now) const;

  // At most one for each container, in no particular order.
  std::vector<CostRow> CostRows(Instant now) const;

  // GET /api/map. It opens the detail window.
  std::string MapJson(Instant now, WallTime wall_time, std::uint64_t geometry_version);
  // GET /api/cost.
  std::string CostJson(Instant now) const;

  // Pieces of /api/state. Each writes one value, for which the caller has written the key.
  void WriteHolds(JsonWriter& json, Instant now) const;   // cohesion.holds
  void WriteGroups(JsonWriter& json, Instant now) const;  // cohesion.groups
  void WriteCost(JsonWriter& json, Instant now) const;    // cost
  // workers[].interest, which is all zeros for a worker that reports none.
  void WriteInterest(JsonWriter& json, std::string_view worker, Instant now) const;

 private:
  struct Post {
    bool IsLive(Instant now) const { return now - received <= kDocumentLifetime; }
    WorkerSummary Summary(Instant now) const;

    Document document;
    Instant received;
    std::uint64_t entities = 0;
    std::uint64_t players = 0;
    std::uint64_t bots = 0;
    double tick_ms = 0;
    // How many of its rows no later document has replaced.
    std::size_t credited = 0;
  };

  // The standing row about a container. Credits are equal if their container is, so one can pass
  // to a later row in place.
  struct Credit {
    friend bool operator==(const Credit& a, const Credit& b) { return a.row->id == b.row->id; }

    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const Credit& credit) {
      return Hash::combine(std::move(hash), credit.row->id);
    }

    mutable Post* post;
    mutable const ContainerRow* row;
  };

  absl::Status CheckRoomFor(const std::string& poster, std::size_t bytes) const;
  void CreditRows(Post& post);
  void DropPost(std::string_view worker);
  static Posting PostingOf(const std::shared_ptr<Post>& post);
  const Post* FindLive(std::string_view worker, Instant now) const;

  CostModel cost_;
  HoldTable holds_;
  std::map<std::string, std::shared_ptr<Post>, std::less<>> posts_;
  absl::flat_hash_set<Credit> credits_;
  // The bytes charged to each unregistered poster, for as long as it has a document or a hold.
  std::map<std::string, std::size_t, std::less<>> unregistered_bytes_;
  std::optional<Instant> map_read_;
};

}  // namespace tessera::telemetry
