#include "worker/mail/outboxes.h"

#include <algorithm>
#include <string>

namespace tessera::worker {

std::optional<MessageId> Outboxes::Send(const Resident& sender, const Draft& draft) {
  if (MailboxOf(sender).letters() >= kMaxOutboxMessages ||
      MailboxOf(sender).bytes() + draft.type.body_size > kMaxOutboxBytes ||
      !HasRoomForLetters(sender)) {
    return std::nullopt;
  }
  const Correspondent to{draft.to.id(), draft.type.durable};
  Clerk::Edit edit = desk_.clerk.Open(sender);
  v1::Channel& channel = edit.ChannelTo(to);
  if (channel.letters().empty()) desk_.Await(sender.id(), channel);
  if (channel.letters().empty() || TickOf(*channel.letters().rbegin()) < desk_.tick) {
    fresh_.push_back({sender.id(), to});
  }
  if (const std::optional<std::size_t> kind = draft.to.kind()) {
    edit.Address(channel, desk_.game.kinds[*kind].name, draft.to.name());
  }
  v1::Letter& letter = edit.AddLetter(channel, desk_.tick, draft.type.name,
                                      {static_cast<const char*>(draft.body), draft.type.body_size});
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
  v1::Post& post = desk_.AddPost(sender, CorrespondentOf(channel), v1::Post::LETTERS);
  for (int index = first; index < channel.letters_size(); ++index) {
    post.add_letters()->MergeFrom(channel.letters(index));
  }
  post.set_after(first == 0 ? 0 : channel.letters(first - 1).number());
  post.set_oldest(channel.letters(0).number());
  post.set_last_tick(Raw(desk_.tick) + desk_.timing.lifetime());
  if (channel.has_addressee()) *post.mutable_addressee() = channel.addressee();
}

void Outboxes::OnAnswer(const Resident& sender, Correspondent from, const v1::Post& answer) {
  Resolve(sender, from, [&](const v1::Letter& letter) -> Fate {
    if (letter.number() > answer.last()) return {answer.gone(), MessageFailure::kGone};
    if (!std::ranges::binary_search(answer.unhandled(), letter.number())) return {true};
    return {true, MessageFailure::kNotHandled};
  });
  if (!from.durable || answer.last() == 0) return;
  const v1::Channel* rest = FindChannel(MailboxOf(sender), from);
  if (rest == nullptr || rest->letters(0).number() > answer.last()) {
    desk_.AddPost(sender.id(), from, v1::Post::SETTLED).set_last(answer.last());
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
    v1::Channel& channel = desk_.clerk.Open(sender).ChannelTo(to);
    desk_.AwaitLonger(channel);
    Transmit(sender.id(), channel, 0);
    Resolve(sender, to, [](const v1::Letter&) { return Fate{}; });
  }
}

void Outboxes::Resolve(const Resident& sender, Correspondent to,
                       absl::FunctionRef<Fate(const v1::Letter&)> fate_of) {
  const v1::Channel* found = FindChannel(MailboxOf(sender), to);
  if (found == nullptr) return;
  int resolved = 0;
  bool answered = false;
  for (const v1::Letter& letter : found->letters()) {
    const bool expired = !to.durable && letter.last_tick() < Raw(desk_.tick);
    const auto [is_known, failure] =
        expired ? Fate{true, MessageFailure::kUnreachable} : fate_of(letter);
    if (!is_known || (failure && !GiveBack(sender, to.id, letter, *failure))) break;
    answered |= failure != MessageFailure::kUnreachable;
    ++resolved;
  }
  if (resolved == 0) return;
  Clerk::Edit edit = desk_.clerk.Open(sender);
  v1::Channel& channel = edit.ChannelTo(to);
  if (!edit.RemoveLetters(channel, resolved)) {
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
                              .number = letter.number(),
                              .letter = &given_back_.emplace_back(letter),
                              .handler = handler,
                              .failure = cause});
  return true;
}

}  // namespace tessera::worker
