// One client of a run, which adds what it gets to the run's tally.
#pragma once

#include <deque>
#include <string>

#include "gateway/bots/bots.h"
#include "gateway/bots/latencies.h"

namespace tessera::bots {

struct Tally {
  // Otherwise nothing is counted, but for the fate of commands that were sent while it was on.
  bool is_on = false;
  Report report;
  Latencies latencies;
  std::uint64_t frames = 0;
  std::uint64_t bytes = 0;
  std::uint64_t decoded_frames = 0;
  // Summed over those.
  std::uint64_t entities_in_view = 0;
};

class Bot {
 public:
  Bot(client::Transport& transport, client::ConnectionOptions options, Behaviour behaviour,
      Tally& tally);

  void IgnoreViews();
  void TakeTurn();
  void LogOut();
  // Counts the commands that are still unsettled, as of now.
  void GiveUp();

  client::Core::State state() const { return connection_.core().state(); }
  bool has_joined() const { return connection_.core().character() != EntityId{}; }
  // Why it is not playing.
  std::string Trouble() const;

 private:
  struct Timed {
    client::Sequence sequence;
    Instant sent;
  };

  client::ConnectionOptions Heeding(client::ConnectionOptions options);
  void OnMessage(std::size_t bytes);
  void OnFrame(Instant now);
  void TakeNotices();

  Tally& tally_;
  const Behaviour behaviour_;
  std::deque<Timed> timed_;
  std::uint64_t frames_ = 0;
  Instant framed_at_{};
  bool is_resuming_ = false;
  bool decodes_ = true;
  client::Connection connection_;
};

}  // namespace tessera::bots
