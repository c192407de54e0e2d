#include "worker/mail/post_office.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "worker/mail/placeless.h"
#include "worker/mail/stand_ins.h"

namespace tessera::worker {
namespace {

internal::Envelope EnvelopeOf(const Delivery& delivery, bool despawned) {
  const v1::Letter& letter = *delivery.letter;
  internal::Envelope envelope{.from = delivery.from,
                              .to = delivery.to,
                              .id = MessageId{letter.number()},
                              .body = letter.body().data(),
                              .cause = delivery.failure.value_or(MessageFailure{}),
                              .sender_despawned = despawned};
  if (letter.in_reply_to() != 0) envelope.in_reply_to = MessageId{letter.in_reply_to()};
  return envelope;
}

}  // namespace

PostOffice::PostOffice(const Game::Declarations& game, Residents& residents, Sleepers& sleepers,
                       MailTiming timing)
    : desk_{.game = game, .residents = residents, .timing = timing}, sleepers_(sleepers) {}

bool PostOffice::AnswersFor(EntityId id) const {
  if (IsPlaceless(id)) return desk_.residents.FindContainer(PlacelessContainerOf(id)) != nullptr;
  return desk_.residents.Find(id) || vanished_.Find(id);
}

std::vector<PostPointer> PostOffice::TakePosts() {
  snapshotted_ = false;
  std::vector<PostPointer> posts;
  posts.reserve(desk_.posts.size());
  for (PostPointer& post : desk_.posts) {
    if (IsConfined(*post)) {
      incoming_.push_back({std::move(post), /*confined=*/true});
    } else {
      posts.push_back(std::move(post));
    }
  }
  desk_.posts.clear();
  return posts;
}

bool PostOffice::IsConfined(const v1::Post& post) const {
  return !post.durable() && post.oldest() >= FirstNumberIn(desk_.tick) &&
         desk_.residents.Find(EntityId{post.to()}) && desk_.residents.Find(EntityId{post.from()});
}

void PostOffice::OnVanished(EntityId id) {
  if (is_in_use() && !IsCharacter(id)) vanished_.Put(id, true);
}

void PostOffice::OnArrived(EntityId id) {
  const std::optional<Resident> resident = desk_.residents.Find(id);
  if (!resident || IsEmpty(MailboxOf(*resident))) return;
  desk_.reminders.Set(id, FirstDueIn(MailboxOf(*resident)));
  if (IsUnsettled(MailboxOf(*resident))) desk_.unsettled.insert(id);
}

std::optional<ContainerKey> PostOffice::RestingPlaceOf(EntityId id) const {
  if (IsPlaceless(id)) return PlacelessContainerOf(id);
  if (resting_.empty()) return std::nullopt;
  const auto found = resting_.find(id);
  return found == resting_.end() ? std::nullopt : std::optional(found->second.container);
}

template <typename Entry>
void PostOffice::WantOtherEnd(const Entry& entry, absl::btree_set<ContainerKey>& wanted) {
  const EntityId other = CorrespondentOf(entry).id;
  if (IsPlaceless(other)) wanted.insert(PlacelessContainerOf(other));
  const auto found = resting_.find(other);
  if (found == resting_.end() || entry.waiting_since() > Raw(found->second.found_at)) return;
  found->second.is_awaited = true;
  wanted.insert(found->second.container);
}

void PostOffice::WantUnsettled(Surroundings& surroundings) {
  absl::btree_set<ContainerKey> wanted;
  desk_.counts.waiting = 0;
  absl::erase_if(desk_.unsettled, [&](EntityId id) {
    const std::optional<Resident> resident = desk_.residents.Find(id);
    if (!resident || !IsUnsettled(MailboxOf(*resident))) return true;
    const v1::Mailbox& mailbox = MailboxOf(*resident);
    desk_.counts.waiting += mailbox.letters();
    if (IsOnDemand(resident->container())) wanted.insert(resident->container());
    for (const v1::Channel& channel : mailbox.channels()) WantOtherEnd(channel, wanted);
    if (resting_.empty()) return false;
    for (const v1::Receipt& receipt : mailbox.receipts()) {
      if (receipt.unsettled()) WantOtherEnd(receipt, wanted);
    }
    return false;
  });
  absl::erase_if(resting_, [](const auto& entry) { return !entry.second.is_awaited; });
  for (auto& [id, resting] : resting_) resting.is_awaited = false;
  for (const ContainerKey container : wanted) surroundings.Want(container);
}

bool PostOffice::TryToRest(OpenContainer& container) {
  bool must_stay = false;
  std::vector<EntityId> ended;
  container.contents.ForEachTable([&](Table& table) {
    const bool has_ended = table.presence() == v1::PRESENCE_ENDED;
    const bool would_be_lost = has_ended || table.layout().header.transient();
    for (std::uint32_t row = 0; row < table.size(); ++row) {
      const Resident resident{&table, row};
      const v1::Mailbox& mailbox = MailboxOf(resident);
      if (IsEmpty(mailbox)) continue;
      must_stay |= IsUnsettled(mailbox);
      // Only the sender of a durable letter says when it has had its answer.
      must_stay |= would_be_lost && !std::ranges::all_of(mailbox.receipts(), &v1::Receipt::durable);
      must_stay |= IsStandIn(resident);
      if (has_ended) ended.push_back(resident.id());
    }
  });
  if (must_stay) return false;
  for (const EntityId id : ended) {
    if (const std::optional<Resident> resident = desk_.residents.Find(id)) Remove(*resident);
  }
  return true;
}

void PostOffice::BeginTick(Tick tick, Surroundings& surroundings) {
  // After a gap, their channels may be due to be posted again.
  if (Raw(tick) != Raw(desk_.tick) + 1) {
    for (Incoming& incoming : incoming_) incoming.confined = false;
  }
  desk_.tick = tick;
  if (Raw(tick) - Raw(vanished_aged_at_) >= desk_.timing.memory()) {
    vanished_.Age();
    vanished_aged_at_ = tick;
  }
  for (const Incoming& incoming : incoming_) {
    if (incoming.post->content() != v1::Post::LETTERS) ReadNotice(*incoming.post);
  }
  ReviewDue();
  ReadLetters();
  PrepareDeliveries(surroundings);
}

void PostOffice::ReadNotice(const v1::Post& post) {
  const std::optional<Resident> resident = desk_.residents.Find(EntityId{post.to()});
  const Correspondent from = CorrespondentOf(post);
  if (!resident) {
    // Its sender waits to be told that it is settled.
    if (post.content() == v1::Post::ANSWER && post.durable()) AnswerForVanished(post);
  } else if (post.content() == v1::Post::ANSWER) {
    outboxes_.OnAnswer(*resident, from, post);
  } else if (post.content() == v1::Post::SETTLED) {
    inboxes_.OnSettled(*resident, from, post.last());
  } else if (post.content() == v1::Post::VANISHED) {
    outboxes_.OnVanished(*resident, from);
    inboxes_.OnSettled(*resident, from, std::numeric_limits<std::uint64_t>::max());
  }
}

void PostOffice::ReviewDue() {
  for (const EntityId id : desk_.reminders.TakeDue(desk_.tick)) {
    const std::optional<Resident> resident = desk_.residents.Find(id);
    if (!resident || IsEmpty(MailboxOf(*resident))) continue;
    outboxes_.Review(*resident);
    inboxes_.Review(*resident);
    if (!IsEmpty(MailboxOf(*resident))) desk_.reminders.Set(id, FirstDueIn(MailboxOf(*resident)));
  }
  for (const EntityId id : std::exchange(desk_.missing_characters, {})) {
    OnResting(id, HomeContainerOf(id));
  }
}

void PostOffice::ReadLetters() {
  struct Arrival {
    std::tuple<EntityId, Correspondent, std::uint64_t> order;
    Resident recipient;
    const Incoming* incoming;
  };
  std::vector<Arrival> arrivals;
  arrivals.reserve(incoming_.size());
  for (const Incoming& incoming : incoming_) {
    const v1::Post& post = *incoming.post;
    if (post.content() != v1::Post::LETTERS) continue;
    if (post.has_addressee()) MakeAddressee(post);
    const EntityId to{post.to()};
    if (IsCharacter(to) && FindOrAddStandIn(desk_.game, desk_.residents, to, desk_.tick)) {
      desk_.lightened.push_back(to);
    }
    if (const std::optional<Resident> recipient = desk_.residents.Find(to)) {
      arrivals.push_back({{to, CorrespondentOf(post), post.after()}, *recipient, &incoming});
    } else {
      AnswerForVanished(post);
    }
  }
  std::ranges::sort(arrivals, {}, &Arrival::order);
  for (const auto& [order, recipient, incoming] : arrivals) {
    inboxes_.OnLetters(recipient, *incoming->post, incoming->confined && !snapshotted_);
  }
}

// A placeless entity goes wherever its container does, so one that is not in it does not exist.
void PostOffice::MakeAddressee(const v1::Post& post) {
  const EntityId id{post.to()};
  OpenContainer* home = desk_.residents.FindContainer(PlacelessContainerOf(id));
  if (home == nullptr || desk_.residents.Find(id)) return;
  const v1::PlacelessName& addressee = post.addressee();
  const Layout* layout = desk_.residents.layouts().FindKind(addressee.kind());
  if (layout == nullptr || !layout->kind->placeless) return;
  AddPlaceless(home->contents, id,
               {layout->slot, addressee.name(), layout->kind->default_state.data()});
}

void PostOffice::AnswerForVanished(const v1::Post& post) {
  const EntityId id{post.to()};
  if (vanished_.Find(id)) desk_.AddPost(id, CorrespondentOf(post), v1::Post::VANISHED);
}

// The order of the floors comes from their addresses, and reaches no result.
void PostOffice::PrepareDeliveries(Surroundings& surroundings) {
  std::ranges::sort(desk_.deliveries, {}, [](const Delivery& delivery) {
    return std::tuple(delivery.floor, TickOf(delivery.number), delivery.from, delivery.number,
                      delivery.failure);
  });
  absl::btree_set<ContainerKey> wanted;
  for (const Delivery& delivery : desk_.deliveries) {
    if (delivery.handler != nullptr) sleepers_.Wake(delivery.self());
    const ContainerKey container = delivery.floor->contents().container();
    if (IsOnDemand(container)) wanted.insert(container);
  }
  for (const ContainerKey container : wanted) surroundings.Want(container);
}

void PostOffice::Deliver(const Floor& floor, Container& view) {
  for (const Delivery& delivery :
       std::ranges::equal_range(desk_.deliveries, &floor, {}, &Delivery::floor)) {
    Hand(delivery, view);
  }
}

void PostOffice::Hand(const Delivery& delivery, Container& view) {
  const std::optional<Resident> self = desk_.residents.Find(delivery.self());
  if (!self) return;
  const bool despawned = self->presence() == v1::PRESENCE_ENDED || doomed_.contains(self->id());
  if (!delivery.failure) {
    if (despawned && !IsStandIn(*self)) return inboxes_.TurnAway(delivery);
    inboxes_.Accept(delivery);
  }
  if (delivery.handler == nullptr) return;
  handling_ = self->id();
  delivery.handler->call(view, self->table->ColumnsForGame(self->row, 1),
                         EnvelopeOf(delivery, despawned));
  handling_.reset();
}

std::optional<MessageId> PostOffice::Send(const std::optional<Resident>& sender,
                                          const Draft& draft) {
  const bool allowed = sender && IsSound(draft.to) &&
                       (!draft.type.durable || (durable_allowed_ && !sender->kind()->transient));
  const std::optional<MessageId> id = allowed ? outboxes_.Send(*sender, draft) : std::nullopt;
  ++(id ? desk_.counts.sent : desk_.counts.refused);
  return id;
}

void PostOffice::OnDoomed(EntityId id) {
  if (!desk_.deliveries.empty()) doomed_.insert(id);
}

void PostOffice::EndTick() {
  inboxes_.EndTick();
  outboxes_.EndTick();
  for (const EntityId id : desk_.lightened) {
    const std::optional<Resident> resident = desk_.residents.Find(id);
    if (!resident || !IsEmpty(MailboxOf(*resident))) continue;
    desk_.clerk.Discard(*resident);
    if (resident->presence() == v1::PRESENCE_ENDED) Remove(*resident);
  }
  desk_.lightened.clear();
  desk_.deliveries.clear();
  for (Incoming& incoming : incoming_) desk_.spare_posts.Give(std::move(incoming.post));
  incoming_.clear();
  doomed_.clear();
}

void PostOffice::Despawn(const Resident& resident) {
  if (IsEmpty(MailboxOf(resident))) return Remove(resident);
  v1::Traits remains;
  remains.mutable_mailbox()->Swap(resident.EditTraits().mutable_mailbox());
  resident.EditTraits() = std::move(remains);
  Table& table = *resident.table;
  table.EditPosition(resident.row) = resident.WorldPosition();
  Floor& ground = resident.floor().contents().ground();
  table.MoveRow(resident.row, ground.TableFor(table.layout(), v1::PRESENCE_ENDED, resident.id()));
}

void PostOffice::Remove(const Resident& resident) {
  OnVanished(resident.id());
  resident.table->Remove(resident.row);
}

}  // namespace tessera::worker
