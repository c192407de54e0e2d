// A stream that reports what is read from it. It lies under Beast, which takes in some frames, such
// as empty fragments, without a word to its caller.
#pragma once

#include <boost/asio/post.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/role.hpp>
#include <functional>
#include <utility>

#include "gateway/shell/site.h"

namespace tessera::gateway {

class MeteredStream : public ByteStream {
 public:
  MeteredStream(ByteStream stream, std::function<void(std::size_t bytes)> on_read)
      : ByteStream(std::move(stream)), on_read_(std::move(on_read)) {}

  // The handler keeps the stream alive.
  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers,  // NOLINT(readability-identifier-naming)
                       Handler&& handler) {
    auto report = [this, handler = std::forward<Handler>(handler)](const ErrorCode& error,
                                                                   std::size_t bytes) mutable {
      if (!error) on_read_(bytes);
      handler(error, bytes);
    };
    ByteStream::async_read_some(buffers, std::move(report));
  }

  // In place of Beast's own, which reads unmetered for as long as the client keeps sending.
  template <typename Handler>
  friend void async_teardown(  // NOLINT(readability-identifier-naming)
      boost::beast::role_type /*role*/, MeteredStream& stream, Handler&& handler) {
    ErrorCode error;
    stream.shutdown(shutdown_send, error);
    boost::asio::post(stream.get_executor(),
                      boost::beast::bind_front_handler(std::forward<Handler>(handler), error));
  }

 private:
  std::function<void(std::size_t)> on_read_;
};

}  // namespace tessera::gateway
