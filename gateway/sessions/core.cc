#include "gateway/sessions/core.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "common/log.h"
#include "common/status.h"
#include "gateway/sessions/link.h"

namespace tessera::gateway {
namespace {

using namespace std::chrono_literals;

constexpr double kDefaultFrameHz = 30;
// Timeouts and pings are looked at this often, however slow the frames.
constexpr Duration kReviewPeriod = 100ms;
constexpr Duration kHelloTimeout = 5s;
constexpr Duration kJoinTimeout = 30s;
// While some worker is out of reach. Another gateway may reach it before the session expires.
constexpr Duration kJoinTimeoutWhileCutOff = 3s;
constexpr Duration kSilenceTimeout = 15s;
constexpr Duration kSlownessTimeout = 30s;
// For the logout of a client that has not waited for it.
constexpr Duration kLogoutTimeout = 5s;
// A client is pinged once it has been sent nothing for the one, or has sent nothing for the other.
constexpr Duration kQuietBeforePing = 900ms;
constexpr Duration kSilenceBeforePing = 5s;
// A gateway that has itself stood still for this long blames no client, until it has caught up.
constexpr Duration kStall = 1s;
constexpr Duration kTimeToCatchUp = 3s;
// A message costs 1, and 1 more for each 256 bytes.
constexpr double kCostPerSecond = 500;
constexpr double kMostCostAtOnce = 2000;
constexpr double kBytesOfUnitCost = 256;

struct Client {
  Client(ClientId id, std::uint64_t number, Trail trail, Instant now)
      : id(id),
        number(number),
        opened_at(now),
        heard_at(now),
        sent_at(now),
        clear_at(now),
        allowance(kCostPerSecond, kMostCostAtOnce, now),
        trail(std::move(trail)) {}

  const ClientId id;
  // Of its link.
  const std::uint64_t number;
  const Instant opened_at;
  Instant heard_at;
  Instant sent_at;
  Instant clear_at;
  Instant pinged_at{};
  Allowance allowance;
  Trail trail;
  // From its hello on.
  std::optional<Link> link;
  // The connection has gone, and the link stays only to deliver a logout.
  bool hung_up = false;
};

std::optional<Closure> Overdue(const Client& client, Duration join_timeout, Instant now) {
  if (client.hung_up) {
    if (now - client.heard_at > kLogoutTimeout) return Closure{CloseReason::kLinkLost};
  } else if (!client.link) {
    if (now - client.opened_at > kHelloTimeout) {
      return Closure{CloseReason::kSilent, "no hello came"};
    }
  } else if (!client.link->is_attached() && now - client.opened_at > join_timeout) {
    return Closure{CloseReason::kLinkLost, "no worker has brought the character into the world"};
  } else if (now - client.clear_at > kSlownessTimeout) {
    return Closure{CloseReason::kTooSlow};
  } else if (now - client.heard_at > kSilenceTimeout) {
    return Closure{CloseReason::kSilent};
  }
  return std::nullopt;
}

}  // namespace

class Core::State {
 public:
  State(CoreOptions options, Port& port)
      : max_clients_(options.max_clients),
        incarnation_(options.identity.incarnation()),
        port_(port),
        diagnostics_(diagnostics::Role::kGateway, options.began),
        workers_(std::move(options.identity), std::move(options.clock), port) {}

  void OnGuide(const v1::GuideResponse& guide, Instant now) {
    if (guide.revision() < revision_) return;
    revision_ = guide.revision();
    const double frame_hz = guide.players().frame_hz();
    frame_period_ = FromSeconds(1 / (frame_hz > 0 ? frame_hz : kDefaultFrameHz));
    for (const WorkerId worker : workers_.OnGuide(guide)) OnWorkerClosed(worker, now);
    stopping_ = guide.stopping();
    if (stopping_) CloseAll(CloseReason::kWorldStopping, now);
  }

  void OnWorkerOpened(WorkerId worker, Instant now) {
    OnWorkerClosed(worker, now);
    workers_.OnOpened(worker);
  }

  void OnWorker(WorkerId worker, const v1::ServeResponse& message, Instant now) {
    if (message.has_schema()) {
      workers_.OnSchema(worker, message.schema());
      diagnostics_.SetRegistry(message.schema().SerializeAsString());
      ForEachLink([&](Link& link) { link.search().OnWorkerReached(now); });
    }
    const std::shared_ptr<Build> build = workers_.BuildOf(worker);
    if (build == nullptr) return;
    if (message.has_feed()) {
      if (const absl::Status status = build->interest.OnFeed(worker, message.feed());
          !status.ok()) {
        log::Error("a worker's feed is unsound", {{"worker", Raw(worker)}, {"cause", status}});
        OnWorkerClosed(worker, now);
        return workers_.Redial(worker);
      }
    }
    for (const v1::SessionReport& report : message.sessions().reports()) {
      OnReport(worker, report, now);
    }
    for (const v1::Counteroffer& counteroffer : message.sessions().counteroffers()) {
      OnCounteroffer(counteroffer, now);
    }
  }

  void OnWorkerClosed(WorkerId worker, Instant now) {
    workers_.OnClosed(worker);
    ForEachLink([&](Link& link) { link.OnWorkerLost(worker, now); });
  }

  void OnClientOpened(ClientId id, Instant now) {
    const std::uint64_t number = ++last_number_;
    clients_[number] =
        std::make_unique<Client>(id, number, Trail(diagnostics_, incarnation_, number, now), now);
    Client& client = *clients_[number];
    by_id_[id] = &client;
    if (draining_) return Close(client, {CloseReason::kGatewayDraining}, now);
    if (stopping_) return Close(client, {CloseReason::kWorldStopping}, now);
    if (clients_.size() > max_clients_) {
      if (without_hello_.empty()) return Close(client, {CloseReason::kGatewayFull}, now);
      // Connections that show no ticket must not keep players out.
      Close(*clients_.at(*without_hello_.begin()), {CloseReason::kSilent, "no hello came"}, now);
    }
    without_hello_.insert(number);
  }

  void OnClient(ClientId id, std::string_view message, Instant now) {
    Client* client = Find(id);
    if (client == nullptr) return;
    client->heard_at = now;
    if (const std::optional<Closure> closure = Read(*client, message, now)) {
      return Close(*client, *closure, now);
    }
    stirred_.push_back(client->number);
  }

  void OnClientClosed(ClientId id, Instant now) {
    Client* client = Find(id);
    if (client == nullptr) return;
    by_id_.erase(id);
    client->hung_up = true;
    if (!client->link || !client->link->is_logging_out())
      Close(*client, {CloseReason::kLinkLost}, now);
  }

  void Close(ClientId id, CloseReason reason, Instant now) {
    if (Client* client = Find(id)) Close(*client, {reason}, now);
  }

  void Drain(Instant now) {
    draining_ = true;
    CloseAll(CloseReason::kGatewayDraining, now);
  }

  Instant Advance(Instant now) {
    if (now >= next_review_) Review(now);
    for (const std::uint64_t number : stirred_) {
      if (Client* client = FindLinked(number)) client->link->Advance(now);
    }
    stirred_.clear();
    // Commands do not wait for the frames.
    workers_.Flush();
    if (now >= next_frame_) {
      const Instant last = now - next_frame_ < frame_period_ ? next_frame_ : now;
      next_frame_ = last + frame_period_;
      SendFrames(now);
      workers_.GatherSubscriptions();
      workers_.Flush();
    }
    return std::min(next_frame_, next_review_);
  }

  bool is_ready() const { return !workers_.reached().empty() && !draining_ && !stopping_; }

  diagnostics::Recorder& recorder() { return diagnostics_; }

  CoreStats Stats() const {
    CoreStats stats = stats_;
    stats.clients = by_id_.size();
    stats.playing = std::ranges::count_if(by_id_, [](const auto& entry) {
      return entry.second->link && entry.second->link->is_attached();
    });
    stats.workers = workers_.living();
    stats.workers_reached = workers_.reached().size();
    const std::vector<std::shared_ptr<Build>> builds = workers_.Builds();
    if (!builds.empty()) stats.interest = builds.back()->interest.Counters();
    return stats;
  }

 private:
  Client* Find(ClientId id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : found->second;
  }

  Client* FindLinked(std::uint64_t number) const {
    const auto found = clients_.find(number);
    return found != clients_.end() && found->second->link ? found->second.get() : nullptr;
  }

  // Each is then advanced at once.
  void ForEachLink(absl::FunctionRef<void(Link&)> change) {
    for (const auto& [number, client] : clients_) {
      if (!client->link) continue;
      change(*client->link);
      stirred_.push_back(number);
    }
  }

  std::optional<Closure> Read(Client& client, std::string_view bytes, Instant now) {
    ClientMessage message = Decode(bytes);
    if (auto* breach = std::get_if<Breach>(&message)) {
      return Closure{breach->reason, std::move(breach->text)};
    }
    if (!client.allowance.Spend(1 + static_cast<double>(bytes.size()) / kBytesOfUnitCost, now)) {
      return Closure{CloseReason::kFlood, "too many messages"};
    }
    const auto* hello = std::get_if<Hello>(&message);
    if ((hello != nullptr) == client.link.has_value()) {
      return Closure{CloseReason::kMalformed, "a hello comes first, and only once"};
    }
    if (hello != nullptr) return Greet(client, *hello, now);
    const auto* commands = std::get_if<std::vector<SentCommand>>(&message);
    if (commands != nullptr) return client.link->OnCommands(*commands, now);
    client.link->search().OnPong(now);
    return std::nullopt;
  }

  std::optional<Closure> Greet(Client& client, const Hello& hello, Instant now) {
    std::string replacement;
    const absl::StatusOr<Ticket> ticket = port_.CheckTicket(hello.ticket, replacement);
    if (!ticket.ok()) {
      const bool expired = absl::IsDeadlineExceeded(ticket.status());
      return Closure{expired ? CloseReason::kTicketExpired : CloseReason::kBadTicket,
                     MessageOf(ticket.status())};
    }
    if (ticket->character.empty() ||
        std::max(ticket->character.size(), ticket->role.size()) > kMaxTicketNameBytes) {
      return Closure{CloseReason::kBadTicket, "its character has no name, or a name is too long"};
    }
    without_hello_.erase(client.number);
    client.link.emplace(client.number, *ticket, hello, std::move(replacement), workers_, stats_,
                        client.trail, now);
    return std::nullopt;
  }

  void OnReport(WorkerId worker, const v1::SessionReport& report, Instant now) {
    Client* client = FindLinked(report.link());
    if (client == nullptr) {
      if (!report.has_stay()) return;
      v1::Disowning& disowning = *workers_.OrdersFor(worker).add_disowned();
      disowning.set_link(report.link());
      disowning.set_character(report.stay().character());
      disowning.set_patient(true);
      return;
    }
    const std::optional<Closure> closure = client->link->OnReport(worker, report, now);
    if (const auto welcome = client->link->TakeWelcome()) Send(*client, *welcome, now);
    if (closure) return Close(*client, *closure, now);
    if (report.has_stay()) stirred_.push_back(client->number);
  }

  void OnCounteroffer(const v1::Counteroffer& counteroffer, Instant now) {
    Client* client = FindLinked(counteroffer.link());
    if (client == nullptr) return;
    const Search::Step step = client->link->search().OnCounteroffer(counteroffer);
    if (step == Search::Step::kPingClient) Send(*client, EncodePing(), now);
    if (step == Search::Step::kClose) Close(*client, {CloseReason::kReplaced}, now);
  }

  void Send(Client& client, std::string_view message, Instant now) {
    client.sent_at = now;
    if (!client.hung_up) port_.Send(client.id, message);
  }

  void Close(Client& client, const Closure& closure, Instant now) {
    client.trail.OnClosed(closure.reason, now);
    if (client.link) client.link->Release(closure.reason);
    if (!client.hung_up) {
      if (client.link && client.link->WriteFrame(frame_, /*with_view=*/false)) {
        port_.Send(client.id, frame_);
      }
      port_.Send(client.id, EncodeClose(closure.reason, closure.code, closure.text));
      port_.Close(client.id, client::CloseCodeOf(closure.reason), NameOf(closure.reason));
    }
    ++stats_.closes[closure.reason];
    by_id_.erase(client.id);
    without_hello_.erase(client.number);
    clients_.erase(std::uint64_t{client.number});
  }

  void CloseAll(CloseReason reason, Instant now) {
    while (!clients_.empty()) Close(*clients_.begin()->second, {reason}, now);
  }

  void Review(Instant now) {
    if (now - next_review_ > kStall) forgiving_until_ = now + kTimeToCatchUp;
    next_review_ = now + kReviewPeriod;
    for (const auto& build : workers_.Builds()) build->rates.Sweep(now);
    const bool is_cut_off = workers_.reached().size() < std::max<std::size_t>(workers_.living(), 1);
    const Duration join_timeout = is_cut_off ? kJoinTimeoutWhileCutOff : kJoinTimeout;
    std::vector<std::pair<Client*, Closure>> overdue;
    for (const auto& [number, client] : clients_) {
      if (client->link) {
        client->link->Advance(now);
        PingIfDue(*client, now);
      }
      if (now < forgiving_until_) continue;
      if (auto closure = Overdue(*client, join_timeout, now))
        overdue.emplace_back(client.get(), *closure);
    }
    for (const auto& [client, closure] : overdue) Close(*client, closure, now);
  }

  bool IsClear(Client& client, Instant now) {
    if (client.hung_up || !port_.IsClear(client.id)) return false;
    client.clear_at = now;
    return true;
  }

  void PingIfDue(Client& client, Instant now) {
    const bool is_due = now - client.sent_at >= kQuietBeforePing ||
                        now - std::max(client.heard_at, client.pinged_at) >= kSilenceBeforePing;
    if (!is_due || !IsClear(client, now)) return;
    client.pinged_at = now;
    Send(client, EncodePing(), now);
  }

  void SendFrame(Client& client, Instant now) {
    if (!IsClear(client, now)) {
      ++stats_.frames_skipped;
    } else if (client.link->WriteFrame(frame_, /*with_view=*/true)) {
      Send(client, frame_, now);
      ++stats_.frames;
      stats_.frame_bytes += frame_.size();
    }
  }

  // Those that wait to hear of a command go first, since the whole round takes milliseconds.
  void SendFrames(Instant now) {
    const std::vector<std::shared_ptr<Build>> builds = workers_.Builds();
    for (const auto& build : builds) build->interest.BeginFrame(now);
    std::vector<Client*> others;
    for (const auto& [number, client] : clients_) {
      if (!client->link || !client->link->is_attached()) continue;
      client->link->has_settled_more() ? SendFrame(*client, now) : others.push_back(client.get());
    }
    for (Client* client : others) SendFrame(*client, now);
    for (const auto& build : builds) build->interest.EndFrame();
  }

  const std::size_t max_clients_;
  const std::uint64_t incarnation_;
  Port& port_;
  diagnostics::Recorder diagnostics_;
  Workers workers_;
  CoreStats stats_;
  std::uint64_t revision_ = 0;
  bool stopping_ = false;
  bool draining_ = false;

  // By the number of its link.
  absl::btree_map<std::uint64_t, std::unique_ptr<Client>> clients_;
  absl::flat_hash_map<ClientId, Client*> by_id_;
  absl::btree_set<std::uint64_t> without_hello_;
  std::uint64_t last_number_ = 0;
  // Links that may have something for a worker.
  std::vector<std::uint64_t> stirred_;

  Duration frame_period_ = FromSeconds(1 / kDefaultFrameHz);
  Instant next_frame_{};
  Instant next_review_{};
  Instant forgiving_until_{};
  std::string frame_;  // Kept for its memory.
};

Core::Core(CoreOptions options, Port& port)
    : state_(std::make_unique<State>(std::move(options), port)) {}
Core::~Core() = default;

void Core::OnGuide(const v1::GuideResponse& guide, Instant now) { state_->OnGuide(guide, now); }
void Core::OnWorkerOpened(WorkerId worker, Instant now) { state_->OnWorkerOpened(worker, now); }
void Core::OnWorker(WorkerId worker, const v1::ServeResponse& message, Instant now) {
  state_->OnWorker(worker, message, now);
}
void Core::OnWorkerClosed(WorkerId worker, Instant now) { state_->OnWorkerClosed(worker, now); }
void Core::OnClientOpened(ClientId client, Instant now) { state_->OnClientOpened(client, now); }
void Core::OnClient(ClientId client, std::string_view message, Instant now) {
  state_->OnClient(client, message, now);
}
void Core::OnClientClosed(ClientId client, Instant now) { state_->OnClientClosed(client, now); }
void Core::Close(ClientId client, CloseReason reason, Instant now) {
  state_->Close(client, reason, now);
}
void Core::Drain(Instant now) { state_->Drain(now); }
Instant Core::Advance(Instant now) { return state_->Advance(now); }
bool Core::is_ready() const { return state_->is_ready(); }
CoreStats Core::Stats() const { return state_->Stats(); }
diagnostics::Recorder& Core::diagnostics() { return state_->recorder(); }

}  // namespace tessera::gateway
