// Reads one entity's mailbox. Clerk edits it.
#pragma once

#include <algorithm>
#include <cstdint>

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
constexpr Tick TickOf(std::uint64_t number) { return Tick{number >> kLettersInTickBits}; }
inline Tick TickOf(const v1::Letter& letter) { return TickOf(letter.number()); }

// Where a channel or a receipt is, or would be.
template <typename Entry>
int PlaceOf(const google::protobuf::RepeatedPtrField<Entry>& entries, Correspondent other) {
  const auto is_before = [&](const Entry& entry) { return CorrespondentOf(entry) < other; };
  return std::partition_point(entries.begin(), entries.end(), is_before) - entries.begin();
}

// Null if there is none.
const v1::Channel* FindChannel(const v1::Mailbox& mailbox, Correspondent to);
const v1::Receipt* FindReceipt(const v1::Mailbox& mailbox, Correspondent from);

inline bool IsEmpty(const v1::Mailbox& mailbox) {
  return mailbox.channels().empty() && mailbox.receipts().empty();
}
// It waits to hear from somebody. Receipts that only have to expire do not count.
bool IsUnsettled(const v1::Mailbox& mailbox);
// Of a mailbox that is not empty.
Tick FirstDueIn(const v1::Mailbox& mailbox);

}  // namespace tessera::worker
