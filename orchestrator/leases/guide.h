// Keeps track of the gateways, and of what each has been told about the workers.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/status/status.h"
#include "common/time.h"
#include "orchestrator/leases/port.h"
#include "orchestrator/store/ledger.h"
#include "tessera/v1/gateways.pb.h"

namespace tessera::orchestrator {

// Gateways hold nothing durable, so they are not in the ledger: one is known for as long as its
// stream has heartbeats.
class Guide {
 public:
  static constexpr std::size_t kMaxGateways = 1024;
  static constexpr Duration kUnreachableAfter = std::chrono::seconds(3);
  static constexpr Duration kForgottenAfter = std::chrono::seconds(10);

  struct Gateway {
    bool IsReachable(Instant now) const { return now - heard <= kUnreachableAfter; }

    // The latest. It has no name until the first has come.
    v1::GuideRequest heartbeat;
    Instant opened;
    Instant heard;
    bool is_owed_answer = false;
  };

  // What the shell is to do with its streams.
  struct Errands {
    std::vector<Connection> send_current;
    std::vector<Connection> close;
  };

  // If either fails, the stream has been forgotten, and is to be closed with that status.
  absl::Status OnOpened(Connection connection, Instant now);
  absl::Status OnHeartbeat(Connection connection, const v1::GuideRequest& heartbeat, Instant now);
  void OnClosed(Connection connection) { gateways_.erase(connection); }

  // Brings `current` up to date with a ledger that holds this world.
  void Follow(const v1::WorldSpec& world, const store::Ledger& ledger, bool stopping);
  // Every heartbeat is answered, and every change is sent at once.
  Errands TakeErrands(Instant now);

  // Its switch stands from now on, and its inquiry goes out once.
  void Order(const v1::DiagnosticsOrder& order);
  // The latest from each gateway since the last call, by name.
  std::map<std::string, v1::DiagnosticsAnswer> TakeAnswers() { return std::exchange(answers_, {}); }

  // Nothing until the first Follow.
  const std::optional<v1::GuideResponse>& current() const { return current_; }
  // By name. Of several streams with one name, as just after a restart, the newest counts.
  std::vector<const Gateway*> Gateways() const;

 private:
  void TellAll();

  absl::btree_map<Connection, Gateway> gateways_;
  std::optional<v1::GuideResponse> current_;
  v1::DiagnosticsOrder order_;
  std::map<std::string, v1::DiagnosticsAnswer> answers_;
};

}  // namespace tessera::orchestrator
