// A gRPC server that answers the command line from a script.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::cli {

class FakeOrchestrator {
 public:
  static constexpr const char* kToken = "open-sesame";

  // Each call takes the first answer of its list. The last answer repeats.
  struct Script {
    // Protobuf text of GetStateResponse.
    std::deque<std::string> states = {"world: 'arena' phase: 'running'"};
    std::deque<std::string> exports = {""};
    std::deque<absl::Status> stops = {absl::OkStatus()};
    // Protobuf text of MoveResponse and TakeCensusResponse.
    std::string move;
    std::string census;
    // How a hold and a census end.
    absl::Status refusal;
    // How an export ends.
    absl::Status export_end;
    // Their cursors count from 1. Each call sends one, and breaks off unless it was the last.
    std::vector<std::string> events;
    bool leading = true;
  };

  explicit FakeOrchestrator(Script script);
  ~FakeOrchestrator();

  const std::string& address() const;

  // The calls so far, such as "Hold c1 120".
  std::vector<std::string> calls() const;
  // By the latest caller.
  std::string stated_name() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tessera::cli
