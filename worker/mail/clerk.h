// Edits mailboxes, and keeps their order and totals right, with those of their container and
// worker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "worker/mail/mailbox.h"
#include "worker/mail/spares.h"
#include "worker/sim/residents.h"

namespace tessera::worker {

inline const v1::Mailbox& MailboxOf(const Resident& resident) {
  return resident.traits().mailbox();
}

// Whether its container and its worker are within their limits on mail.
bool HasRoomForLetters(const Resident& sender);
// The same, with more room, or else full outboxes could never be answered.
bool HasRoomForReceipts(const Resident& recipient);

class Clerk {
 public:
  // One resident's mailbox, for as long as the Resident is good. The entity's next save has its
  // state too, as of the same moment.
  class Edit {
   public:
    Edit(Clerk& clerk, const Resident& resident);

    // For changes that weigh nothing.
    v1::Mailbox& mailbox() { return mailbox_; }

    // Made if there is none.
    v1::Channel& ChannelTo(Correspondent to);
    v1::Receipt& ReceiptFrom(Correspondent from);

    void Address(v1::Channel& channel, const std::string& kind, std::string_view name);
    // Gives it its number.
    v1::Letter& AddLetter(v1::Channel& channel, Tick tick, const std::string& type,
                          std::string_view body);
    // Removes a channel's first letters, and the channel if they are all it has. Returns whether
    // any is left.
    bool RemoveLetters(v1::Channel& channel, int count);

    // Drops the numbers below `oldest`, and appends `more`.
    void UpdateUnhandled(v1::Receipt& receipt, std::uint64_t oldest,
                         std::span<const std::uint64_t> more);
    void RemoveExpiredReceipts(Tick tick);

   private:
    void AddWeight(std::ptrdiff_t bytes);

    Clerk& clerk_;
    Contents& contents_;
    v1::Mailbox& mailbox_;
  };

  Edit Open(const Resident& resident) { return {*this, resident}; }
  // Takes away a mailbox that is empty.
  void Discard(const Resident& resident);

 private:
  v1::Mailbox& MailboxIn(v1::Traits& traits);

  Spares<v1::Mailbox> mailboxes_;
  Spares<v1::Channel> channels_;
  Spares<v1::Letter> letters_;
};

}  // namespace tessera::worker
