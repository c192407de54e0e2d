// Finds out which of several orchestrators leads.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tessera::cli {

struct FoundLeader {
  std::string address;
  // It has lost touch with the store, and no other that answered does better.
  bool in_doubt = false;
};

// Asks them all at once, so that a frozen one holds nothing up while another leads. If none leads,
// UNAUTHENTICATED when one refused the token, or else UNAVAILABLE with each address and its answer.
absl::StatusOr<FoundLeader> SearchForLeader(const std::vector<std::string>& addresses,
                                            const std::string& token);

// "ADDRESS (why)", from the message of a call that did not reach a leader.
std::string DescribeRefusal(const std::string& address, const std::string& message);

}  // namespace tessera::cli
