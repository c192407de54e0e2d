#include "worker/mail/clerk.h"

#include <algorithm>

#include "absl/memory/memory.h"
#include "tessera/message.h"

namespace tessera::worker {
namespace {

static_assert(kMaxOutboxMessages < std::uint64_t{1} << kLettersInTickBits,
              "A tick has a number for every letter that can be sent in it.");

// The most that the numbers and the framing of a letter, a channel or a receipt take.
constexpr std::ptrdiff_t kEntryWeight = 48;
constexpr std::ptrdiff_t kNumberWeight = 10;

std::ptrdiff_t WeightOf(const v1::Letter& letter) {
  return kEntryWeight + std::ssize(letter.type()) + std::ssize(letter.body());
}

// Without its letters.
std::ptrdiff_t WeightOf(const v1::Channel& channel) {
  const v1::PlacelessName& addressee = channel.addressee();
  return kEntryWeight + std::ssize(addressee.kind()) + std::ssize(addressee.name());
}

std::ptrdiff_t WeightOf(const v1::Receipt& receipt) {
  return kEntryWeight + kNumberWeight * receipt.unhandled_size();
}

bool IsMailBelow(const Resident& resident, std::size_t in_container, std::size_t on_worker) {
  const Contents& contents = resident.floor().contents();
  return contents.mail_bytes() < in_container && contents.directory()->mail_bytes < on_worker;
}

template <typename Entry>
Entry& Insert(google::protobuf::RepeatedPtrField<Entry>& entries, int place,
              std::unique_ptr<Entry> entry) {
  entries.UnsafeArenaAddAllocated(entry.release());
  std::rotate(entries.pointer_begin() + place, entries.pointer_end() - 1, entries.pointer_end());
  return entries[place];
}

// No mailbox is on an arena, so the entries are the caller's to keep.
template <typename Entry>
void Extract(google::protobuf::RepeatedPtrField<Entry>& entries, int first, int count,
             Spares<Entry>& spares) {
  for (int index = first; index < first + count; ++index) {
    spares.Give(absl::WrapUnique(&entries[index]));
  }
  entries.UnsafeArenaExtractSubrange(first, count, nullptr);
}

}  // namespace

bool HasRoomForLetters(const Resident& sender) {
  return IsMailBelow(sender, kMaxContainerMailBytes, kMaxWorkerMailBytes);
}

bool HasRoomForReceipts(const Resident& recipient) {
  return IsMailBelow(recipient, kMaxContainerMailBytes * 3 / 2, kMaxWorkerMailBytes * 3 / 2);
}

v1::Mailbox& Clerk::MailboxIn(v1::Traits& traits) {
  if (!traits.has_mailbox()) traits.set_allocated_mailbox(mailboxes_.Take().release());
  return *traits.mutable_mailbox();
}

void Clerk::Discard(const Resident& resident) {
  if (!resident.traits().has_mailbox()) return;
  std::unique_ptr<v1::Mailbox> mailbox(resident.EditTraits().release_mailbox());
  resident.floor().contents().CountMail(-static_cast<std::ptrdiff_t>(mailbox->weight()));
  mailboxes_.Give(std::move(mailbox));
}

Clerk::Edit::Edit(Clerk& clerk, const Resident& resident)
    : clerk_(clerk),
      contents_(resident.floor().contents()),
      mailbox_(clerk.MailboxIn(resident.EditTraits())) {}

// The weight comes from a save, which is not trusted to be right.
void Clerk::Edit::AddWeight(std::ptrdiff_t bytes) {
  bytes = std::max(bytes, -static_cast<std::ptrdiff_t>(mailbox_.weight()));
  mailbox_.set_weight(mailbox_.weight() + bytes);
  contents_.CountMail(bytes);
}

v1::Channel& Clerk::Edit::ChannelTo(Correspondent to) {
  auto& channels = *mailbox_.mutable_channels();
  const int place = PlaceOf(channels, to);
  if (place < channels.size() && CorrespondentOf(channels[place]) == to) return channels[place];
  v1::Channel& channel = Insert(channels, place, clerk_.channels_.Take());
  channel.set_to(Raw(to.id));
  channel.set_durable(to.durable);
  AddWeight(kEntryWeight);
  return channel;
}

v1::Receipt& Clerk::Edit::ReceiptFrom(Correspondent from) {
  auto& receipts = *mailbox_.mutable_receipts();
  const int place = PlaceOf(receipts, from);
  if (place < receipts.size() && CorrespondentOf(receipts[place]) == from) return receipts[place];
  v1::Receipt& receipt = Insert(receipts, place, std::make_unique<v1::Receipt>());
  receipt.set_from(Raw(from.id));
  receipt.set_durable(from.durable);
  AddWeight(kEntryWeight);
  return receipt;
}

void Clerk::Edit::Address(v1::Channel& channel, const std::string& kind, std::string_view name) {
  const std::ptrdiff_t before = WeightOf(channel);
  channel.mutable_addressee()->set_kind(kind);
  channel.mutable_addressee()->mutable_name()->assign(name);
  AddWeight(WeightOf(channel) - before);
}

v1::Letter& Clerk::Edit::AddLetter(v1::Channel& channel, Tick tick, const std::string& type,
                                   std::string_view body) {
  mailbox_.set_last_number(std::max(FirstNumberIn(tick), mailbox_.last_number() + 1));
  mailbox_.set_letters(mailbox_.letters() + 1);
  mailbox_.set_bytes(mailbox_.bytes() + body.size());
  v1::Letter& letter =
      Insert(*channel.mutable_letters(), channel.letters_size(), clerk_.letters_.Take());
  letter.set_number(mailbox_.last_number());
  letter.mutable_type()->assign(type);
  letter.mutable_body()->assign(body);
  AddWeight(WeightOf(letter));
  return letter;
}

bool Clerk::Edit::RemoveLetters(v1::Channel& channel, int count) {
  mailbox_.set_letters(mailbox_.letters() - count);
  for (int index = 0; index < count; ++index) {
    mailbox_.set_bytes(mailbox_.bytes() - channel.letters(index).body().size());
    AddWeight(-WeightOf(channel.letters(index)));
  }
  Extract(*channel.mutable_letters(), 0, count, clerk_.letters_);
  if (!channel.letters().empty()) return true;
  AddWeight(-WeightOf(channel));
  const int place = PlaceOf(mailbox_.channels(), CorrespondentOf(channel));
  Extract(*mailbox_.mutable_channels(), place, 1, clerk_.channels_);
  return false;
}

void Clerk::Edit::UpdateUnhandled(v1::Receipt& receipt, std::uint64_t oldest,
                                  std::span<const std::uint64_t> more) {
  auto& unhandled = *receipt.mutable_unhandled();
  if (unhandled.empty() && more.empty()) return;
  const std::ptrdiff_t before = WeightOf(receipt);
  unhandled.erase(unhandled.begin(), std::ranges::lower_bound(unhandled, oldest));
  unhandled.Add(more.begin(), more.end());
  AddWeight(WeightOf(receipt) - before);
}

void Clerk::Edit::RemoveExpiredReceipts(Tick tick) {
  auto& receipts = *mailbox_.mutable_receipts();
  int kept = 0;
  for (int index = 0; index < receipts.size(); ++index) {
    if (receipts[index].unsettled() || receipts[index].due_tick() > Raw(tick)) {
      receipts.SwapElements(kept++, index);
    } else {
      AddWeight(-WeightOf(receipts[index]));
    }
  }
  receipts.DeleteSubrange(kept, receipts.size() - kept);
}

}  // namespace tessera::worker
