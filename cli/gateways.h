// The gateways of a local mesh: started, and restarted where their clients will look for them.
#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "cli/supervised.h"
#include "tessera/v1/admin.pb.h"

namespace tessera::cli {

class Gateways {
 public:
  // `command` lacks only a name and an address. They take the ports from `first_port` up, or any
  // free ones if it is 0.
  absl::Status Start(const Command& command, int count, int first_port, Instant now);

  // Restarts those that died, in due course, and forgets those that left. Returns the name of one
  // that refused its configuration.
  std::optional<std::string> Tend(Instant now);

  // Holds each to the port that it has in `state`. True once all are there.
  bool Locate(const v1::GetStateResponse& state);
  // What clients dial, once they are located.
  std::vector<std::string> Urls() const;

  void Signal(int signal) const;
  // For the end, in place of Tend.
  bool HaveAllExited();

 private:
  struct Gateway {
    Supervised process;
    std::string url;
  };

  Command CommandFor(const std::string& name, const std::string& address) const;

  Command command_;
  std::list<Gateway> gateways_;
};

// The page beside a gateway's WebSocket.
std::string PlayUrlOf(const std::string& client_url);

}  // namespace tessera::cli
