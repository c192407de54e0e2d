#include "gateway/shell/visit.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <utility>

#include "common/process/clock.h"
#include "gateway/shell/admission.h"
#include "gateway/shell/connection.h"

namespace tessera::gateway {
namespace {

namespace wire = boost::beast::http;

// Room for the cookies that a browser sends to every port of a host.
constexpr std::size_t kMaxRequestBytes = 16'384;

// A proxy on this machine would make anyone's request look local.
bool IsLocal(const HttpRequest& request) {
  return IsLocalRequest(request[wire::field::host], request[wire::field::origin]) &&
         request.count(wire::field::forwarded) == 0 && request.count("X-Forwarded-For") == 0;
}

// Owned by its pending operation.
class Visit : public std::enable_shared_from_this<Visit> {
 public:
  Visit(Site& site, ByteStream stream) : site_(site), stream_(std::move(stream)) {}

  void Start() {
    EnterLobby();
    parser_.header_limit(kMaxRequestBytes);
    wire::async_read_header(
        stream_, buffer_, parser_,
        [self = shared_from_this()](const ErrorCode& error, auto) { self->OnRequest(error); });
  }

 private:
  void EnterLobby() {
    site_.lobby.Leave(seat_);
    seat_ = site_.lobby.Enter(
        [self = shared_from_this()](Lobby::Eviction eviction) { self->OnEvicted(eviction); },
        Now());
  }

  void OnEvicted(Lobby::Eviction eviction) {
    if (is_answered_) return End();
    if (eviction == Lobby::Eviction::kCrowdedOut) {
      ++site_.stats.refusals["crowded_out"];
      return End();
    }
    is_overdue_ = true;
    ErrorCode ignored;
    stream_.cancel(ignored);
  }

  void OnRequest(const ErrorCode& error) {
    if (!stream_.is_open()) return;
    if (is_overdue_) return Refuse("silent", wire::status::request_timeout, "no request came");
    if (error == wire::error::header_limit || error == wire::error::buffer_overflow) {
      return Refuse("oversized", wire::status::request_header_fields_too_large,
                    "the header is too large");
    }
    if (!error) return Route(parser_.get());
    const bool is_malformed =
        error.category() == make_error_code(wire::error::bad_method).category();
    if (!is_malformed || error == wire::error::end_of_stream) return End();
    Refuse("malformed", wire::status::bad_request, "malformed HTTP: " + error.message());
  }

  void Route(const HttpRequest& request) {
    if (request.method() != wire::verb::get && request.method() != wire::verb::head) {
      response_.set(wire::field::allow, "GET, HEAD");
      return Refuse("malformed", wire::status::method_not_allowed, "this port takes GET and HEAD");
    }
    std::string_view path = request.target();
    path = path.substr(0, path.find('?'));
    if (path.ends_with('/')) path.remove_suffix(1);
    if (path == kWebSocketPath) return Upgrade(request);
    if (const http::Asset* page = http::FindAsset(site_.pages, path)) return Show(*page, request);
    if (!path.empty()) return Refuse("not_found", wire::status::not_found, "no such path");
    response_.set(wire::field::location, "/play");
    Respond(wire::status::found, "");
  }

  void Upgrade(const HttpRequest& request) {
    if (!boost::beast::websocket::is_upgrade(request)) {
      response_.set(wire::field::upgrade, "websocket");
      return Refuse("malformed", wire::status::upgrade_required, "this path takes a WebSocket");
    }
    if (!site_.events.TakesClients()) {
      return Refuse("not_ready", wire::status::service_unavailable,
                    "the gateway has not heard from the orchestrator yet");
    }
    site_.lobby.Leave(seat_);
    std::make_shared<Connection>(site_, std::move(stream_), IsLocal(request))->Accept(request);
  }

  void Show(const http::Asset& page, const HttpRequest& request) {
    for (const auto& [name, value] : http::kAssetHeaders) response_.set(name, value);
    response_.set(wire::field::content_type, page.content_type);
    response_.set(wire::field::etag, page.etag);
    const bool is_cached = http::IsCached(page, request[wire::field::if_none_match]);
    Respond(is_cached ? wire::status::not_modified : wire::status::ok, page.bytes);
  }

  void Refuse(std::string_view cause, wire::status status, const std::string& reason) {
    ++site_.stats.refusals[cause];
    response_.set(wire::field::content_type, "text/plain");
    Respond(status, reason + "\n");
  }

  void Respond(wire::status status, std::string_view body) {
    is_answered_ = true;
    EnterLobby();
    response_.result(status);
    response_.keep_alive(false);
    response_.content_length(body.size());
    if (parser_.get().method() != wire::verb::head && status != wire::status::not_modified) {
      response_.body() = body;
    }
    wire::async_write(stream_, response_, [self = shared_from_this()](ErrorCode error, auto) {
      if (!error) self->stream_.shutdown(ByteStream::shutdown_send, error);
      self->buffer_.clear();
      self->AwaitEnd(error);
    });
  }

  // To close with input unread would reset the connection, and destroy the response on its way.
  void AwaitEnd(const ErrorCode& error) {
    if (error) return End();
    stream_.async_read_some(
        buffer_.prepare(kMaxRequestBytes),
        [self = shared_from_this()](const ErrorCode& outcome, auto) { self->AwaitEnd(outcome); });
  }

  void End() {
    site_.lobby.Leave(seat_);
    ErrorCode ignored;
    stream_.close(ignored);
  }

  Site& site_;
  ByteStream stream_;
  Lobby::Seat seat_{};
  bool is_overdue_ = false;
  bool is_answered_ = false;
  boost::beast::flat_buffer buffer_{kMaxRequestBytes};
  wire::request_parser<wire::empty_body> parser_;
  wire::response<wire::string_body> response_;
};

}  // namespace

void ServeVisit(Site& site, ByteStream stream) {
  std::make_shared<Visit>(site, std::move(stream))->Start();
}

}  // namespace tessera::gateway
