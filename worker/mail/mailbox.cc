#include "worker/mail/mailbox.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "tessera/message.h"

namespace tessera::worker {
namespace {

static_assert(kMaxOutboxMessages < std::uint64_t{1} << kLettersInTickBits,
              "A tick has a number for every letter that can be sent in it.");

template <typename Entry>
using Entries = google::protobuf::RepeatedPtrField<Entry>;

template <typename Entry>
int PlaceOf(const Entries<Entry>& entries, Correspondent other) {
  const auto is_before = [&](const Entry& entry) { return CorrespondentOf(entry) < other; };
  return std::partition_point(entries.begin(), entries.end(), is_before) - entries.begin();
}

template <typename Entry>
const Entry* Find(const Entries<Entry>& entries, Correspondent other) {
  const int place = PlaceOf(entries, other);
  const bool found = place < entries.size() && CorrespondentOf(entries[place]) == other;
  return found ? &entries[place] : nullptr;
}

template <typename Entry>
Entry& FindOrAdd(Entries<Entry>& entries, Correspondent other) {
  const int place = PlaceOf(entries, other);
  if (place == entries.size() || CorrespondentOf(entries[place]) != other) {
    entries.Add()->set_durable(other.durable);
    std::rotate(entries.pointer_begin() + place, entries.pointer_end() - 1, entries.pointer_end());
  }
  return entries[place];
}

}  // namespace

const v1::Channel* FindChannel(const v1::Mailbox& mailbox, Correspondent to) {
  return Find(mailbox.channels(), to);
}

const v1::Receipt* FindReceipt(const v1::Mailbox& mailbox, Correspondent from) {
  return Find(mailbox.receipts(), from);
}

v1::Channel& ChannelTo(v1::Mailbox& mailbox, Correspondent to) {
  v1::Channel& channel = FindOrAdd(*mailbox.mutable_channels(), to);
  channel.set_to(Raw(to.id));
  return channel;
}

v1::Receipt& ReceiptFrom(v1::Mailbox& mailbox, Correspondent from) {
  v1::Receipt& receipt = FindOrAdd(*mailbox.mutable_receipts(), from);
  receipt.set_from(Raw(from.id));
  return receipt;
}

v1::Letter& AddLetter(v1::Mailbox& mailbox, v1::Channel& channel, Tick tick, std::string body) {
  mailbox.set_last_number(std::max(FirstNumberIn(tick), mailbox.last_number() + 1));
  mailbox.set_letters(mailbox.letters() + 1);
  mailbox.set_bytes(mailbox.bytes() + body.size());
  v1::Letter& letter = *channel.add_letters();
  letter.set_number(mailbox.last_number());
  letter.set_body(std::move(body));
  return letter;
}

bool RemoveLetters(v1::Mailbox& mailbox, v1::Channel& channel, int count) {
  mailbox.set_letters(mailbox.letters() - count);
  for (int index = 0; index < count; ++index) {
    mailbox.set_bytes(mailbox.bytes() - channel.letters(index).body().size());
  }
  if (count < channel.letters_size()) {
    channel.mutable_letters()->DeleteSubrange(0, count);
    return true;
  }
  const int place = PlaceOf(mailbox.channels(), CorrespondentOf(channel));
  mailbox.mutable_channels()->DeleteSubrange(place, 1);
  return false;
}

void RemoveExpiredReceipts(v1::Mailbox& mailbox, Tick tick) {
  Entries<v1::Receipt>& receipts = *mailbox.mutable_receipts();
  int kept = 0;
  for (int index = 0; index < receipts.size(); ++index) {
    if (receipts[index].unsettled() || receipts[index].due_tick() > Raw(tick)) {
      receipts.SwapElements(kept++, index);
    }
  }
  receipts.DeleteSubrange(kept, receipts.size() - kept);
}

bool IsUnsettled(const v1::Mailbox& mailbox) {
  return !mailbox.channels().empty() ||
         std::ranges::any_of(mailbox.receipts(), &v1::Receipt::unsettled);
}

Tick FirstDueIn(const v1::Mailbox& mailbox) {
  std::uint64_t first = std::numeric_limits<std::uint64_t>::max();
  for (const v1::Channel& channel : mailbox.channels()) first = std::min(first, channel.due_tick());
  for (const v1::Receipt& receipt : mailbox.receipts()) first = std::min(first, receipt.due_tick());
  return Tick{first};
}

}  // namespace tessera::worker
