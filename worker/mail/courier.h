// Takes posts to the workers that have their recipients, without the orchestrator.
#pragma once

#include <cstddef>
#include <tuple>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "worker/core/routes.h"
#include "worker/mail/counts.h"
#include "worker/mail/lookout.h"
#include "worker/mail/recent.h"
#include "worker/mail/spares.h"
#include "worker/seams/links.h"

namespace tessera::worker {

class Ghosts;
class PostOffice;

// A post follows its recipient's last known whereabouts, and goes to every peer once that trail
// ends. Each worker on the way keeps a copy for its next tick, since the recipient may be arriving.
// Whatever is lost is posted again by its mailbox.
class Courier {
 public:
  Courier(WorkerId self, PostOffice& office, Lookout& lookout, const Ghosts& ghosts, Routes& routes,
          Links& links, std::size_t max_unsaved_posts);

  // After a tick's departures and transfers.
  void Dispatch(Instant now);
  // Takes a peer's posts, for Forward.
  void TakeIn(const v1::Parcel& parcel);
  // Once the entities that came with them are in.
  void Forward(Instant now);
  void OnDeparture(WorkerId to, const v1::Batch& batch);

  // A durable post waits until a snapshot that was taken after it was made has been committed.
  void OnSnapshot(v1::SaveRequest& save);
  void OnCommitted(const v1::SaveResponse& response, Instant now);
  bool has_room() const { return unsaved_.size() < max_unsaved_posts_; }

 private:
  // Sender, recipient and content. A later post says all that an earlier one did, or continues it.
  using Subject = std::tuple<std::uint64_t, std::uint64_t, v1::Post::Content>;

  void HoldUntilSaved(PostPointer post);
  // Sets out with a committed post, unless its recipient's container is being opened.
  void Release(PostPointer post, Instant now);
  void SetOutParked(bool all, Instant now);
  void SetOut(PostPointer post, Instant now);
  void Route(PostPointer post, Instant now);
  bool IsActive(ContainerKey container) const;
  WorkerId WhereaboutsOf(EntityId id) const;
  void PassTo(WorkerId peer, const v1::Post& post, Instant now);

  const WorkerId self_;
  PostOffice& office_;
  Lookout& lookout_;
  const Ghosts& ghosts_;
  Routes& routes_;
  Links& links_;
  const std::size_t max_unsaved_posts_;
  Recent<WorkerId> whereabouts_;
  std::vector<PostPointer> taken_in_;
  std::vector<PostPointer> unsaved_;
  absl::flat_hash_map<Subject, std::size_t> places_in_unsaved_;
  std::vector<PostPointer> being_saved_;
  // Committed posts that wait for a container to open, at most until the next commit. Another
  // transmission would have to wait for another save.
  absl::btree_map<ContainerKey, std::vector<PostPointer>> parked_;
  // Since the latest tick.
  absl::flat_hash_map<WorkerId, std::size_t> bytes_passed_;
};

}  // namespace tessera::worker
