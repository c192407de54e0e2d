// Tests the HTTP server through real sockets, and the metrics that it serves.
#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <set>
#include <string>

#include "common/http/metrics.h"
#include "common/http/operations.h"
#include "common/http/server.h"
#include "common/process/address.h"
#include "common/status.h"
#include "tests/unit/common/mailbox.h"

namespace tessera::http {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kToken = "Authorization: Bearer secret\r\n";

struct Reply {
  int status = 0;  // 0 if the connection was closed instead.
  std::string header;
  std::string body;
};

// Speaks HTTP by hand, so that a test decides what is on the wire and when.
class Client {
 public:
  explicit Client(const Server& server) {
    const sockaddr_in remote = {.sin_family = AF_INET,
                                .sin_port = htons(ParseAddress(server.address())->port),
                                .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&remote), sizeof(remote)), 0);
  }
  ~Client() { close(socket_); }

  Client& Send(const std::string& bytes) {
    EXPECT_EQ(send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
    return *this;
  }

  Client& SendHeader(const std::string& method_and_path, const std::string& fields = kToken) {
    return Send(method_and_path + " HTTP/1.1\r\nHost: test\r\n" + fields + "\r\n");
  }

  Reply ReceiveHeader() const {
    Reply reply;
    for (char letter = 0; !reply.header.ends_with("\r\n\r\n"); reply.header += letter) {
      if (recv(socket_, &letter, 1, 0) != 1) return reply;
    }
    reply.status = std::stoi(reply.header.substr(reply.header.find(' ')));
    return reply;
  }

  Reply Receive() const {
    Reply reply = ReceiveHeader();
    const std::string key = "Content-Length: ";
    if (const std::size_t at = reply.header.find(key); at != std::string::npos) {
      reply.body.resize(std::stoul(reply.header.substr(at + key.size())));
      recv(socket_, reply.body.data(), reply.body.size(), MSG_WAITALL);
    }
    return reply;
  }

  Reply Get(const std::string& path, const std::string& fields = kToken) {
    return SendHeader("GET " + path, fields).Receive();
  }

  Reply Post(const std::string& path, const std::string& body) {
    return SendHeader("POST " + path, kToken + Length(body.size())).Send(body).Receive();
  }

  static std::string Length(std::size_t bytes) {
    return "Content-Length: " + std::to_string(bytes) + "\r\n";
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

class HttpServer : public ::testing::Test {
 protected:
  HttpServer() { Restart({}); }

  void Restart(ServerOptions options) {
    if (options.address.empty()) options.address = "127.0.0.1:0";
    options.token = "secret";
    options.routes = {
        {Method::kGet, "/api/state", [](const Request&) { return Json("{}"); }},
        {Method::kPost, "/api/size",
         [](const Request& request) { return Json(std::to_string(request.body.size())); }},
        {Method::kGet, "/api/slow", [this](const Request&) { return AnswerWhenTold(); }},
        {Method::kPost, "/open", [](const Request&) { return Json("{}"); }, Access::kOpen},
    };
    AddOperations({.write_metrics = [this](MetricsSink& sink) { WriteMetrics(sink); },
                   .readiness = [this] { return readiness_.Take(); }},
                  options.routes);
    server_.reset();
    server_ = Server::Start(std::move(options)).value();
  }

  Response AnswerWhenTold() {
    slow_began_.Put(true);
    return Json(slow_answer_.Take());
  }

  void WriteMetrics(MetricsSink& sink) {
    for (int i = 0; i < workers_; ++i) {
      const std::string name = "w\"\n" + std::to_string(i);
      sink.Gauge("tessera_load_ratio", "Load.", 0.5, {{"worker", name}});
      sink.Counter("tessera_moves_total", "Moves.", 3, {{"worker", name}});
    }
    sink.Distribution("tessera_tick_seconds", "Ticks.", ticks_);
  }

  Client Connect() { return Client(*server_); }

  Mailbox<bool> slow_began_;
  Mailbox<std::string> slow_answer_;
  Mailbox<absl::Status> readiness_;
  std::atomic<int> workers_ = 2;
  Histogram ticks_{{1, 2}};
  std::unique_ptr<Server> server_;
};

TEST_F(HttpServer, OneConnectionServesManyRequests) {
  Client client = Connect();
  for (const char* path : {"/api/state", "/api/state/", "/api/state?x=/y", "/api/state/?"}) {
    const Reply reply = client.Get(path);
    EXPECT_EQ(reply.body, "{}") << path;
    EXPECT_THAT(reply.header, HasSubstr("Cache-Control: no-store\r\n"));
    EXPECT_THAT(reply.header, HasSubstr("Content-Type: application/json\r\n"));
  }
  EXPECT_THAT(client.SendHeader("HEAD /api/state").ReceiveHeader().header,
              HasSubstr(Client::Length(2)));
  EXPECT_EQ(client.Post("/api/size", "").body, "0");
  EXPECT_EQ(client.Post("/api/size", "abc").body, "3");
}

TEST_F(HttpServer, UnknownPathsAndMethodsGetTheErrorShape) {
  Client client = Connect();
  EXPECT_EQ(client.Get("/api/holds").status, 405);
  EXPECT_EQ(client.Post("/api/holds", "").status, 404);
  EXPECT_THAT(client.Get("/api/size").header, HasSubstr("Allow: POST\r\n"));
  const Reply reply = client.Get("/elsewhere");
  EXPECT_EQ(reply.status, 404);
  EXPECT_EQ(reply.body, R"({"ok":false,"error":"no such path"})");
}

TEST_F(HttpServer, TheTokenIsCheckedBeforeTheBodyIsRead) {
  EXPECT_EQ(Connect().Get("/api/state", "").status, 401);
  EXPECT_EQ(Connect().Get("/api/holds", "").status, 401);
  EXPECT_EQ(Connect().Get("/api/state", "Authorization: Bearer wrong\r\n").status, 401);
  EXPECT_EQ(Connect().SendHeader("POST /api/size", Client::Length(10)).Receive().status, 401);
  EXPECT_EQ(Connect().Get("/healthz", "").status, 200);
}

TEST_F(HttpServer, AClientThatSendsTooLargeABodyReceivesTheRefusal) {
  EXPECT_EQ(Connect().Post("/api/size", std::string(kMaxBodyBytes, 'x')).body, "8388608");
  EXPECT_EQ(Connect().Post("/api/size", std::string(kMaxBodyBytes + 1, 'x')).status, 413);
}

TEST_F(HttpServer, AChunkedBodyHasTheSameLimit) {
  const auto post_mebibytes = [this](int count) {
    Client client = Connect();
    client.SendHeader("POST /api/size", std::string(kToken) + "Transfer-Encoding: chunked\r\n");
    for (int i = 0; i < count; ++i) client.Send("100000\r\n" + std::string(1 << 20, 'x') + "\r\n");
    return client.Send("0\r\n\r\n").Receive();
  };
  EXPECT_EQ(post_mebibytes(8).body, "8388608");
  EXPECT_EQ(post_mebibytes(9).status, 413);
}

TEST_F(HttpServer, AClientThatAsksIsToldWhetherToContinue) {
  const std::string asking = std::string(kToken) + "Expect: 100-continue\r\n";
  Client client = Connect();
  EXPECT_EQ(client.SendHeader("POST /api/size", asking + Client::Length(2)).Receive().status, 100);
  EXPECT_EQ(client.Send("ab").Receive().body, "2");
  client.SendHeader("POST /api/size", asking + Client::Length(kMaxBodyBytes + 1));
  EXPECT_EQ(client.Receive().status, 413);
}

TEST_F(HttpServer, WhatIsNotHttpIsRefused) {
  EXPECT_EQ(Connect().Send("hello there\r\n\r\n").Receive().status, 400);
  EXPECT_EQ(Connect().Get("/healthz", "Content-Length: many\r\n").status, 400);
  EXPECT_EQ(Connect().Get("/" + std::string(100'000, 'x')).status, 431);
}

TEST_F(HttpServer, ABlockedHandlerDelaysOnlyItsOwnRoute) {
  Client slow = Connect();
  slow.SendHeader("GET /api/slow");
  slow_began_.Take();
  EXPECT_EQ(Connect().Get("/healthz").status, 200);
  EXPECT_EQ(Connect().Get("/api/state").status, 200);
  slow_answer_.Put("1");
  EXPECT_EQ(slow.Receive().body, "1");
}

TEST_F(HttpServer, AStalledClientIsDropped) {
  Restart({.timeout = std::chrono::milliseconds(20)});
  EXPECT_EQ(Connect().Receive().status, 0);
}

TEST_F(HttpServer, AtTheLimitAnIdleConnectionMakesRoomButABusyOneStays) {
  Restart({.max_connections = 2});
  Client busy = Connect();
  busy.SendHeader("GET /api/slow");
  slow_began_.Take();
  const Client idle = Connect();
  EXPECT_EQ(Connect().Get("/healthz").status, 200);
  EXPECT_EQ(idle.Receive().status, 0);
  slow_answer_.Put("1");
  EXPECT_EQ(busy.Receive().body, "1");
}

TEST_F(HttpServer, AStrangerWhoWithholdsABodyMakesRoomToo) {
  Restart({.max_connections = 1});
  Client stranger = Connect();
  stranger.SendHeader("POST /open", "Expect: 100-continue\r\n" + Client::Length(5));
  ASSERT_EQ(stranger.ReceiveHeader().status, 100);
  EXPECT_EQ(Connect().Get("/healthz").status, 200);
  EXPECT_EQ(stranger.Receive().status, 0);
}

TEST_F(HttpServer, WhileShuttingDownOnlyOpenRoutesAnswer) {
  server_->BeginShutdown();
  EXPECT_EQ(Connect().Post("/api/size", "abc").status, 503);
  EXPECT_EQ(Connect().Get("/healthz").status, 200);
}

TEST_F(HttpServer, APortInUseIsAnErrorAndIsFreeAgainAtOnce) {
  const std::string address = server_->address();
  EXPECT_THAT(MessageOf(Server::Start({.address = address}).status()),
              HasSubstr(address + ": Address already in use"));
  Client client = Connect();
  EXPECT_EQ(client.Get("/healthz").status, 200);
  Restart({.address = address});
  EXPECT_EQ(Connect().Get("/healthz").status, 200);
}

std::set<int> InheritableSockets() {
  std::set<int> sockets;
  for (int descriptor = 0; descriptor < 256; ++descriptor) {
    struct stat file = {};
    const bool is_socket = fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode);
    if (is_socket && (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) == 0) sockets.insert(descriptor);
  }
  return sockets;
}

TEST_F(HttpServer, AChildProcessInheritsNoSocket) {
  server_.reset();
  const std::set<int> before = InheritableSockets();
  Restart({});
  Client client = Connect();
  EXPECT_EQ(client.Get("/healthz").status, 200);
  EXPECT_EQ(InheritableSockets(), before);
}

TEST_F(HttpServer, ReadinessGivesItsReason) {
  readiness_.Put(absl::UnavailableError("loading"));
  const Reply reply = Connect().Get("/readyz", "");
  EXPECT_EQ(reply.status, 503);
  EXPECT_EQ(reply.body, R"({"ok":false,"error":"loading"})");
  readiness_.Put(absl::OkStatus());
  EXPECT_EQ(Connect().Get("/readyz", "").status, 200);
}

TEST_F(HttpServer, MetricsPassPromtool) {
  for (const double seconds : {0.5, 1.0, 7.0}) ticks_.Observe(seconds);
  const std::string text = Connect().Get("/metrics", "").body;
  EXPECT_THAT(text, HasSubstr("\ntessera_process_cpu_seconds_total "));
  EXPECT_THAT(text, HasSubstr("\ntessera_process_resident_memory_bytes "));
  EXPECT_THAT(text, HasSubstr("\ntessera_tick_seconds_bucket{le=\"1\"} 2\n"));
  EXPECT_THAT(text, HasSubstr("\ntessera_tick_seconds_sum 8.5\n"));
  std::FILE* promtool = popen("promtool check metrics", "w");
  ASSERT_NE(promtool, nullptr);
  std::fputs(text.c_str(), promtool);
  EXPECT_EQ(pclose(promtool), 0) << text;
}

TEST_F(HttpServer, ASeriesThatIsNoLongerWrittenVanishes) {
  const std::string series = R"(tessera_moves_total{worker="w\"\n1"} 3)";
  EXPECT_THAT(Connect().Get("/metrics").body, HasSubstr(series));
  workers_ = 1;
  EXPECT_THAT(Connect().Get("/metrics").body, Not(HasSubstr(series)));
}

}  // namespace
}  // namespace tessera::http
