// The sending side: keeps each letter in its sender's mailbox until it is answered.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "worker/mail/desk.h"

namespace tessera::worker {

// See Container::Send.
struct Draft {
  const internal::MessageDeclaration& type;
  const Addressee& to;
  const void* body;
  std::optional<MessageId> in_reply_to;
};

// A letter that fails leaves its mailbox in the tick that gives it back to the game, so no save or
// handover comes between the two.
class Outboxes {
 public:
  explicit Outboxes(Desk& desk) : desk_(desk) {}

  // Before the game runs.
  void OnAnswer(const Resident& sender, Correspondent from, const v1::Post& answer);
  void OnVanished(const Resident& sender, Correspondent other);
  // Fails the plain letters that are too old, and transmits again what is due.
  void Review(const Resident& sender);

  // Nothing if the outbox is full, or the sender's container or worker has too much mail.
  std::optional<MessageId> Send(const Resident& sender, const Draft& draft);

  // After the game has run.
  // Takes out letters that have been handled, without an answer.
  void Discharge(const Resident& sender, Correspondent to, std::uint64_t last);
  // Transmits the letters of this tick.
  void EndTick();

 private:
  struct Fresh {
    EntityId sender;
    Correspondent to;
  };

  // What has become of a letter.
  struct Fate {
    bool is_known = false;
    std::optional<MessageFailure> failure;
  };

  // Takes letters from the front of a channel for as long as their fate is known. An expired one
  // is unreachable whatever is said of it: its recipient may have skipped it, or forgotten it.
  void Resolve(const Resident& sender, Correspondent to,
               absl::FunctionRef<Fate(const v1::Letter&)> fate_of);
  // False if this build of the game cannot read the letter or its sender.
  bool GiveBack(const Resident& sender, EntityId to, const v1::Letter& letter,
                MessageFailure cause);
  void Transmit(EntityId sender, const v1::Channel& channel, int first);

  Desk& desk_;
  std::vector<Fresh> fresh_;
  // What this tick's deliveries point to.
  std::deque<v1::Letter> given_back_;
};

}  // namespace tessera::worker
