#include "worker/mail/post_office.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "worker/mail/placeless.h"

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

std::vector<v1::Post> PostOffice::TakePosts() {
  snapshotted_ = false;
  std::vector<v1::Post> posts;
  for (v1::Post& post : desk_.posts) {
    if (IsConfined(post)) {
      incoming_.push_back({std::move(post), /*confined=*/true});
    } else {
      posts.push_back(std::move(post));
    }
  }
  desk_.posts.clear();
  return posts;
}

bool PostOffice::IsConfined(const v1::Post& post) const {
  return !post.durable() && post.letters().oldest() >= FirstNumberIn(desk_.tick) &&
         desk_.residents.Find(EntityId{post.to()}) && desk_.residents.Find(EntityId{post.from()});
}

void PostOffice::OnVanished(EntityId id) {
  if (is_in_use()) vanished_.Put(id, true);
}

void PostOffice::OnArrived(EntityId id) {
  const std::optional<Resident> resident = desk_.residents.Find(id);
  if (!resident || IsEmpty(MailboxOf(*resident))) return;
  desk_.reminders.Set(id, FirstDueIn(MailboxOf(*resident)));
  if (IsUnsettled(MailboxOf(*resident))) desk_.unsettled.insert(id);
}

void PostOffice::WantUnsettled(Surroundings& surroundings) {
  absl::btree_set<ContainerKey> wanted;
  desk_.counts.waiting = 0;
  absl::erase_if(desk_.unsettled, [&](EntityId id) {
    const std::optional<Resident> resident = desk_.residents.Find(id);
    if (!resident || !IsUnsettled(MailboxOf(*resident))) return true;
    desk_.counts.waiting += MailboxOf(*resident).letters();
    if (IsOnDemand(resident->container())) wanted.insert(resident->container());
    for (const v1::Channel& channel : MailboxOf(*resident).channels()) {
      const EntityId to{channel.to()};
      if (IsPlaceless(to)) wanted.insert(PlacelessContainerOf(to));
    }
    return false;
  });
  for (const ContainerKey container : wanted) surroundings.Want(container);
}

bool PostOffice::TryToRest(OpenContainer& container) {
  bool unsettled = false;
  std::vector<EntityId> ended;
  container.contents.ForEachTable([&](Table& table) {
    for (std::uint32_t row = 0; row < table.size(); ++row) {
      const Resident resident{&table, row};
      if (IsEmpty(MailboxOf(resident))) continue;
      unsettled |= IsUnsettled(MailboxOf(resident));
      if (table.presence() == v1::PRESENCE_ENDED) ended.push_back(resident.id());
    }
  });
  if (unsettled) return false;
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
  std::vector<const Incoming*> letters;
  for (const Incoming& incoming : incoming_) {
    if (incoming.post.has_letters()) {
      letters.push_back(&incoming);
    } else {
      ReadNotice(incoming.post);
    }
  }
  ReviewDue();
  ReadLetters(std::move(letters));
  PrepareDeliveries(surroundings);
}

void PostOffice::ReadNotice(const v1::Post& post) {
  const std::optional<Resident> resident = desk_.residents.Find(EntityId{post.to()});
  const Correspondent from = CorrespondentOf(post);
  if (!resident) {
    // Its sender waits to be told that it is settled.
    if (post.has_answer() && post.durable()) AnswerForVanished(post);
  } else if (post.has_answer()) {
    outboxes_.OnAnswer(*resident, from, post.answer());
  } else if (post.has_settled()) {
    inboxes_.OnSettled(*resident, from, post.settled());
  } else if (post.vanished()) {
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
}

void PostOffice::ReadLetters(std::vector<const Incoming*> posts) {
  std::ranges::sort(posts, {}, [](const Incoming* incoming) {
    const v1::Post& post = incoming->post;
    return std::tuple(post.to(), post.from(), post.durable(), post.letters().after());
  });
  for (const Incoming* incoming : posts) {
    const v1::Post& post = incoming->post;
    if (post.letters().has_addressee()) MakeAddressee(post);
    if (const std::optional<Resident> recipient = desk_.residents.Find(EntityId{post.to()})) {
      inboxes_.OnLetters(*recipient, post, incoming->confined && !snapshotted_);
    } else {
      AnswerForVanished(post);
    }
  }
}

// A placeless entity goes wherever its container does, so one that is not in it does not exist.
void PostOffice::MakeAddressee(const v1::Post& post) {
  const EntityId id{post.to()};
  OpenContainer* home = desk_.residents.FindContainer(PlacelessContainerOf(id));
  if (home == nullptr || desk_.residents.Find(id)) return;
  const v1::PlacelessName& addressee = post.letters().addressee();
  const Layout* layout = desk_.residents.layouts().FindKind(addressee.kind());
  if (layout == nullptr || !layout->kind->placeless) return;
  AddPlaceless(home->contents, id,
               {layout->slot, addressee.name(), layout->kind->default_state.data()});
}

void PostOffice::AnswerForVanished(const v1::Post& post) {
  const EntityId id{post.to()};
  if (vanished_.Find(id)) desk_.AddPost(id, CorrespondentOf(post)).set_vanished(true);
}

// The order of the floors comes from their addresses, and reaches no result.
void PostOffice::PrepareDeliveries(Surroundings& surroundings) {
  std::ranges::sort(desk_.deliveries, {}, [](const Delivery& delivery) {
    return std::tuple(delivery.floor, TickOf(*delivery.letter), delivery.from,
                      delivery.letter->number(), delivery.failure);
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
    if (despawned) return inboxes_.TurnAway(delivery);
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
    resident->EditTraits().clear_mailbox();
    if (resident->presence() == v1::PRESENCE_ENDED) Remove(*resident);
  }
  desk_.lightened.clear();
  desk_.deliveries.clear();
  incoming_.clear();
  doomed_.clear();
}

void PostOffice::Despawn(const Resident& resident) {
  if (IsEmpty(MailboxOf(resident))) return Remove(resident);
  v1::Traits remains;
  remains.mutable_mailbox()->Swap(&EditMailbox(resident));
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
