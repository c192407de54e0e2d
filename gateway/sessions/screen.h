// What a gateway checks of each command: its type, the client's role, its rate, and what it names.
#pragma once

#include <string>
#include <vector>

#include "gateway/interest/interest.h"
#include "gateway/sessions/allowance.h"
#include "gateway/sessions/messages.h"

namespace tessera::gateway {

// For one connection.
class Screen {
 public:
  // `schema` and `interest` outlive it.
  Screen(const v1::Schema& schema, const Interest& interest, ViewerId viewer,
         const std::string& role, Instant now);

  // For any command but a logout.
  Rejection Check(const SentCommand& command, Instant now);

 private:
  struct Type {
    bool is_allowed;
    Allowance rate;
  };

  const v1::Schema& schema_;
  const Interest& interest_;
  const ViewerId viewer_;
  std::vector<Type> types_;
};

}  // namespace tessera::gateway
