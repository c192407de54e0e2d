// Counts Caravans' gold in a store, as of one instant.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

namespace tessera::e2e {

struct PaymentKey {
  std::uint64_t buyer = 0;
  std::uint64_t number = 0;

  friend auto operator<=>(const PaymentKey&, const PaymentKey&) = default;
};

// The names of the workers that have its two ends.
struct PaymentRoute {
  std::string from;
  std::string to;
};

struct SavedGold {
  std::uint64_t travellers = 0;
  std::uint64_t in_purses = 0;
  // Paid, and not yet received.
  std::uint64_t in_outboxes = 0;
  // The payments in outboxes whose buyer and seller are on different workers.
  std::map<PaymentKey, PaymentRoute> crossing;
};

SavedGold ReadSavedGold(const std::string& store_url);

}  // namespace tessera::e2e
