// All sockets live on one thread. Only handlers run elsewhere.
#include "common/http/server.h"

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <limits>
#include <list>
#include <optional>
#include <set>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/synchronization/mutex.h"
#include "common/json.h"
#include "common/process/acceptor.h"
#include "common/process/address.h"
#include "common/process/clock.h"
#include "common/process/event_loop.h"
#include "common/process/token.h"
#include "common/status.h"

namespace tessera::http {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr std::size_t kMaxHeaderBytes = 16'384;
constexpr std::size_t kBufferBytes = 65'536;
constexpr absl::Duration kShutdownGrace = absl::Seconds(1);

struct RunningRoute {
  explicit RunningRoute(Route route) : route(std::move(route)) {}

  Route route;
  EventLoop thread;
};

// Counts the requests that have gone to a handler, and whose responses have yet to leave.
class RequestsInHand {
 public:
  // Such a request keeps the result.
  std::shared_ptr<void> Add() {
    Change(1);
    return {this, [](RequestsInHand* self) { self->Change(-1); }};
  }

  void AwaitNone(absl::Duration timeout) {
    const absl::MutexLock lock(&mutex_);
    mutex_.AwaitWithTimeout(absl::Condition(this, &RequestsInHand::IsEmpty), timeout);
  }

 private:
  bool IsEmpty() const { return count_ == 0; }

  void Change(int by) {
    const absl::MutexLock lock(&mutex_);
    count_ += by;
  }

  absl::Mutex mutex_;
  int count_ = 0;
};

class Connection;

// What a server's connections share. Connections are owned by their pending operations, so the
// order of the members matters: the last of them go with `routes` and `io`.
struct Site {
  ServerOptions options;
  std::atomic<bool> shutting_down = false;
  RequestsInHand in_hand;
  std::set<Connection*> connections;
  asio::io_context io{1};
  std::list<RunningRoute> routes;
};

std::string_view PathOf(std::string_view target) {
  std::string_view path = target.substr(0, target.find('?'));
  if (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

bool Answers(Method method, wire::verb verb) {
  if (method == Method::kPost) return verb == wire::verb::post;
  return verb == wire::verb::get || verb == wire::verb::head;
}

Response TooLarge(const Route& route) {
  return Error(413, "the body is larger than " + std::to_string(route.max_body_bytes) + " bytes");
}

// As google/rpc/code.proto has them.
int HttpStatusOf(absl::StatusCode code) {
  using enum absl::StatusCode;
  switch (code) {
    case kInvalidArgument:
    case kFailedPrecondition:
    case kOutOfRange:
      return 400;
    case kUnauthenticated:
      return 401;
    case kPermissionDenied:
      return 403;
    case kNotFound:
      return 404;
    case kAlreadyExists:
    case kAborted:
      return 409;
    case kResourceExhausted:
      return 429;
    case kCancelled:
      return 499;
    case kUnimplemented:
      return 501;
    case kUnavailable:
      return 503;
    case kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

// Serves one client's requests in turn.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, Acceptor::Socket socket)
      : site_(site), socket_(std::move(socket)), deadline_(site.io) {
    buffer_.reserve(kBufferBytes);
    site_.connections.insert(this);
  }

  ~Connection() { site_.connections.erase(this); }

  void ReadHeader() {
    idle_since_ = Now();
    response_ = {};
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());  // Until the token is checked.
    StartDeadline();
    wire::async_read_header(socket_, buffer_, *parser_, Then(&Connection::OnHeader));
  }

  void Close() {
    ErrorCode ignored;
    socket_.close(ignored);
    site_.connections.erase(this);
  }

  // The end of time while a request is being served. On an open route that is only while its
  // handler runs, so that no stranger can keep a connection by sending or reading slowly.
  Instant idle_since() const { return idle_since_; }

 private:
  using Step = void (Connection::*)(const ErrorCode&);

  // One handler type for every step, so that each of Beast's operations is compiled once.
  struct Continuation {
    void operator()(const ErrorCode& error, std::size_t /*bytes*/) const {
      std::invoke(step, self, error);
    }
    std::shared_ptr<Connection> self;
    Step step;
  };

  Continuation Then(Step step) { return {shared_from_this(), step}; }

  void StartDeadline() {
    deadline_.expires_after(site_.options.timeout);
    deadline_.async_wait([weak = weak_from_this()](const ErrorCode& error) {
      if (const auto self = weak.lock(); self && !error) self->Close();
    });
  }

  void OnHeader(const ErrorCode& error) {
    if (error) return OnUnreadable(error);
    if (std::optional<Response> refusal = Admit()) return Respond(*std::move(refusal));
    if (HasPresentedToken()) idle_since_ = Instant::max();
    if (route_->route.method == Method::kGet || parser_->is_done()) return Dispatch({});
    StartDeadline();
    if (!boost::beast::iequals(parser_->get()[wire::field::expect], "100-continue")) {
      return ReadBody({});
    }
    response_.result(wire::status::continue_);
    wire::async_write(socket_, response_, Then(&Connection::ReadBody));
  }

  // Of a request that has been admitted.
  bool HasPresentedToken() const { return route_->route.access == Access::kToken; }

  // Chooses the route, or refuses the request on its header alone.
  std::optional<Response> Admit() {
    const auto& request = parser_->get();
    const std::string_view path = PathOf(request.target());
    const bool is_api = path.starts_with("/api/");
    route_ = nullptr;
    std::string allowed;
    for (RunningRoute& candidate : site_.routes) {
      if (candidate.route.path != path) continue;
      if (Answers(candidate.route.method, request.method())) route_ = &candidate;
      if (!allowed.empty()) allowed += ", ";
      allowed += candidate.route.method == Method::kGet ? "GET, HEAD" : "POST";
    }
    if (route_ != nullptr ? route_->route.access == Access::kToken : is_api) {
      if (!PresentsToken(request[wire::field::authorization], site_.options.token)) {
        return Error(401, "send the operator token as \"Authorization: Bearer TOKEN\"");
      }
      if (site_.shutting_down) return Error(503, "the server is shutting down");
    }
    if (route_ == nullptr) {
      // The telemetry format answers 405 to a GET of an unknown /api/ path, and 404 to a POST.
      const bool wrong_method = is_api && request.method() != wire::verb::post;
      if (allowed.empty() && !wrong_method) return Error(404, "no such path");
      response_.set(wire::field::allow, allowed);
      return Error(405, allowed.empty() ? "no such path" : "this path takes " + allowed);
    }
    const Route& route = route_->route;
    if (parser_->content_length().value_or(0) > route.max_body_bytes) return TooLarge(route);
    return std::nullopt;
  }

  void ReadBody(const ErrorCode& error) {
    if (error) return;
    parser_->body_limit(route_->route.max_body_bytes);
    wire::async_read(socket_, buffer_, *parser_, Then(&Connection::OnBody));
  }

  void OnBody(const ErrorCode& error) {
    if (error == wire::error::body_limit) return Respond(TooLarge(route_->route));
    if (error) return OnUnreadable(error);
    Dispatch({.body = std::move(parser_->get().body())});
  }

  void OnUnreadable(const ErrorCode& error) {
    if (error == wire::error::header_limit) return Respond(Error(431, "the header is too large"));
    const bool malformed = error.category() == make_error_code(wire::error::bad_method).category();
    if (malformed && error != wire::error::end_of_stream) {
      Respond(Error(400, "malformed HTTP: " + error.message()));
    }
  }

  void AddOrigin(Request& request) const {
    for (const auto& field : parser_->get()) {
      request.headers.emplace_back(absl::AsciiStrToLower(std::string(field.name_string())),
                                   std::string(field.value()));
    }
    ErrorCode error;
    const tcp::endpoint peer = socket_.remote_endpoint(error);
    if (!error) request.peer = Address{peer.address().to_string(), peer.port()}.ToString();
  }

  void Dispatch(Request request) {
    deadline_.cancel();
    idle_since_ = Instant::max();
    AddOrigin(request);
    in_hand_ = site_.in_hand.Add();
    route_->thread.Post([self = shared_from_this(), request = std::move(request)]() mutable {
      asio::io_context& io = self->site_.io;
      Response response;
      if (!io.stopped()) response = self->route_->route.handler(std::move(request));
      // The reference goes back too, so that the connection is never destroyed on this thread.
      asio::post(io, [self = std::move(self), response = std::move(response)]() mutable {
        if (!self->HasPresentedToken()) self->idle_since_ = Now();
        self->Respond(std::move(response));
      });
    });
  }

  void Respond(Response response) {
    const auto& request = parser_->get();
    if (parser_->is_header_done()) response_.version(request.version());
    response_.result(response.status);
    response_.set(wire::field::content_type, response.content_type);
    response_.set(wire::field::cache_control, "no-store");
    response_.set("X-Content-Type-Options", "nosniff");
    if (response.status == 401) response_.set(wire::field::www_authenticate, "Bearer");
    for (const auto& [name, value] : response.headers) response_.set(name, value);
    response_.keep_alive(parser_->is_done() && request.keep_alive());
    // In a 304 it would have to be the length of what the client has cached.
    if (response.status != 304) response_.content_length(response.body.size());
    if (request.method() != wire::verb::head) response_.body() = std::move(response.body);
    StartDeadline();
    wire::async_write(socket_, response_, Then(&Connection::OnResponded));
  }

  void OnResponded(const ErrorCode& error) {
    in_hand_.reset();
    if (error) return;
    if (response_.keep_alive()) return ReadHeader();
    idle_since_ = Now();
    ErrorCode shutdown_error;
    socket_.shutdown(tcp::socket::shutdown_send, shutdown_error);
    buffer_.clear();
    DiscardInput(shutdown_error);
  }

  // Closing a socket with unread input resets it, which would destroy the response on its way to a
  // client that is still sending a refused body.
  void DiscardInput(const ErrorCode& error) {
    if (error) return;
    socket_.async_read_some(buffer_.prepare(kBufferBytes), Then(&Connection::DiscardInput));
  }

  Site& site_;
  Acceptor::Socket socket_;
  asio::steady_timer deadline_;
  Instant idle_since_;
  boost::beast::flat_buffer buffer_{kBufferBytes};
  std::optional<wire::request_parser<wire::string_body>> parser_;
  RunningRoute* route_ = nullptr;
  std::shared_ptr<void> in_hand_;
  wire::response<wire::string_body> response_;
};

class Listener final : public Server {
 public:
  explicit Listener(ServerOptions options) : site_{.options = std::move(options)} {}

  ~Listener() override {
    site_.in_hand.AwaitNone(kShutdownGrace);
    site_.io.stop();
    if (thread_.joinable()) thread_.join();
  }

  absl::Status Listen() {
    TESSERA_RETURN_IF_ERROR(acceptor_.Listen(site_.options.address, "HTTP"));
    for (Route& route : site_.options.routes) site_.routes.emplace_back(std::move(route));
    thread_ = std::thread([this] { site_.io.run(); });
    return absl::OkStatus();
  }

  const std::string& address() const override { return acceptor_.address(); }
  void BeginShutdown() override { site_.shutting_down = true; }

 private:
  void Serve(Acceptor::Socket socket) {
    if (MakeRoom()) std::make_shared<Connection>(site_, std::move(socket))->ReadHeader();
  }

  bool MakeRoom() {
    if (site_.connections.size() < site_.options.max_connections) return true;
    const auto idlest = std::ranges::min_element(site_.connections, {}, &Connection::idle_since);
    if (idlest == site_.connections.end() || (*idlest)->idle_since() == Instant::max()) {
      return false;
    }
    (*idlest)->Close();
    return true;
  }

  Site site_;
  Acceptor acceptor_{site_.io, [this](Acceptor::Socket socket) { Serve(std::move(socket)); }};
  std::thread thread_;
};

}  // namespace

std::string_view Request::Header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
  return found == headers.end() ? std::string_view() : found->second;
}

Response Json(std::string json) { return {.body = std::move(json)}; }

Response Error(int status, std::string_view message) {
  JsonWriter json;
  json.BeginObject().Key("ok").Bool(false).Key("error").String(message).EndObject();
  return {.status = status, .body = json.Take()};
}

Response Error(const absl::Status& status) {
  JsonWriter json;
  json.BeginObject().Key("ok").Bool(false);
  json.Key("code").String(absl::StatusCodeToString(status.code()));
  json.Key("error").String(MessageOf(status)).EndObject();
  return {.status = HttpStatusOf(status.code()), .body = json.Take()};
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(ServerOptions options) {
  auto listener = std::make_unique<Listener>(std::move(options));
  TESSERA_RETURN_IF_ERROR(listener->Listen());
  return listener;
}

}  // namespace tessera::http
