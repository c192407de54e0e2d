#include "gateway/bots/bots.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <random>
#include <thread>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "common/process/clock.h"
#include "common/process/open_files.h"
#include "common/status.h"
#include "gateway/bots/bot.h"

namespace tessera::bots {
namespace {

using namespace std::chrono_literals;
using State = client::Core::State;

// The bots sleep between steps, as a game does between frames. To wait on the sockets instead would
// make a gateway on this machine wake them for every frame.
constexpr Duration kStepPeriod = 2ms;
constexpr double kJoinsPerSecond = 1000;
// For the next bot to join, and for all to log out.
constexpr Duration kJoinPatience = 10s;
constexpr Duration kLogoutPatience = 5s;
constexpr std::size_t kSpareFiles = 64;
constexpr double kSharpestTurnRadians = 0.8;

class Swarm {
 public:
  explicit Swarm(const Plan& plan) : plan_(plan) {}

  absl::Status Join() {
    for (int number = 1; number <= plan_.count && !IsInterrupted(); ++number) {
      TESSERA_RETURN_IF_ERROR(Add(number));
      PlayUntil(began_ + FromSeconds(number / kJoinsPerSecond));
    }
    const auto is_joining = [](const Bot& bot) {
      return !bot.has_joined() && bot.state() != State::kEnded;
    };
    while (const auto joining = std::ranges::count_if(bots_, is_joining)) {
      const auto has_gained = [&] { return std::ranges::count_if(bots_, is_joining) < joining; };
      if (!PlayUntil(Now() + kJoinPatience, has_gained)) break;
    }
    return absl::OkStatus();
  }

  void Measure() {
    const auto have_all_ended = [this] { return HaveAllEnded(); };
    if (std::ranges::any_of(bots_, &Bot::has_joined)) {
      PlayUntil(Now() + plan_.warm_up, have_all_ended);
      if (plan_.on_start) plan_.on_start();
      const Instant start = Now();
      tally_.is_on = true;
      PlayUntil(start + plan_.duration, have_all_ended);
      tally_.is_on = false;
      tally_.report.seconds = ToSeconds(Now() - start);
      if (plan_.on_end) plan_.on_end();
    }
    for (const Bot& bot : bots_) {
      tally_.report.connected += static_cast<int>(bot.has_joined());
      if (bot.state() == State::kPlaying) continue;
      tally_.report.dropped += static_cast<int>(bot.has_joined());
      ++tally_.report.failures[bot.Trouble()];
    }
  }

  void Leave() {
    for (Bot& bot : bots_) bot.LogOut();
    const Instant deadline = Now() + kLogoutPatience;
    while (!HaveAllEnded() && Now() < deadline) transport_.Poll(kStepPeriod);
    for (Bot& bot : bots_) bot.GiveUp();
  }

  Report Summarise() const {
    Report report = tally_.report;
    report.command_p50 = tally_.latencies.Quantile(0.5);
    report.command_p99 = tally_.latencies.Quantile(0.99);
    if (tally_.frames == 0) return report;
    const auto frames = static_cast<double>(tally_.frames);
    const double client_seconds = report.connected * report.seconds;
    report.frames_per_second = frames / client_seconds;
    report.kbit_per_second = static_cast<double>(tally_.bytes) * 8 / 1000 / client_seconds;
    const auto decoded = static_cast<double>(std::max<std::uint64_t>(tally_.decoded_frames, 1));
    report.entities_in_view = static_cast<double>(tally_.entities_in_view) / decoded;
    return report;
  }

 private:
  absl::Status Add(int number) {
    client::ConnectionOptions options{.gateways = plan_.gateways, .kind = SessionKind::kBot};
    std::ranges::rotate(options.gateways,
                        options.gateways.begin() + (number - 1) % std::ssize(options.gateways));
    TESSERA_ASSIGN_OR_RETURN(options.ticket, plan_.ticket_of(number));
    bots_.emplace_back(transport_, std::move(options), plan_.behaviour_of(number), tally_);
    if ((number - 1) % plan_.decode_every != 0) bots_.back().IgnoreViews();
    return absl::OkStatus();
  }

  bool IsInterrupted() const { return plan_.is_interrupted && plan_.is_interrupted(); }

  bool HaveAllEnded() const {
    return std::ranges::all_of(bots_, [](const Bot& bot) { return bot.state() == State::kEnded; });
  }

  void PlayUntil(Instant deadline) {
    PlayUntil(deadline, [] { return false; });
  }

  // Returns whether it ended because `is_done`.
  bool PlayUntil(Instant deadline, absl::FunctionRef<bool()> is_done) {
    for (Instant now = Now(); now < deadline && !IsInterrupted(); now = Now()) {
      GiveTurns(now);
      transport_.Poll();
      if (is_done()) return true;
      std::this_thread::sleep_until(now + kStepPeriod);
    }
    return false;
  }

  // They go round the bots evenly. After a stall, each makes up one turn at most.
  void GiveTurns(Instant now) {
    const double rounds = ToSeconds(now - began_) * plan_.turns_per_second;
    const auto due = static_cast<std::int64_t>(rounds * plan_.count);
    for (turns_ = std::max(turns_, due - plan_.count); turns_ < due; ++turns_) {
      const std::size_t index = turns_ % plan_.count;
      if (index < bots_.size()) bots_[index].TakeTurn();
    }
  }

  const Plan& plan_;
  const Instant began_ = Now();
  std::int64_t turns_ = 0;
  Tally tally_;
  client::Transport transport_;
  std::deque<Bot> bots_;
};

}  // namespace

Behaviour Stroller(int number) {
  // Small seeds give alike first numbers, unless they are mixed.
  std::seed_seq seeds{number};
  std::minstd_rand random(seeds);
  const double first_heading = std::uniform_real_distribution(0.0, 2 * std::numbers::pi)(random);
  return [random, heading = first_heading](client::Core& core) mutable {
    heading += std::uniform_real_distribution(-kSharpestTurnRadians, kSharpestTurnRadians)(random);
    return core.Send("walk", {{"x", std::cos(heading)}, {"z", std::sin(heading)}});
  };
}

absl::StatusOr<Report> Run(const Plan& plan) {
  if (plan.gateways.empty() || plan.count < 1 || plan.decode_every < 1) {
    return absl::InvalidArgumentError("a run takes at least one gateway and one bot that decodes");
  }
  if (const std::size_t files = RaiseOpenFileLimit(); files < plan.count + kSpareFiles) {
    return absl::FailedPreconditionError(
        absl::StrCat(plan.count, " bots need more than the ", files,
                     " open files that are allowed; raise the hard limit, or run fewer"));
  }
  Swarm swarm(plan);
  TESSERA_RETURN_IF_ERROR(swarm.Join());
  swarm.Measure();
  swarm.Leave();
  return swarm.Summarise();
}

}  // namespace tessera::bots
