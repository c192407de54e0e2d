// What the sending and the receiving side of a post office share.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tessera/game.h"
#include "worker/mail/clerk.h"
#include "worker/mail/counts.h"
#include "worker/mail/message_types.h"
#include "worker/mail/timing.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

// A letter for this tick's game code: one that has come, or one that has come back.
struct Delivery {
  const Floor* floor = nullptr;
  EntityId from{};
  EntityId to{};
  // The letter's, at hand for sorting.
  std::uint64_t number = 0;
  const v1::Letter* letter = nullptr;
  // Null if the game has none.
  const internal::Handler* handler = nullptr;
  // Set if it has come back.
  std::optional<MessageFailure> failure;
  // Otherwise: see Inboxes.
  std::size_t intake = 0;

  EntityId self() const { return failure ? from : to; }
};

// When to look at each mailbox next. The mailboxes hold the truth, so a needless look is harmless.
class Reminders {
 public:
  // Unless it has an earlier one.
  void Set(EntityId id, Tick tick);
  std::vector<EntityId> TakeDue(Tick tick);

 private:
  absl::flat_hash_map<EntityId, Tick> first_;
  absl::btree_map<Tick, std::vector<EntityId>> by_tick_;
};

struct Desk {
  // More of them wait for a later save.
  static constexpr std::size_t kMaxMissing = 16'384;

  v1::Post& AddPost(EntityId from, Correspondent to, v1::Post::Content content);

  // Starts the wait of a channel or a receipt for an answer.
  template <typename Entry>
  void Await(EntityId self, Entry& entry) {
    entry.set_waiting_since(Raw(tick));
    entry.set_due_tick(timing.DueAfter(Raw(tick), 0, entry.durable()));
    reminders.Set(self, Tick{entry.due_tick()});
    unsettled.insert(self);
  }

  // Goes on with one that is due.
  template <typename Entry>
  void AwaitLonger(Entry& entry) {
    const std::uint64_t waited = Raw(tick) - entry.waiting_since();
    entry.set_due_tick(timing.DueAfter(Raw(tick), waited, entry.durable()));
    if (waited >= timing.Patience(entry.durable())) ReportMissing(CorrespondentOf(entry).id);
  }

  void ReportMissing(EntityId id);

  const Game::Declarations& game;
  Residents& residents;
  const MailTiming timing;
  MessageTypes types{game.messages};
  Tick tick{};
  MailCounts counts;
  Clerk clerk;
  Spares<v1::Post> spare_posts;
  Reminders reminders;
  // Every resident with unsettled mail, among others.
  absl::flat_hash_set<EntityId> unsettled;
  // For the store to look for.
  absl::btree_set<EntityId> missing;
  // The store is not asked about these: only their homes can be at rest with them.
  std::vector<EntityId> missing_characters;

  // Of this tick.
  std::vector<Delivery> deliveries;
  std::vector<PostPointer> posts;
  // The residents whose mailboxes may have become empty.
  std::vector<EntityId> lightened;
};

}  // namespace tessera::worker
