// The orchestrator core's only way to act on the world outside it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "orchestrator/store/commands.h"
#include "tessera/v1/control.pb.h"

namespace tessera::orchestrator {

// One stream, of a worker or a gateway.
enum class Connection : std::uint64_t {};

// No call blocks, or calls back into the core before it returns.
class Port {
 public:
  virtual ~Port() = default;

  // Asks for Core::Advance, after the inputs that are already waiting.
  virtual void RequestAdvance() = 0;

  virtual void Send(Connection connection, const v1::AttendResponse& message) = 0;
  // After what has been sent.
  virtual void Close(Connection connection) = 0;

  // Answered by Core::OnApplied, after the change itself has reached Core::OnLedgerChange.
  virtual void Apply(std::vector<store::Command> commands) = 0;

  // Answered by Core::OnProbed.
  virtual void Probe(WorkerId worker, const std::string& address) = 0;
};

}  // namespace tessera::orchestrator
