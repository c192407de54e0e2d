#include "gateway/bots/bot.h"

#include <algorithm>
#include <utility>

#include "common/process/clock.h"

namespace tessera::bots {

Bot::Bot(client::Transport& transport, client::ConnectionOptions options, Behaviour behaviour,
         Tally& tally)
    : tally_(tally),
      behaviour_(std::move(behaviour)),
      connection_(transport, Heeding(std::move(options))) {}

client::ConnectionOptions Bot::Heeding(client::ConnectionOptions options) {
  options.on_message = [this](std::size_t bytes) { OnMessage(bytes); };
  return options;
}

void Bot::IgnoreViews() {
  decodes_ = false;
  connection_.core().IgnoreViews();
}

void Bot::TakeTurn() {
  TakeNotices();
  if (state() != client::Core::State::kPlaying) return;
  const Instant now = Now();
  const std::optional<client::Sequence> sequence = behaviour_(connection_.core());
  connection_.Flush();
  if (!sequence || !tally_.is_on) return;
  ++tally_.report.commands;
  timed_.push_back({*sequence, now});
}

void Bot::LogOut() {
  connection_.core().LogOut();
  connection_.Flush();
}

void Bot::GiveUp() {
  for (const Timed& command : std::exchange(timed_, {})) tally_.latencies.Add(Now() - command.sent);
}

std::string Bot::Trouble() const {
  if (!connection_.failure().empty()) return "cannot reach a gateway: " + connection_.failure();
  const std::optional<client::Closed>& closed = connection_.core().closed();
  if (!closed) return "no welcome came";
  const std::string reason(NameOf(closed->reason));
  return closed->text.empty() || closed->text == reason ? reason : reason + ": " + closed->text;
}

void Bot::OnMessage(std::size_t bytes) {
  if (tally_.is_on) tally_.bytes += bytes;
  const std::uint64_t frames = connection_.core().frames();
  if (std::exchange(frames_, frames) != frames) return OnFrame(Now());
  // Such as a welcome, which shows that any earlier link has been lost.
  TakeNotices();
}

void Bot::OnFrame(Instant now) {
  const client::Core& core = connection_.core();
  for (; !timed_.empty() && timed_.front().sequence <= core.settled(); timed_.pop_front()) {
    tally_.latencies.Add(now - timed_.front().sent);
  }
  const Duration gap = now - std::exchange(framed_at_, now);
  const bool has_resumed = std::exchange(is_resuming_, false);
  if (!tally_.is_on) return;
  ++tally_.frames;
  if (decodes_) ++tally_.decoded_frames;
  tally_.entities_in_view += core.view().size();
  if (!has_resumed) return;
  ++tally_.report.resumes;
  tally_.report.longest_outage = std::max(tally_.report.longest_outage, gap);
}

void Bot::TakeNotices() {
  for (const client::Notice& notice : connection_.core().TakeNotices()) {
    if (std::holds_alternative<client::Closed>(notice)) is_resuming_ = frames_ > 0;
    if (!tally_.is_on) continue;
    if (std::holds_alternative<client::Rejected>(notice)) ++tally_.report.rejected;
    if (std::holds_alternative<client::RolledBack>(notice)) ++tally_.report.rollbacks;
  }
}

}  // namespace tessera::bots
