// Finds the worker that has a link's character, by an offer that stands at every worker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "gateway/sessions/messages.h"
#include "gateway/sessions/workers.h"

namespace tessera::gateway {

class Search {
 public:
  // It begins at once.
  Search(std::uint64_t link, const Ticket& ticket, const Hello& hello, Workers& workers,
         Instant now);

  std::uint64_t session() const { return offer_.session(); }
  bool is_login() const { return is_login_; }

  // The character's worker is no longer known. After a handover, the next reports it unasked.
  void Begin(Instant now, bool handed_over);
  // A worker has reported the link, or the link is over.
  void End();

  void Advance(Instant now);
  void OnWorkerReached(Instant now);

  // An ordinal is offered only once the client has shown that it was still there after a worker
  // named it. Otherwise a connection that it gave up while joining could replace its next.
  enum class Step : std::uint8_t {
    kNone,
    kPingClient,
    // The link was attached, and has since been outranked.
    kClose,
  };
  Step OnCounteroffer(const v1::Counteroffer& counteroffer);
  void OnPong(Instant now);

 private:
  void Offer();

  Workers& workers_;
  const bool is_login_;
  v1::Offer offer_;
  // Of the next offers. Nothing while there is no search, or it waits for the client.
  std::optional<Instant> due_;
  std::optional<std::uint64_t> unproven_ordinal_;
  std::size_t rounds_ = 0;
};

}  // namespace tessera::gateway
