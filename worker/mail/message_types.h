// Tells which of the game's messages a letter holds.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "tessera/internal/runtime.h"
#include "tessera/v1/mail.pb.h"

namespace tessera::worker {

class MessageTypes {
 public:
  explicit MessageTypes(std::span<const internal::MessageDeclaration> messages);

  bool empty() const { return by_name_.empty(); }
  // Null if this build of the game cannot read it, which is logged once for each name.
  const internal::MessageDeclaration* Of(const v1::Letter& letter);

 private:
  absl::flat_hash_map<std::string, const internal::MessageDeclaration*> by_name_;
  // Letters tend to come in runs of one type.
  const internal::MessageDeclaration* latest_ = nullptr;
  absl::flat_hash_set<std::string> logged_;
};

// Null if the kind has none.
const internal::Handler* FindHandler(const std::vector<internal::Handler>& handlers,
                                     std::size_t kind);

}  // namespace tessera::worker
