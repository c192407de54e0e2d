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
  void Accept(v1::Post post) { incoming_.push_back({std::move(post)}); }
  // Once the tick's leavers have gone: the posts that it made, less those that can stay here.
  std::vector<v1::Post> TakePosts();
  // Entities that have not answered for a while.
  absl::btree_set<EntityId> TakeMissing() { return std::exchange(desk_.missing, {}); }
  // Nothing is left of an entity.
  void OnVanished(EntityId id);
  void OnArrived(EntityId id);
  void OnSnapshot() { snapshotted_ = true; }
  void AllowDurable(bool allowed) { durable_allowed_ = allowed; }

  // Wants the containers that have unsettled mail, and the placeless ones that it is for.
  void WantUnsettled(Surroundings& surroundings);
  // False if the container has any. Otherwise, lets go of its despawned entities.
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
    v1::Post post;
    // See Inboxes::OnLetters.
    bool confined = false;
  };

  bool IsConfined(const v1::Post& post) const;
  void ReadNotice(const v1::Post& post);
  void ReviewDue();
  void ReadLetters(std::vector<const Incoming*> posts);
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
  Recent<bool> vanished_;
  Tick vanished_aged_at_{};
  absl::flat_hash_set<EntityId> doomed_;
  std::optional<EntityId> handling_;
};

}  // namespace tessera::worker
