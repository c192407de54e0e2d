// One connection's hold on a session: where its character is, and what passes between the two.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gateway/sessions/command_queue.h"
#include "gateway/sessions/core.h"
#include "gateway/sessions/search.h"
#include "gateway/sessions/trail.h"

namespace tessera::gateway {

// Why a connection is to be closed.
struct Closure {
  CloseReason reason;
  std::string text = std::string(NameOf(reason));
  // The game's, for a kick.
  std::uint32_t code = 0;
};

class Link {
 public:
  // `number` is known to the workers too. `new_ticket` is for the welcome.
  Link(std::uint64_t number, const Ticket& ticket, const Hello& hello, std::string new_ticket,
       Workers& workers, CoreStats& stats, Trail& trail, Instant now);
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  // Some worker has reported it.
  bool is_attached() const { return build_ != nullptr; }
  bool is_logging_out() const { return is_logging_out_; }
  bool has_settled_more() const { return news_.settles(); }
  Search& search() { return search_; }

  // From the client.
  std::optional<Closure> OnCommands(std::span<const SentCommand> commands, Instant now);

  // From a worker that is reached.
  std::optional<Closure> OnReport(WorkerId worker, const v1::SessionReport& report, Instant now);
  void OnWorkerLost(WorkerId worker, Instant now);

  // To the workers: what is due of its commands and offers.
  void Advance(Instant now);
  // It is over. A session that is not is left for the client to resume.
  void Release(CloseReason reason);

  // To the client. The welcome is there once, when it has just been attached.
  std::optional<std::string> TakeWelcome() { return std::exchange(welcome_, std::nullopt); }
  // False if there is nothing to tell. The view can be had only during its build's frame.
  bool WriteFrame(std::string& frame, bool with_view);

 private:
  struct Unscreened {
    // Nothing for a logout.
    std::optional<std::uint64_t> type;
    std::string record;
  };

  void ScreenCommands(Instant now);
  bool IsLater(const v1::Stay& stay) const;
  void Attach(std::shared_ptr<Build> build, const v1::Stay& stay, Instant now);
  void MoveTo(WorkerId worker, const v1::Stay& stay, Instant now);
  void Settle(const v1::SessionReport& report, Instant now);
  void Look(const v1::Outlook& outlook);
  void ReportIfWarmed();
  std::string_view TypeNameOf(const SentCommand& command) const;

  const std::uint64_t number_;
  const std::string role_;
  const std::string new_ticket_;
  Workers& workers_;
  CoreStats& stats_;
  Trail& trail_;
  Search search_;
  std::deque<Unscreened> unscreened_;
  CommandQueue commands_;
  bool is_logging_out_ = false;
  // A resumed link begins with an empty view. Until this time, a command that names something
  // outside it waits for it to fill, with all that follow.
  Instant view_awaited_until_{};

  // The latest stay to be reported. The worker is kNoWorker once that stay is over or out of reach.
  WorkerId worker_ = kNoWorker;
  EntityId character_{};
  std::uint64_t generation_;
  // Not known before the first.
  std::optional<std::uint64_t> hops_;

  std::shared_ptr<Build> build_;
  ViewerId viewer_{};
  std::optional<std::string> welcome_;
  // Of the latest outlook, until the worker has been told that its view is filled; or 0.
  std::uint64_t passage_tick_ = 0;
  News news_;
  std::uint64_t generation_told_;
  std::uint64_t settled_told_;
};

}  // namespace tessera::gateway
