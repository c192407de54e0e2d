#include "gateway/transport/web_socket.h"

#include <boost/asio/connect.hpp>
#include <utility>

namespace tessera::client {

WebSocket::WebSocket(boost::asio::io_context& io, GatewayUrl url, Owner& owner)
    : url_(std::move(url)), owner_(&owner), resolver_(io), socket_(io) {
  socket_.binary(true);
  socket_.auto_fragment(false);
}

auto WebSocket::Then(void (WebSocket::*step)()) {
  return [self = shared_from_this(), step](const ErrorCode& error, const auto&... /*result*/) {
    if (self->CarriesOn(error)) std::invoke(step, self);
  };
}

bool WebSocket::CarriesOn(const ErrorCode& error) {
  if (owner_ != nullptr && error) owner_->OnEnded(socket_.reason().code, error.message());
  return owner_ != nullptr && !error;
}

void WebSocket::Open() {
  const auto connect = [self = shared_from_this()](const ErrorCode& error, const auto& endpoints) {
    if (!self->CarriesOn(error)) return;
    boost::asio::async_connect(self->socket_.next_layer(), endpoints,
                               self->Then(&WebSocket::Upgrade));
  };
  resolver_.async_resolve(url_.host, std::to_string(url_.port), Tcp::resolver::numeric_service,
                          connect);
}

void WebSocket::Upgrade() {
  ErrorCode ignored;
  socket_.next_layer().set_option(Tcp::no_delay(true), ignored);
  const bool is_ipv6 = url_.host.find(':') != std::string::npos;
  const std::string host = is_ipv6 ? "[" + url_.host + "]" : url_.host;
  socket_.async_handshake(host + ":" + std::to_string(url_.port), url_.path,
                          Then(&WebSocket::OnUpgraded));
}

void WebSocket::OnUpgraded() {
  owner_->OnOpened();
  Read();
}

void WebSocket::Read() {
  if (owner_ != nullptr) socket_.async_read(incoming_, Then(&WebSocket::OnRead));
}

void WebSocket::OnRead() {
  owner_->OnMessage({static_cast<const char*>(incoming_.data().data()), incoming_.size()});
  incoming_.clear();
  Read();
}

void WebSocket::Send(std::string message) {
  outgoing_.push_back(std::move(message));
  if (outgoing_.size() == 1) Write();
}

// After a failed write the reading goes on, since the reason for the close may be waiting there.
void WebSocket::Write() {
  socket_.async_write(boost::asio::buffer(outgoing_.front()),
                      [self = shared_from_this()](const ErrorCode& error, std::size_t /*bytes*/) {
                        if (!error) self->OnWritten();
                      });
}

void WebSocket::OnWritten() {
  outgoing_.pop_front();
  if (!outgoing_.empty()) Write();
}

void WebSocket::Drop() {
  owner_ = nullptr;
  resolver_.cancel();
  ErrorCode ignored;
  socket_.next_layer().close(ignored);
}

}  // namespace tessera::client
