#include "tests/e2e/harness/proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <stdexcept>
#include <utility>
#include <vector>

#include "common/process/address.h"
#include "tests/e2e/harness/must.h"

namespace tessera::e2e {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{256} << 10;

sockaddr_in Loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

// If the connection is refused, so is every use of the socket.
template <typename SocketAddress>
int Connect(int family, const SocketAddress& address) {
  const int descriptor = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::ignore = connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  return descriptor;
}

int Dial(const std::string& target) {
  if (!target.starts_with('/')) return Connect(AF_INET, Loopback(Must(ParseAddress(target)).port));
  sockaddr_un address{.sun_family = AF_UNIX};
  target.copy(address.sun_path, sizeof address.sun_path - 1);
  return Connect(AF_UNIX, address);
}

}  // namespace

Proxy::Proxy(std::string target)
    : target_(std::move(target)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = Loopback(0);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error("the proxy cannot listen");
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] { Accept(); });
}

Proxy::~Proxy() {
  SetSilent(false);
  shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  close(listener_);
  for (Link& link : links_) {
    for (const int end : {link.client, link.server}) shutdown(end, SHUT_RDWR);
    link.up.join();
    link.down.join();
    for (const int end : {link.client, link.server}) close(end);
  }
}

void Proxy::SetSilent(bool silent) {
  silent_ = silent;
  silent_.notify_all();
}

void Proxy::Accept() {
  while (true) {
    const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    if (client < 0) return;
    silent_.wait(true);
    const int server = Dial(target_);
    links_.push_back({client, server, std::thread(&Proxy::Carry, this, client, server),
                      std::thread(&Proxy::Carry, this, server, client)});
  }
}

void Proxy::Carry(int from, int to) const {
  const int on = 1;
  setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  std::vector<char> chunk(kChunkBytes);
  while (true) {
    const ssize_t size = read(from, chunk.data(), chunk.size());
    silent_.wait(true);
    if (size <= 0 || send(to, chunk.data(), size, MSG_NOSIGNAL) != size) break;
  }
  shutdown(to, SHUT_RDWR);
}

}  // namespace tessera::e2e
