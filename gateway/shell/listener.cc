#include "gateway/shell/listener.h"

#include <utility>

#include "common/process/clock.h"
#include "common/status.h"
#include "gateway/shell/connection.h"
#include "gateway/shell/visit.h"

namespace tessera::gateway {
namespace {

constexpr Duration kLobbyReviewPeriod = std::chrono::milliseconds(250);

class BeastListener final : public Listener {
 public:
  BeastListener(EventLoop& loop, std::span<const http::Asset> pages, ClientEvents& events)
      : site_{.io = loop.io(), .pages = pages, .events = events},
        acceptor_(loop.io(), [this](ByteStream stream) { ServeVisit(site_, std::move(stream)); }) {}

  absl::Status Listen(EventLoop& loop, const std::string& address) {
    TESSERA_RETURN_IF_ERROR(acceptor_.Listen(address, "clients"));
    loop.Every(kLobbyReviewPeriod, [this] { site_.lobby.EvictOverdue(Now()); });
    return absl::OkStatus();
  }

  const std::string& address() const override { return acceptor_.address(); }

  ListenerStats Stats() const override {
    ListenerStats stats = site_.stats;
    stats.sockets = site_.clients.size() + site_.closing_writers + site_.lobby.size();
    return stats;
  }

  void StopAccepting() override { acceptor_.Close(); }

  bool IsClear(ClientId client) const override { return Find(client).IsClear(); }
  void Send(ClientId client, std::string_view message) override { Find(client).Send(message); }
  void Close(ClientId client, std::uint16_t code, std::string_view text) override {
    Find(client).Close(code, text);
  }

 private:
  Connection& Find(ClientId client) const { return *site_.clients.at(client); }

  Site site_;
  Acceptor acceptor_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Start(EventLoop& loop,
                                                          const std::string& address,
                                                          std::span<const http::Asset> pages,
                                                          ClientEvents& events) {
  auto listener = std::make_unique<BeastListener>(loop, pages, events);
  TESSERA_RETURN_IF_ERROR(listener->Listen(loop, address));
  return listener;
}

}  // namespace tessera::gateway
