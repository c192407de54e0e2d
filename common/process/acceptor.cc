// Asio cannot make a socket close-on-exec as it opens or accepts it, so those two calls are ours.
#include "common/process/acceptor.h"

#include <sys/socket.h>

#include <boost/asio/post.hpp>

#include "common/process/address.h"
#include "common/status.h"

namespace tessera {

using boost::asio::ip::tcp;

absl::Status Acceptor::Listen(const std::string& host_and_port, const std::string& purpose) {
  TESSERA_ASSIGN_OR_RETURN(Address address, ParseAddress(host_and_port));
  try {
    const auto endpoints = tcp::resolver(io_).resolve(address.host, std::to_string(address.port),
                                                      tcp::resolver::numeric_service);
    Bind(endpoints.begin()->endpoint());
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError("cannot listen for " + purpose + " on " + address.ToString() +
                                  ": " + error.code().message());
  }
  address.port = endpoint_.port();
  address_ = address.ToString();
  boost::asio::post(io_, [this] { Accept(); });
  return absl::OkStatus();
}

void Acceptor::Close() {
  boost::system::error_code ignored;
  acceptor_.close(ignored);
}

void Acceptor::Bind(const tcp::endpoint& endpoint) {
  const int descriptor = socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) throw boost::system::system_error(errno, boost::system::system_category());
  acceptor_.assign(endpoint.protocol(), descriptor);
  acceptor_.set_option(tcp::acceptor::reuse_address(true));
  acceptor_.non_blocking(true);
  acceptor_.bind(endpoint);
  acceptor_.listen();
  endpoint_ = acceptor_.local_endpoint();
}

void Acceptor::Accept() {
  if (!acceptor_.is_open()) return;
  const auto again = [this](const auto&... /*error*/) { Accept(); };
  const int descriptor = accept4(acceptor_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
  if (descriptor >= 0) {
    Adopt(descriptor);
    boost::asio::post(io_, again);
  } else if (errno == EAGAIN) {
    acceptor_.async_wait(tcp::acceptor::wait_read, again);
  } else {
    // Most likely the process is out of descriptors, and trying again at once would spin.
    pause_.expires_after(std::chrono::milliseconds(50));
    pause_.async_wait(again);
  }
}

void Acceptor::Adopt(int descriptor) {
  Socket socket(io_);
  boost::system::error_code error;
  socket.assign(endpoint_.protocol(), descriptor, error);
  if (error) {
    close(descriptor);
    return;
  }
  socket.set_option(tcp::no_delay(true), error);
  serve_(std::move(socket));
}

}  // namespace tessera
