#include "gateway/shell/connection.h"

#include <netinet/tcp.h>

#include <boost/asio/post.hpp>
#include <utility>

#include "common/process/clock.h"
#include "tessera/client/protocol.h"

namespace tessera::gateway {
namespace {

namespace websocket = boost::beast::websocket;

constexpr double kFragmentsPerSecond = 200;
constexpr double kMostFragmentsAtOnce = 1000;
// Twice what the core allows in messages. Each read counts for more than its bytes.
constexpr double kBytesPerSecond = 256 << 10;
constexpr double kMostBytesAtOnce = 1 << 20;
constexpr double kBytesOfOneRead = 256;
// What is still on its way at a close is read, or a reset could destroy the reason on its own way.
constexpr double kMostBytesAfterClose = 4 << 20;
// A round of frames takes milliseconds to write, and commands are read between its turns.
constexpr int kWritesInTurn = 64;
// The kernel would otherwise take megabytes of frames for a slow client, all going stale.
constexpr int kMostUnsentBytes = 4096;

}  // namespace

Connection::Connection(Site& site, ByteStream stream, bool is_local)
    : site_(site),
      socket_(std::move(stream), [this](std::size_t bytes) { CountBytes(bytes); }),
      id_(ClientId{++site.last_client}),
      is_local_(is_local),
      fragments_(kFragmentsPerSecond, kMostFragmentsAtOnce, Now()),
      bytes_(kBytesPerSecond, kMostBytesAtOnce, Now()) {
  setsockopt(socket_.next_layer().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT,
             &kMostUnsentBytes, sizeof(kMostUnsentBytes));
  socket_.binary(true);
  socket_.auto_fragment(false);
  // Read has the limit, since Beast would close without the protocol's reason.
  socket_.read_message_max(0);
  socket_.control_callback([this](auto /*type*/, auto /*payload*/) { CountFragment(); });
}

void Connection::EnterLobby() {
  seat_ = site_.lobby.Enter([self = shared_from_this()](Lobby::Eviction) { self->End(); }, Now());
}

void Connection::Accept(const HttpRequest& request) {
  EnterLobby();
  socket_.async_accept(
      request, [self = shared_from_this()](const ErrorCode& error) { self->OnAccepted(error); });
}

void Connection::OnAccepted(const ErrorCode& error) {
  if (error || !socket_.next_layer().is_open()) {
    ++site_.stats.refusals["malformed"];
    return End();
  }
  site_.lobby.Leave(seat_);
  site_.clients[id_] = shared_from_this();
  is_client_ = true;
  site_.events.OnOpened(id_);
  Read();
}

void Connection::Read() {
  if (!is_client_) return;
  socket_.async_read_some(
      incoming_, client::kMaxClientMessageBytes + 1 - incoming_.size(),
      [self = shared_from_this()](const ErrorCode& error, auto) { self->OnRead(error); });
}

void Connection::OnRead(const ErrorCode& error) {
  if (!is_client_) return;
  if (error) return End();
  if (socket_.got_text()) return site_.events.OnBreach(id_, CloseReason::kMalformed);
  if (incoming_.size() > client::kMaxClientMessageBytes) {
    return site_.events.OnBreach(id_, CloseReason::kOversized);
  }
  if (socket_.is_message_done()) {
    site_.stats.received_bytes += incoming_.size();
    const auto* bytes = static_cast<const char*>(incoming_.data().data());
    site_.events.OnMessage(id_, {bytes, incoming_.size()}, is_local_);
    incoming_.clear();
  } else {
    CountFragment();
  }
  Read();
}

void Connection::CountFragment() {
  if (is_client_ && !fragments_.Spend(1, Now())) site_.events.OnBreach(id_, CloseReason::kFlood);
}

void Connection::CountBytes(std::size_t bytes) {
  if (bytes_.Spend(static_cast<double>(bytes) + kBytesOfOneRead, Now())) return;
  if (is_client_) return site_.events.OnBreach(id_, CloseReason::kFlood);
  End();
}

// A lone ping does not count, or each would cost the client the frame that follows it.
bool Connection::IsClear() const {
  return !is_writing_ || (outgoing_.size() == sizeof(client::GatewayMessage) && later_.empty());
}

void Connection::Send(std::string_view message) {
  site_.stats.sent_bytes += message.size();
  if (is_writing_) {
    later_.emplace_back(message);
    return;
  }
  outgoing_ = message;
  AwaitTurn();
}

void Connection::Close(std::uint16_t code, std::string_view text) {
  closing_.emplace(static_cast<websocket::close_code>(code), text);
  is_client_ = false;
  bytes_ = Allowance(/*per_second=*/0, kMostBytesAfterClose, Now());
  if (!is_writing_) AwaitTurn();
  // Not before its turn, or in a drain it could be crowded out with its reason unsent.
  if (awaits_turn_) {
    ++site_.closing_writers;
  } else {
    EnterLobby();
  }
  site_.clients.erase(id_);
}

void Connection::AwaitTurn() {
  is_writing_ = awaits_turn_ = true;
  if (site_.writers.empty()) boost::asio::post(site_.io, [&site = site_] { TakeTurns(site); });
  site_.writers.push_back(shared_from_this());
}

void Connection::TakeTurns(Site& site) {
  for (int count = 0; count < kWritesInTurn && !site.writers.empty(); ++count) {
    site.writers.front()->TakeTurn();
    site.writers.pop_front();
  }
  if (!site.writers.empty()) boost::asio::post(site.io, [&site] { TakeTurns(site); });
}

void Connection::TakeTurn() {
  awaits_turn_ = false;
  if (closing_) {
    --site_.closing_writers;
    EnterLobby();
  }
  Write();
}

void Connection::Write() {
  if (!socket_.is_open() || !socket_.next_layer().is_open()) return End();
  if (outgoing_.empty()) {
    return socket_.async_close(*closing_,
                               [self = shared_from_this()](const ErrorCode&) { self->End(); });
  }
  socket_.async_write(
      boost::asio::buffer(outgoing_),
      [self = shared_from_this()](const ErrorCode& error, auto) { self->OnWritten(error); });
}

void Connection::OnWritten(const ErrorCode& error) {
  if (error) return End();
  outgoing_.clear();
  if (!later_.empty()) {
    outgoing_ = std::move(later_.front());
    later_.pop_front();
  }
  is_writing_ = !outgoing_.empty() || closing_.has_value();
  if (is_writing_) Write();
}

void Connection::End() {
  site_.lobby.Leave(seat_);
  ErrorCode ignored;
  socket_.next_layer().close(ignored);
  if (!std::exchange(is_client_, false)) return;
  site_.clients.erase(id_);
  site_.events.OnClosed(id_);
}

}  // namespace tessera::gateway
