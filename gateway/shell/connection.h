// One client's WebSocket.
#pragma once

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gateway/sessions/allowance.h"
#include "gateway/shell/metered_stream.h"
#include "gateway/shell/site.h"

namespace tessera::gateway {

// It is among the site's clients from its upgrade until either end closes it, and in the lobby
// before and after.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, ByteStream stream, bool is_local);

  void Accept(const HttpRequest& request);

  // As in Port. No message is empty.
  bool IsClear() const;
  void Send(std::string_view message);
  void Close(std::uint16_t code, std::string_view text);

 private:
  // Starts the writes of the site's first few writers, and comes back for the rest.
  static void TakeTurns(Site& site);

  void EnterLobby();
  void OnAccepted(const ErrorCode& error);
  void Read();
  void OnRead(const ErrorCode& error);
  void CountFragment();
  void CountBytes(std::size_t bytes);
  void AwaitTurn();
  void TakeTurn();
  // The outgoing message, or else the close.
  void Write();
  void OnWritten(const ErrorCode& error);
  void End();

  Site& site_;
  boost::beast::websocket::stream<MeteredStream, /*deflateSupported=*/false> socket_;
  const ClientId id_;
  const bool is_local_;
  bool is_client_ = false;
  Lobby::Seat seat_{};

  boost::beast::flat_buffer incoming_;
  // For what the core never sees: control frames, and the pieces of a message.
  Allowance fragments_;
  // For all that comes on the wire.
  Allowance bytes_;

  // From the wait for a turn to the end of the last write.
  bool is_writing_ = false;
  bool awaits_turn_ = false;
  std::string outgoing_;
  // Seldom used, since the core sends little to a client that is not clear.
  std::list<std::string> later_;
  std::optional<boost::beast::websocket::close_reason> closing_;
};

}  // namespace tessera::gateway
