// A stretch of network on loopback that can go silent, as in a partition.
#pragma once

#include <atomic>
#include <filesystem>
#include <list>
#include <string>
#include <thread>

namespace tessera::e2e {

class Proxy {
 public:
  // `target` is 127.0.0.1:PORT, or the path of a Unix socket.
  explicit Proxy(std::string target);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  ~Proxy();

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }

  // A PostgreSQL URL that has a query, redirected to this proxy.
  std::string Through(const std::string& url) const {
    return url + "&host=127.0.0.1&sslmode=disable&port=" + std::to_string(port_);
  }

  // While it is silent nothing passes, not even the news that one end has closed.
  void SetSilent(bool silent);

 private:
  struct Link {
    int client = -1;
    int server = -1;
    std::thread up;
    std::thread down;
  };

  void Accept();
  void Carry(int from, int to) const;

  const std::string target_;
  const int listener_;
  int port_ = 0;
  std::atomic<bool> silent_ = false;
  std::list<Link> links_;
  std::thread acceptor_;
};

}  // namespace tessera::e2e
