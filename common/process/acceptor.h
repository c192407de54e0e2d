// Listens on a TCP port, and accepts connections on an Asio loop.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <functional>
#include <string>

#include "absl/status/status.h"

namespace tessera {

// For the loop's thread. Destroy it only once the loop has stopped.
class Acceptor {
 public:
  // With the loop's own type of executor, since the general one costs time in every operation.
  using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp,
                                                  boost::asio::io_context::executor_type>;

  // Each socket has TCP_NODELAY.
  Acceptor(boost::asio::io_context& io, std::function<void(Socket)> serve)
      : io_(io), serve_(std::move(serve)), acceptor_(io), pause_(io) {}

  // At HOST:PORT, where port 0 takes a free one. `purpose` follows "cannot listen for" in an error.
  absl::Status Listen(const std::string& host_and_port, const std::string& purpose);
  // New connections are refused from now on.
  void Close();

  // HOST:PORT, with the port that was bound.
  const std::string& address() const { return address_; }

 private:
  void Bind(const boost::asio::ip::tcp::endpoint& endpoint);
  void Accept();
  void Adopt(int descriptor);

  boost::asio::io_context& io_;
  std::function<void(Socket)> serve_;
  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::steady_timer pause_;
  boost::asio::ip::tcp::endpoint endpoint_;
  std::string address_;
};

}  // namespace tessera
