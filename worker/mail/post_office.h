// The mail of the entities on one worker, through each phase of a tick.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "worker/mail/inboxes.h"
#include "worker/mail/recent.h"
#include "worker/sim/host.h"
#include "worker/sim/sleepers.h"

namespace tessera::worker {

// Posts go in and come out, and it knows nothing of how they travel: see Courier. What a tick posts
// is read in a later one, even on the same worker, so placement does not show.
class PostOffice {
 public:
  PostOffice(const Game::Declarations& game, Residents& residents, Sleepers& sleepers,
             MailTiming timing);

  // Between ticks.

  // Whether the game has any messages.
  bool is_in_use() const { return !desk_.types.empty(); }
  // Whether there is no need to look for the entity on another worker.
  bool AnswersFor(EntityId id) const;
  // For the next tick, which drops it if nothing here answers for its recipient by then.
  void Accept(PostPointer post) { incoming_.push_back({std::move(post)}); }
  // Once the tick's leavers have gone: the posts that it made, less those that can stay here.
  std::vector<PostPointer> TakePosts();
  Spares<v1::Post>& spare_posts() { return desk_.spare_posts; }
  // Entities that have not answered for a while.
  absl::btree_set<EntityId> TakeMissing() { return std::exchange(desk_.missing, {}); }
  // Nothing is left of an entity.
  void OnVanished(EntityId id);
  // The store has said where a missing entity last came to rest.
  void OnResting(EntityId id, ContainerKey container) { resting_[id] = {container, desk_.tick}; }
  // The container that has to be open for the entity to answer, if that is known.
  std::optional<ContainerKey> RestingPlaceOf(EntityId id) const;
  void OnArrived(EntityId id);
  void OnSnapshot() { snapshotted_ = true; }
  void AllowDurable(bool allowed) { durable_allowed_ = allowed; }

  // Wants the containers that have unsettled mail, and the resting places that it is for.
  void WantUnsettled(Surroundings& surroundings);
  // False if the container has any, or would lose a receipt that a sender may yet ask for.
  // Otherwise, lets go of its despawned entities.
  bool TryToRest(OpenContainer& container);

  const MailCounts& counts() const { return desk_.counts; }

  // A tick, in order.

  // Reads the posts, makes the placeless entities that they name, and wakes their recipients.
  void BeginTick(Tick tick, Surroundings& surroundings);
  // Calls the game's handlers for the entities on one floor.
  void Deliver(const Floor& floor, Container& view);
  bool IsHandling(EntityId id) const { return id == handling_; }
  // Refused if there is no sender.
  std::optional<MessageId> Send(const std::optional<Resident>& sender, const Draft& draft);
  // The game has asked to despawn it.
  void OnDoomed(EntityId id);
  // Once the game has run, and before any entity goes.
  void EndTick();
  // One that has mail stays, unseen by the game, until its mailbox is empty.
  void Despawn(const Resident& resident);

 private:
  struct Incoming {
    PostPointer post;
    // See Inboxes::OnLetters.
    bool confined = false;
  };

  struct Resting {
    ContainerKey container;
    // It is wanted for the mail that has waited since this tick or before.
    Tick found_at;
    bool is_awaited = false;
  };

  // Adds the resting place of the other end of a channel or a receipt, if it has to stay open.
  template <typename Entry>
  void WantOtherEnd(const Entry& entry, absl::btree_set<ContainerKey>& wanted);
  bool IsConfined(const v1::Post& post) const;
  void ReadNotice(const v1::Post& post);
  void ReviewDue();
  void ReadLetters();
  void MakeAddressee(const v1::Post& post);
  void AnswerForVanished(const v1::Post& post);
  void PrepareDeliveries(Surroundings& surroundings);
  void Hand(const Delivery& delivery, Container& view);
  void Remove(const Resident& resident);

  Desk desk_;
  Sleepers& sleepers_;
  Outboxes outboxes_{desk_};
  Inboxes inboxes_{desk_, outboxes_};
  std::vector<Incoming> incoming_;
  // Since the posts were taken, so their letters may be in a save.
  bool snapshotted_ = false;
  bool durable_allowed_ = true;
  absl::flat_hash_map<EntityId, Resting> resting_;
  Recent<bool> vanished_;
  Tick vanished_aged_at_{};
  absl::flat_hash_set<EntityId> doomed_;
  std::optional<EntityId> handling_;
};

}  // namespace tessera::worker
