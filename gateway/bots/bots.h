// Runs many real clients on one thread, and measures what they get.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/time.h"
#include "tessera/client/connection.h"

namespace tessera::bots {

// One bot's turn, while it is playing. It returns the command to be timed, if it sent one.
using Behaviour = std::function<std::optional<client::Sequence>(client::Core&)>;

// Strolls by the command `walk`, with a direction in `x` and `z`. Without that, it only watches.
Behaviour Stroller(int number);

struct Plan {
  // The bots are spread over them, and each falls back on the others.
  std::vector<client::GatewayUrl> gateways;
  int count = 0;
  double turns_per_second = 5;
  // One bot in this many decodes its view. The gateway sends the others just as much.
  int decode_every = 1;
  // From when the last has joined to the start of the measurement, and then to its end.
  Duration warm_up{};
  Duration duration{};

  // Each is called once for each bot, by its number from 1.
  std::function<absl::StatusOr<std::string>(int)> ticket_of;
  std::function<Behaviour(int)> behaviour_of = Stroller;

  // Optional: called when the measurement begins and ends, and asked whether to end early.
  std::function<void()> on_start;
  std::function<void()> on_end;
  std::function<bool()> is_interrupted;
};

struct Report {
  // Bots that were welcomed; and those of them that were no longer playing at the end.
  int connected = 0;
  int dropped = 0;
  // How many bots never joined or were dropped, by cause.
  std::map<std::string, int> failures;

  // The rest is of the measurement alone.
  double seconds = 0;
  int resumes = 0;
  // The longest that a bot which resumed went without a frame.
  Duration longest_outage{};
  std::uint64_t commands = 0;
  std::uint64_t rejected = 0;
  std::uint64_t rollbacks = 0;
  // From sending a command to the frame that settles it, or to the end if none does.
  std::optional<Duration> command_p50;
  std::optional<Duration> command_p99;
  // Means over the bots that connected. The bits are those of the messages that they received.
  double frames_per_second = 0;
  double kbit_per_second = 0;
  // Over those that decode.
  double entities_in_view = 0;
};

// Joins, measures, and logs out. It fails only if the plan cannot be begun.
absl::StatusOr<Report> Run(const Plan& plan);

}  // namespace tessera::bots
