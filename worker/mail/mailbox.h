// Reads and edits one entity's mailbox, and keeps its order and totals right.
#pragma once

#include <cstdint>
#include <string>

#include "common/ids.h"
#include "tessera/v1/mail.pb.h"

namespace tessera::worker {

// The other end of a channel or a receipt.
struct Correspondent {
  EntityId id{};
  bool durable = false;

  friend auto operator<=>(const Correspondent&, const Correspondent&) = default;
};

inline Correspondent CorrespondentOf(const v1::Channel& channel) {
  return {EntityId{channel.to()}, channel.durable()};
}
inline Correspondent CorrespondentOf(const v1::Receipt& receipt) {
  return {EntityId{receipt.from()}, receipt.durable()};
}
// For its recipient.
inline Correspondent CorrespondentOf(const v1::Post& post) {
  return {EntityId{post.from()}, post.durable()};
}

// An entity's ticks only rise, even across a rollback, so its letters' numbers do too, and an idle
// mailbox has nothing to remember.
inline constexpr int kLettersInTickBits = 16;
constexpr std::uint64_t FirstNumberIn(Tick tick) { return Raw(tick) << kLettersInTickBits; }
inline Tick TickOf(const v1::Letter& letter) { return Tick{letter.number() >> kLettersInTickBits}; }

// Null if there is none.
const v1::Channel* FindChannel(const v1::Mailbox& mailbox, Correspondent to);
const v1::Receipt* FindReceipt(const v1::Mailbox& mailbox, Correspondent from);
// Made if there is none.
v1::Channel& ChannelTo(v1::Mailbox& mailbox, Correspondent to);
v1::Receipt& ReceiptFrom(v1::Mailbox& mailbox, Correspondent from);

// Gives it its number.
v1::Letter& AddLetter(v1::Mailbox& mailbox, v1::Channel& channel, Tick tick, std::string body);
// Removes a channel's first letters, and the channel if they are all it has. Returns whether any
// is left.
bool RemoveLetters(v1::Mailbox& mailbox, v1::Channel& channel, int count);
void RemoveExpiredReceipts(v1::Mailbox& mailbox, Tick tick);

inline bool IsEmpty(const v1::Mailbox& mailbox) {
  return mailbox.channels().empty() && mailbox.receipts().empty();
}
// It waits to hear from somebody. Receipts that only have to expire do not count.
bool IsUnsettled(const v1::Mailbox& mailbox);
// Of a mailbox that is not empty.
Tick FirstDueIn(const v1::Mailbox& mailbox);

}  // namespace tessera::worker
