#include "worker/mail/outboxes.h"

#include <algorithm>
#include <string>

namespace tessera::worker {

std::optional<MessageId> Outboxes::Send(const Resident& sender, const Draft& draft) {
  if (MailboxOf(sender).letters() >= kMaxOutboxMessages ||
      MailboxOf(sender).bytes() + draft.type.body_size > kMaxOutboxBytes) {
    return std::nullopt;
  }
  const Correspondent to{draft.to.id(), draft.type.durable};
  v1::Mailbox& mailbox = EditMailbox(sender);
  v1::Channel& channel = ChannelTo(mailbox, to);
  if (channel.letters().empty()) desk_.Await(sender.id(), channel);
  if (channel.letters().empty() || TickOf(*channel.letters().rbegin()) < desk_.tick) {
    fresh_.push_back({sender.id(), to});
  }
  if (const std::optional<std::size_t> kind = draft.to.kind()) {
    channel.mutable_addressee()->set_kind(desk_.game.kinds[*kind].name);
    channel.mutable_addressee()->set_name(draft.to.name());
  }
  v1::Letter& letter = AddLetter(mailbox, channel, desk_.tick,
                                 {static_cast<const char*>(draft.body), draft.type.body_size});
  letter.set_type(draft.type.name);
  letter.set_in_reply_to(Raw(draft.in_reply_to.value_or(MessageId{})));
  if (!to.durable) letter.set_last_tick(Raw(desk_.tick) + desk_.timing.lifetime());
  return MessageId{letter.number()};
}

void Outboxes::EndTick() {
  for (const auto& [id, to] : fresh_) {
    const std::optional<Resident> sender = desk_.residents.Find(id);
    const v1::Channel* channel = sender ? FindChannel(MailboxOf(*sender), to) : nullptr;
    if (channel == nullptr) continue;
    int first = channel->letters_size() - 1;
    while (first > 0 && TickOf(channel->letters(first - 1)) == desk_.tick) --first;
    Transmit(id, *channel, first);
  }
  fresh_.clear();
  given_back_.clear();
}

void Outboxes::Transmit(EntityId sender, const v1::Channel& channel, int first) {
  v1::Post::Letters& post = *desk_.AddPost(sender, CorrespondentOf(channel)).mutable_letters();
  post.mutable_letters()->Add(channel.letters().begin() + first, channel.letters().end());
  post.set_after(first == 0 ? 0 : channel.letters(first - 1).number());
  post.set_oldest(channel.letters(0).number());
  post.set_last_tick(Raw(desk_.tick) + desk_.timing.lifetime());
  if (channel.has_addressee()) *post.mutable_addressee() = channel.addressee();
}

void Outboxes::OnAnswer(const Resident& sender, Correspondent from,
                        const v1::Post::Answer& answer) {
  Resolve(sender, from, [&](const v1::Letter& letter) -> Fate {
    if (letter.number() > answer.last()) return {answer.gone(), MessageFailure::kGone};
    if (!std::ranges::binary_search(answer.unhandled(), letter.number())) return {true};
    return {true, MessageFailure::kNotHandled};
  });
  if (!from.durable || answer.last() == 0) return;
  const v1::Channel* rest = FindChannel(MailboxOf(sender), from);
  if (rest == nullptr || rest->letters(0).number() > answer.last()) {
    desk_.AddPost(sender.id(), from).set_settled(answer.last());
  }
}

void Outboxes::OnVanished(const Resident& sender, Correspondent other) {
  Resolve(sender, other, [](const v1::Letter&) { return Fate{true, MessageFailure::kGone}; });
}

void Outboxes::Discharge(const Resident& sender, Correspondent to, std::uint64_t last) {
  Resolve(sender, to, [&](const v1::Letter& letter) { return Fate{letter.number() <= last}; });
}

void Outboxes::Review(const Resident& sender) {
  std::vector<Correspondent> due;
  for (const v1::Channel& channel : MailboxOf(sender).channels()) {
    if (channel.due_tick() <= Raw(desk_.tick)) due.push_back(CorrespondentOf(channel));
  }
  for (const Correspondent to : due) {
    v1::Channel& channel = ChannelTo(EditMailbox(sender), to);
    desk_.AwaitLonger(channel);
    Transmit(sender.id(), channel, 0);
    if (to.durable) continue;
    Resolve(sender, to, [&](const v1::Letter& letter) {
      return Fate{letter.last_tick() < Raw(desk_.tick), MessageFailure::kUnreachable};
    });
  }
}

void Outboxes::Resolve(const Resident& sender, Correspondent to,
                       absl::FunctionRef<Fate(const v1::Letter&)> fate_of) {
  const v1::Channel* found = FindChannel(MailboxOf(sender), to);
  if (found == nullptr) return;
  int resolved = 0;
  bool answered = false;
  for (const v1::Letter& letter : found->letters()) {
    const auto [is_known, failure] = fate_of(letter);
    if (!is_known || (failure && !GiveBack(sender, to.id, letter, *failure))) break;
    answered |= failure != MessageFailure::kUnreachable;
    ++resolved;
  }
  if (resolved == 0) return;
  v1::Mailbox& mailbox = EditMailbox(sender);
  v1::Channel& channel = ChannelTo(mailbox, to);
  if (!RemoveLetters(mailbox, channel, resolved)) {
    desk_.lightened.push_back(sender.id());
  } else if (answered) {
    desk_.Await(sender.id(), channel);
  }
}

bool Outboxes::GiveBack(const Resident& sender, EntityId to, const v1::Letter& letter,
                        MessageFailure cause) {
  const internal::MessageDeclaration* type = desk_.types.Of(letter);
  if (type == nullptr || sender.kind() == nullptr) return false;
  ++desk_.counts.failed[Raw(cause)];
  const internal::Handler* handler = FindHandler(type->on_undelivered, sender.table->key().slot);
  if (handler == nullptr) return true;
  desk_.deliveries.push_back({.floor = &sender.floor(),
                              .from = sender.id(),
                              .to = to,
                              .letter = &given_back_.emplace_back(letter),
                              .handler = handler,
                              .failure = cause});
  return true;
}

}  // namespace tessera::worker
