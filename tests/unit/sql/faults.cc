#include "tests/unit/sql/faults.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <stdexcept>

namespace tessera::store {
namespace {

constexpr std::chrono::milliseconds kRelayTurn{5};

// `attach` is bind or connect.
int SocketAt(const std::filesystem::path& folder, int (*attach)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  PostgresServer::SocketIn(folder).string().copy(address.sun_path, sizeof address.sun_path - 1);
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (attach(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot use the socket in " + folder.string());
  }
  return descriptor;
}

// False at the end of the stream.
bool Pass(int from, int to) {
  std::array<char, 16384> buffer;
  const ssize_t size = read(from, buffer.data(), buffer.size());
  return size > 0 && send(to, buffer.data(), size, MSG_NOSIGNAL) == size;
}

}  // namespace

ChildProcess::ChildProcess(const std::function<bool()>& body) : pid_(fork()) {
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The child must never return into the test runner, or run its destructors.
  try {
    _exit(body() ? 0 : 1);
  } catch (const std::exception&) {
    _exit(1);
  }
}

bool ChildProcess::AwaitPause() {
  const int status = Wait();
  return WIFSTOPPED(status);
}

bool ChildProcess::Resume() { return pid_ != 0 && kill(pid_, SIGCONT) == 0 && Wait() == 0; }

void ChildProcess::Kill() {
  if (pid_ != 0) kill(pid_, SIGKILL);
  while (pid_ != 0) Wait();
}

int ChildProcess::Wait() {
  int status = 0;
  waitpid(pid_, &status, WUNTRACED);
  if (!WIFSTOPPED(status)) pid_ = 0;
  return status;
}

Relay::Relay() : listener_(SocketAt(folder_.path(), bind)) {
  listen(listener_, SOMAXCONN);
  thread_ = std::thread([this] { Serve(); });
}

Relay::~Relay() {
  stopping_ = true;
  thread_.join();
  for (const Link& link : links_) {
    close(link.client);
    close(link.server);
  }
  close(listener_);
}

std::string Relay::Through(const std::string& url) const {
  return url + "&host=" + folder_.path().string();
}

void Relay::ResetClients() {
  resetting_ = true;
  resetting_.wait(true);
}

void Relay::Serve() {
  while (!stopping_) {
    if (resetting_) {
      for (Link& link : links_) {
        shutdown(link.client, SHUT_RDWR);
        link.open = false;
      }
      resetting_ = false;
      resetting_.notify_all();
    } else if (partitioned_) {
      std::this_thread::sleep_for(kRelayTurn);
    } else {
      Forward();
    }
  }
}

void Relay::Forward() {
  std::vector<pollfd> sockets;
  for (const Link& link : links_) {
    sockets.push_back({.fd = link.open ? link.client : -1, .events = POLLIN});
    sockets.push_back({.fd = link.open ? link.server : -1, .events = POLLIN});
  }
  sockets.push_back({.fd = listener_, .events = POLLIN});
  poll(sockets.data(), sockets.size(), kRelayTurn.count());
  if (partitioned_) return;

  for (std::size_t index = 0; index < links_.size(); ++index) {
    Link& link = links_[index];
    if ((sockets[2 * index].revents != 0 && !Pass(link.client, link.server)) ||
        (sockets[2 * index + 1].revents != 0 && !Pass(link.server, link.client))) {
      shutdown(link.client, SHUT_RDWR);
      shutdown(link.server, SHUT_RDWR);
      link.open = false;
    }
  }
  if (sockets.back().revents != 0) {
    links_.push_back({.client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC),
                      .server = SocketAt(PostgresServer::Shared().folder(), connect)});
  }
}

}  // namespace tessera::store
