// One link's commands, from their arrival until a worker has settled them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "tessera/v1/sessions.pb.h"

namespace tessera::gateway {

class CommandQueue {
 public:
  // For a resume: the client has seen `settled`, and sends those up to `sent` again.
  explicit CommandQueue(std::uint64_t settled = 0, std::uint64_t sent = 0)
      : received_(settled), settled_(settled), exposed_(sent) {}

  std::uint64_t received() const { return received_; }
  std::uint64_t settled() const { return settled_; }
  // Some that a rollback made doubtful are still to be settled.
  bool is_in_doubt() const { return settled_ < doubtful_; }

  // The one after received().
  void Add(v1::Command command);
  // Appends those that the present stay has not been sent. Returns how many an earlier one was.
  std::size_t Forward(v1::Commands& commands);
  bool has_more() const { return !waiting_.empty() && waiting_.back().sequence() > forwarded_; }
  // The character has a new stay, or its worker a new stream.
  void Rewind() { forwarded_ = 0; }
  // Whatever a worker may have seen must not be applied again. The character's last sequence
  // number decides whether each was applied and saved, or is rejected.
  void Doubt() { doubtful_ = exposed_; }
  void Settle(std::uint64_t sequence);

 private:
  std::deque<v1::Command> waiting_;
  std::uint64_t received_;
  std::uint64_t settled_;
  std::uint64_t forwarded_ = 0;
  // The last that any worker may have seen.
  std::uint64_t exposed_;
  std::uint64_t doubtful_ = 0;
};

}  // namespace tessera::gateway
