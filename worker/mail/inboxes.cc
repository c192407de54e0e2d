#include "worker/mail/inboxes.h"

#include <algorithm>

#include "worker/mail/stand_ins.h"

namespace tessera::worker {
namespace {

bool HasEnded(const Resident& resident) {
  return resident.presence() == v1::PRESENCE_ENDED && !IsStandIn(resident);
}

}  // namespace

Inboxes::Intake& Inboxes::IntakeFor(const Resident& recipient, Correspondent from) {
  const bool same_recipient = !intakes_.empty() && intakes_.back().recipient == recipient.id();
  if (same_recipient && intakes_.back().from == from) return intakes_.back();
  if (!same_recipient) receipts_ = MailboxOf(recipient).receipts_size();
  const v1::Receipt* receipt = FindReceipt(MailboxOf(recipient), from);
  if (receipt == nullptr) ++receipts_;
  return intakes_.emplace_back(Intake{.recipient = recipient.id(),
                                      .from = from,
                                      .gone = HasEnded(recipient),
                                      .admitted = receipt == nullptr ? 0 : receipt->last()});
}

void Inboxes::OnLetters(const Resident& recipient, const v1::Post& post, bool confined) {
  if (post.last_tick() < Raw(desk_.tick)) return;
  Intake& intake = IntakeFor(recipient, CorrespondentOf(post));
  intake.confined = confined;
  intake.oldest = std::max(intake.oldest, post.oldest());
  // One receipt is always allowed, so that mail drains however much of it has walked in.
  const bool has_room = receipts_ <= 1 || HasRoomForReceipts(recipient);
  const bool is_full = intake.admitted == 0 && (receipts_ > kMaxReceipts || !has_room);
  if (intake.gone || is_full || recipient.kind() == nullptr || post.after() > intake.admitted) {
    return;
  }
  for (const v1::Letter& letter : post.letters()) {
    const bool expired = !post.durable() && letter.last_tick() < Raw(desk_.tick);
    if (expired || letter.number() <= intake.admitted) continue;
    const internal::MessageDeclaration* type = desk_.types.Of(letter);
    if (type == nullptr) return;
    const internal::Handler* handler =
        IsStandIn(recipient) ? nullptr : FindHandler(type->on_message, recipient.table->key().slot);
    if (handler == nullptr && !has_room) return;
    intake.admitted = letter.number();
    desk_.deliveries.push_back({.floor = &recipient.floor(),
                                .from = intake.from.id,
                                .to = intake.recipient,
                                .number = letter.number(),
                                .letter = &letter,
                                .handler = handler,
                                .intake = intakes_.size() - 1});
  }
}

void Inboxes::Accept(const Delivery& delivery) {
  Intake& intake = intakes_[delivery.intake];
  intake.accepted = delivery.letter->number();
  intake.last_tick = std::max(intake.last_tick, delivery.letter->last_tick());
  if (delivery.handler == nullptr) {
    intake.unhandled.push_back(intake.accepted);
  } else {
    ++desk_.counts.delivered;
  }
}

void Inboxes::EndTick() {
  for (const Intake& intake : intakes_) {
    if (TryWithoutReceipt(intake)) continue;
    const std::optional<Resident> recipient = desk_.residents.Find(intake.recipient);
    if (!recipient) continue;
    if (intake.accepted != 0) WriteReceipt(*recipient, intake);
    Answer(*recipient, intake.from, intake.gone);
  }
  intakes_.clear();
}

bool Inboxes::TryWithoutReceipt(const Intake& intake) {
  if (!intake.confined || intake.gone || intake.accepted == 0 || !intake.unhandled.empty()) {
    return false;
  }
  const std::optional<Resident> sender = desk_.residents.Find(intake.from.id);
  if (sender) outboxes_.Discharge(*sender, {intake.recipient, false}, intake.accepted);
  return sender.has_value();
}

void Inboxes::WriteReceipt(const Resident& recipient, const Intake& intake) {
  Clerk::Edit edit = desk_.clerk.Open(recipient);
  v1::Receipt& receipt = edit.ReceiptFrom(intake.from);
  receipt.set_last(intake.accepted);
  edit.UpdateUnhandled(receipt, intake.oldest, intake.unhandled);
  if (intake.from.durable) {
    receipt.set_unsettled(true);
    desk_.Await(intake.recipient, receipt);
  } else if (intake.last_tick >= receipt.due_tick()) {
    KeepUntil(intake.recipient, receipt, intake.last_tick);
  }
}

void Inboxes::KeepUntil(EntityId recipient, v1::Receipt& receipt, std::uint64_t last_tick) {
  receipt.set_due_tick(desk_.timing.ExpiryAfter(last_tick));
  desk_.reminders.Set(recipient, Tick{receipt.due_tick()});
}

void Inboxes::Answer(const Resident& recipient, Correspondent from, bool gone) {
  const v1::Receipt* receipt = FindReceipt(MailboxOf(recipient), from);
  if (receipt == nullptr && !gone) return;
  v1::Post& answer = desk_.AddPost(recipient.id(), from, v1::Post::ANSWER);
  answer.set_gone(gone);
  if (receipt == nullptr) return;
  answer.set_last(receipt->last());
  *answer.mutable_unhandled() = receipt->unhandled();
}

void Inboxes::OnSettled(const Resident& recipient, Correspondent from, std::uint64_t last) {
  const v1::Receipt* found = FindReceipt(MailboxOf(recipient), from);
  if (found == nullptr || !found->unsettled() || found->last() > last) return;
  Clerk::Edit edit = desk_.clerk.Open(recipient);
  v1::Receipt& receipt = edit.ReceiptFrom(from);
  receipt.clear_unsettled();
  edit.UpdateUnhandled(receipt, receipt.last() + 1, {});
  receipt.clear_waiting_since();
  KeepUntil(recipient.id(), receipt, Raw(desk_.tick) + desk_.timing.lifetime());
}

void Inboxes::Review(const Resident& recipient) {
  const auto is_due = [&](const v1::Receipt& receipt) {
    return receipt.due_tick() <= Raw(desk_.tick);
  };
  if (std::ranges::none_of(MailboxOf(recipient).receipts(), is_due)) return;
  Clerk::Edit edit = desk_.clerk.Open(recipient);
  edit.RemoveExpiredReceipts(desk_.tick);
  desk_.lightened.push_back(recipient.id());
  for (v1::Receipt& receipt : *edit.mailbox().mutable_receipts()) {
    if (!is_due(receipt)) continue;
    desk_.AwaitLonger(receipt);
    Answer(recipient, CorrespondentOf(receipt), HasEnded(recipient));
  }
}

}  // namespace tessera::worker
