#include "worker/mail/mailbox.h"

#include <algorithm>
#include <limits>

namespace tessera::worker {
namespace {

template <typename Entry>
const Entry* Find(const google::protobuf::RepeatedPtrField<Entry>& entries, Correspondent other) {
  const int place = PlaceOf(entries, other);
  const bool found = place < entries.size() && CorrespondentOf(entries[place]) == other;
  return found ? &entries[place] : nullptr;
}

}  // namespace

const v1::Channel* FindChannel(const v1::Mailbox& mailbox, Correspondent to) {
  return Find(mailbox.channels(), to);
}

const v1::Receipt* FindReceipt(const v1::Mailbox& mailbox, Correspondent from) {
  return Find(mailbox.receipts(), from);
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
