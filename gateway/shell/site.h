// What the sockets of one listener share.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/message.hpp>
#include <deque>
#include <memory>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "common/process/acceptor.h"
#include "gateway/shell/listener.h"
#include "gateway/shell/lobby.h"

namespace tessera::gateway {

// The layer that HTTP and WebSocket run on.
using ByteStream = Acceptor::Socket;
using HttpRequest = boost::beast::http::request<boost::beast::http::empty_body>;
using ErrorCode = boost::system::error_code;

class Connection;

struct Site {
  boost::asio::io_context& io;
  const std::span<const http::Asset> pages;
  ClientEvents& events;

  Lobby lobby{kLobbyCapacity};
  absl::flat_hash_map<ClientId, std::shared_ptr<Connection>> clients;
  std::uint64_t last_client = 0;
  // Those that have a message to write, in the order in which they were given it.
  std::deque<std::shared_ptr<Connection>> writers;
  // Those of them that are no longer clients, and not yet in the lobby.
  std::size_t closing_writers = 0;
  ListenerStats stats;
};

}  // namespace tessera::gateway
