#include "gateway/sessions/search.h"

#include <algorithm>
#include <utility>

namespace tessera::gateway {
namespace {

using namespace std::chrono_literals;

// For a character that is most likely in the world, before more is done to find it.
constexpr Duration kGrace = 250ms;
// Then another worker is asked to want its home.
constexpr Duration kRoundPeriod = 1s;

}  // namespace

Search::Search(std::uint64_t link, const Ticket& ticket, const Hello& hello, Workers& workers,
               Instant now)
    : workers_(workers), is_login_(hello.session == 0), due_(now) {
  offer_.set_link(link);
  offer_.set_character(ticket.character);
  offer_.set_role(ticket.role);
  offer_.set_kind(Raw(hello.kind));
  offer_.set_session(hello.session);
}

void Search::Begin(Instant now, bool handed_over) { due_ = handed_over ? now + kGrace : now; }

void Search::End() {
  due_.reset();
  unproven_ordinal_.reset();
  offer_.set_established(true);
  if (std::exchange(rounds_, 0) == 0) return;
  for (const WorkerId worker : workers_.reached()) {
    workers_.OrdersFor(worker).add_withdrawn(offer_.link());
  }
}

void Search::Advance(Instant now) {
  if (!due_ || now < *due_) return;
  const bool is_likely_home = is_login_ && !offer_.established();
  due_ = now + (++rounds_ == 1 && !is_likely_home ? kGrace : kRoundPeriod);
  Offer();
}

void Search::Offer() {
  const std::vector<WorkerId>& reached = workers_.reached();
  const bool wants_home = rounds_ > 1 || (is_login_ && !offer_.established());
  for (std::size_t index = 0; index < reached.size(); ++index) {
    v1::Offer& offer = *workers_.OrdersFor(reached[index]).add_offers() = offer_;
    offer.set_want_home(wants_home && index == (offer_.link() + rounds_) % reached.size());
  }
}

void Search::OnWorkerReached(Instant now) {
  if (due_) due_ = std::min(*due_, now);
}

Search::Step Search::OnCounteroffer(const v1::Counteroffer& counteroffer) {
  if (counteroffer.offered() != offer_.ordinal() || unproven_ordinal_) return Step::kNone;
  if (offer_.established()) return Step::kClose;
  unproven_ordinal_ = counteroffer.ordinal();
  due_.reset();
  return Step::kPingClient;
}

void Search::OnPong(Instant now) {
  const std::optional<std::uint64_t> ordinal = std::exchange(unproven_ordinal_, std::nullopt);
  if (!ordinal) return;
  offer_.set_ordinal(*ordinal);
  if (is_login_) offer_.set_session(*ordinal);
  due_ = now + kRoundPeriod;
  Offer();
}

}  // namespace tessera::gateway
