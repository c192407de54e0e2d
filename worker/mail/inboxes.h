// The receiving side: lets each letter through once and in order, and answers with a receipt.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "worker/mail/desk.h"
#include "worker/mail/outboxes.h"

namespace tessera::worker {

// A receipt lasts until every transmission of its letters is too old to be accepted. For durable
// ones, which are transmitted for as long as it takes, that time starts when the sender settles.
class Inboxes {
 public:
  // More senders have to wait.
  static constexpr int kMaxReceipts = 65'536;

  Inboxes(Desk& desk, Outboxes& outboxes) : desk_(desk), outboxes_(outboxes) {}

  // Before the game runs.
  // Adds deliveries for the letters that are new. The posts come by recipient, then by
  // correspondent, then by `after`. A confined post is a whole channel of which there is no other
  // copy, anywhere: it needs no receipt if it leaves its sender's mailbox at once.
  void OnLetters(const Resident& recipient, const v1::Post& post, bool confined);
  void OnSettled(const Resident& recipient, Correspondent from, std::uint64_t last);
  // Drops the receipts that have expired, and answers again where that is due.
  void Review(const Resident& recipient);

  // As the game runs, one of these for each of those deliveries.
  void Accept(const Delivery& delivery);
  void TurnAway(const Delivery& delivery) { intakes_[delivery.intake].gone = true; }

  // Writes the receipts, and answers.
  void EndTick();

 private:
  // What one channel has brought in this tick.
  struct Intake {
    EntityId recipient;
    Correspondent from;
    bool confined = false;
    bool gone = false;
    // Numbers of letters: the last that has a receipt or a delivery, the last that was accepted in
    // this tick if any, and the first that the sender still holds.
    std::uint64_t admitted = 0;
    std::uint64_t accepted = 0;
    std::uint64_t oldest = 0;
    std::uint64_t last_tick = 0;
    std::vector<std::uint64_t> unhandled;
  };

  Intake& IntakeFor(const Resident& recipient, Correspondent from);
  bool TryWithoutReceipt(const Intake& intake);
  void WriteReceipt(const Resident& recipient, const Intake& intake);
  void KeepUntil(EntityId recipient, v1::Receipt& receipt, std::uint64_t last_tick);
  void Answer(const Resident& recipient, Correspondent from, bool gone);

  Desk& desk_;
  Outboxes& outboxes_;
  std::vector<Intake> intakes_;
  // Of the latest recipient, with those that this tick may add.
  int receipts_ = 0;
};

}  // namespace tessera::worker
