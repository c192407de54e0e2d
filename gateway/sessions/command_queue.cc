#include "gateway/sessions/command_queue.h"

#include <algorithm>
#include <utility>

#include "tessera/sessions.h"

namespace tessera::gateway {

void CommandQueue::Add(v1::Command command) {
  command.set_sequence(++received_);
  if (received_ > settled_ || command.logout()) waiting_.push_back(std::move(command));
}

std::size_t CommandQueue::Forward(v1::Commands& commands) {
  std::size_t again = 0;
  for (const v1::Command& command : waiting_) {
    if (command.sequence() <= forwarded_) continue;
    v1::Command& copy = *commands.add_commands() = command;
    if (command.sequence() <= doubtful_) copy.set_rejection(Raw(Rejection::kRolledBack));
    if (command.sequence() <= exposed_) ++again;
    forwarded_ = command.sequence();
  }
  exposed_ = std::max(exposed_, forwarded_);
  return again;
}

// A logout waits until the session is over, since a rollback can undo it even once it is settled.
void CommandQueue::Settle(std::uint64_t sequence) {
  settled_ = std::max(settled_, std::min(sequence, exposed_));
  while (!waiting_.empty() && waiting_.front().sequence() <= settled_ &&
         !waiting_.front().logout()) {
    waiting_.pop_front();
  }
}

}  // namespace tessera::gateway
