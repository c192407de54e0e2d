// One WebSocket to one gateway, from the look-up of its name to its end.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "tessera/client/connection.h"

namespace tessera::client {

// Its pending operations share in owning it.
class WebSocket : public std::enable_shared_from_this<WebSocket> {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;

    virtual void OnOpened() = 0;
    virtual void OnMessage(std::string_view message) = 0;
    // With the close code, or 0 if there was none.
    virtual void OnEnded(std::uint16_t code, const std::string& cause) = 0;
  };

  WebSocket(boost::asio::io_context& io, GatewayUrl url, Owner& owner);

  void Open();
  // Once it has opened.
  void Send(std::string message);
  // The owner hears no more.
  void Drop();

 private:
  using Tcp = boost::asio::ip::tcp;
  using ErrorCode = boost::system::error_code;
  // With the loop's own type of executor, since the general one costs time in every operation.
  using ByteStream = boost::asio::basic_stream_socket<Tcp, boost::asio::io_context::executor_type>;

  // A completion handler that takes the next step, unless there was an error or a Drop.
  auto Then(void (WebSocket::*step)());
  bool CarriesOn(const ErrorCode& error);

  void Upgrade();
  void OnUpgraded();
  void Read();
  void OnRead();
  void Write();
  void OnWritten();

  const GatewayUrl url_;
  // Null after a Drop.
  Owner* owner_;
  Tcp::resolver resolver_;
  boost::beast::websocket::stream<ByteStream, /*deflateSupported=*/false> socket_;
  boost::beast::flat_buffer incoming_;
  // The first is being written. The core bounds them, by its limit on unsettled commands.
  std::deque<std::string> outgoing_;
};

}  // namespace tessera::client
