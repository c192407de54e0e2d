#include "tessera/client/connection.h"

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/steady_timer.hpp>
#include <random>
#include <utility>

#include "gateway/transport/web_socket.h"

namespace tessera::client {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kLongestPoll{4};
constexpr int kHandlersBetweenClockReadings = 32;
// Between two rounds of the gateways. It doubles while none of them gives a welcome.
constexpr milliseconds kShortestPause{50};
constexpr milliseconds kLongestPause{1000};

}  // namespace

struct Transport::Loop {
  boost::asio::io_context io{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{io.get_executor()};
  std::minstd_rand random{std::random_device()()};
};

Transport::Transport() : loop_(std::make_unique<Loop>()) {}
Transport::~Transport() = default;

void Transport::Poll(std::chrono::nanoseconds wait) {
  if (wait.count() > 0) loop_->io.run_one_for(wait);
  const auto deadline = std::chrono::steady_clock::now() + kLongestPoll;
  do {
    for (int count = 0; count < kHandlersBetweenClockReadings; ++count) {
      if (loop_->io.poll_one() == 0) return;
    }
  } while (std::chrono::steady_clock::now() < deadline);
}

// Has one socket after another until the session ends.
class Connection::Dialer final : public std::enable_shared_from_this<Dialer>, WebSocket::Owner {
 public:
  Dialer(Transport::Loop& loop, ConnectionOptions options)
      : loop_(loop),
        options_(std::move(options)),
        core_(options_.ticket, options_.kind),
        timer_(loop.io) {}

  ~Dialer() override {
    if (socket_ != nullptr) socket_->Drop();
  }

  Core& core() { return core_; }
  const std::string& failure() const { return failure_; }

  void Dial() {
    if (options_.gateways.empty()) failure_ = "no gateway was given";
    if (options_.gateways.empty() || core_.state() == Core::State::kEnded) return;
    const GatewayUrl& url = options_.gateways[attempts_++ % options_.gateways.size()];
    socket_ = std::make_shared<WebSocket>(loop_.io, url, static_cast<Owner&>(*this));
    socket_->Open();
    silent_seconds_ = 0;
    After(std::chrono::seconds(1), &Dialer::Watch);
  }

  void Flush() {
    if (!is_open_) return;
    if (core_.state() == Core::State::kDisconnected || core_.state() == Core::State::kEnded) {
      return MoveOn();
    }
    for (std::string& message : core_.TakeOutgoing()) socket_->Send(std::move(message));
  }

 private:
  void OnOpened() override {
    is_open_ = true;
    failure_.clear();
    core_.OnOpened();
    Flush();
  }

  void OnMessage(std::string_view message) override {
    silent_seconds_ = 0;
    core_.OnMessage(message);
    if (core_.state() == Core::State::kPlaying) {
      failures_ = 0;
      pause_ = kShortestPause;
    }
    if (options_.on_message) options_.on_message(message.size());
    Flush();
  }

  void OnEnded(std::uint16_t code, const std::string& cause) override {
    if (!is_open_) failure_ = cause;
    core_.OnClosed(code);
    MoveOn();
  }

  // Silence is counted and not timed, so a game that has not polled for a while blames no gateway.
  void Watch() {
    if (++silent_seconds_ > Core::kSilenceSeconds) return OnEnded(0, "the gateway did not answer");
    After(std::chrono::seconds(1), &Dialer::Watch);
  }

  void MoveOn() {
    is_open_ = false;
    std::exchange(socket_, nullptr)->Drop();
    After(++failures_ % options_.gateways.size() == 0 ? TakePause() : milliseconds(0),
          &Dialer::Dial);
  }

  // Of a random length, so that a gateway's clients do not all come back in one instant.
  milliseconds TakePause() {
    const auto most = std::exchange(pause_, std::min(2 * pause_, kLongestPause)).count();
    return milliseconds(std::uniform_int_distribution(most / 2, most)(loop_.random));
  }

  // In place of any earlier call, even one whose time has come.
  void After(milliseconds delay, void (Dialer::*step)()) {
    timer_.expires_after(delay);
    timer_.async_wait([weak = weak_from_this(), step, number = ++waits_](const auto& /*error*/) {
      const std::shared_ptr<Dialer> self = weak.lock();
      if (self != nullptr && self->waits_ == number) std::invoke(step, self);
    });
  }

  Transport::Loop& loop_;
  const ConnectionOptions options_;
  Core core_;
  std::shared_ptr<WebSocket> socket_;
  bool is_open_ = false;
  int silent_seconds_ = 0;
  std::string failure_;

  std::size_t attempts_ = 0;
  // Since the session was last in play.
  std::size_t failures_ = 0;
  milliseconds pause_ = kShortestPause;
  boost::asio::steady_timer timer_;
  std::uint64_t waits_ = 0;
};

Connection::Connection(Transport& transport, ConnectionOptions options)
    : dialer_(std::make_shared<Dialer>(*transport.loop_, std::move(options))) {
  dialer_->Dial();
}

Connection::~Connection() = default;

Core& Connection::core() { return dialer_->core(); }
const Core& Connection::core() const { return dialer_->core(); }
void Connection::Flush() { dialer_->Flush(); }
const std::string& Connection::failure() const { return dialer_->failure(); }

}  // namespace tessera::client
