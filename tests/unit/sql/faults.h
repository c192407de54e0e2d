// Writers that can be killed, paused or cut off.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "tests/unit/sql/test_stores.h"

namespace tessera::store {

// A fork of the test, which must have only one thread at that moment. It is killed at the end.
class ChildProcess {
 public:
  // `body` returns whether all went well.
  explicit ChildProcess(const std::function<bool()>& body);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { Kill(); }

  // Whether it stopped itself with SIGSTOP, rather than ended.
  bool AwaitPause();
  // Lets it run to its end, and returns what `body` did.
  bool Resume();
  void Kill();

 private:
  int Wait();

  pid_t pid_;
};

// The network between a client and the shared PostgreSQL server.
class Relay {
 public:
  Relay();
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  std::string Through(const std::string& url) const;

  // While partitioned, connections stay open and nothing passes.
  void SetPartitioned(bool partitioned) { partitioned_ = partitioned; }

  // Closes the clients' ends of the present connections, without the server learning of it.
  void ResetClients();

 private:
  struct Link {
    int client;
    int server;
    bool open = true;
  };

  void Serve();
  void Forward();

  const TemporaryFolder folder_;
  const int listener_;
  std::vector<Link> links_;
  std::atomic<bool> partitioned_ = false;
  std::atomic<bool> resetting_ = false;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace tessera::store
