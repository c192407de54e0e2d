// Tests gRPC servers, channels and streams through real sockets.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/rpc/channel.h"
#include "common/rpc/server.h"
#include "common/rpc/status.h"
#include "common/rpc/streams.h"
#include "common/status.h"
#include "tessera/v1/events.grpc.pb.h"
#include "tessera/v1/events.pb.h"
#include "tessera/v1/seams.pb.h"
#include "tests/unit/common/mailbox.h"

namespace tessera::rpc {
namespace {

using ::testing::HasSubstr;

// Any message can travel down a stream. This one has a number and a text.
using Up = v1::CrossRequest;
using Down = v1::ReadEventsResponse;
using Client = StreamClient<Up, Down>;

Up Numbered(std::uint64_t number, std::uint64_t sender = 0) {
  Up message;
  message.set_tick(number);
  message.set_from_worker(sender);
  return message;
}

Down Sized(std::uint64_t number, std::size_t bytes) {
  Down message;
  message.set_cursor(number);
  message.mutable_envelope()->assign(bytes, 'x');
  return message;
}

// A server that reports all that happens to its streams.
struct Host {
  explicit Host(const std::string& address = "127.0.0.1:0",
                std::size_t max_queued_bytes = kDefaultMaxQueuedBytes) {
    const auto accept = [this](Stream<Down> stream) {
      opened.Put(std::move(stream));
      return StreamHandlers<Up>{messages.Putter(), closed.Putter()};
    };
    server = Server::Start({.address = address,
                            .token = "secret",
                            .streams = {ServeStream<Up, Down>(accept, max_queued_bytes)}})
                 .value();
  }

  Mailbox<Stream<Down>> opened;
  Mailbox<Up> messages;
  Mailbox<absl::Status> closed;
  std::unique_ptr<Server> server;
};

// A client that does the same.
struct Guest {
  explicit Guest(const Host& host) : Guest({.addresses = {host.server->address()}}) {}

  explicit Guest(Client::Options options) {
    if (options.token.empty()) options.token = "secret";
    if (!options.on_message) options.on_message = messages.Putter();
    options.on_open = opened.Putter();
    options.on_closed = closed.Putter();
    options.on_unreachable = unreachable.Putter();
    client.emplace(std::move(options));
  }

  Mailbox<Stream<Up>> opened;
  Mailbox<Down> messages;
  Mailbox<absl::Status> closed;
  Mailbox<absl::Status> unreachable;
  std::optional<Client> client;
};

TEST(Streams, EachSendersMessagesArriveInOrder) {
  constexpr std::uint64_t kCount = 500;
  Host host;
  Guest guest(host);
  guest.opened.Take().Send(Numbered(0));
  host.messages.Take();
  const auto send_all = [&guest](std::uint64_t sender) {
    for (std::uint64_t i = 0; i < kCount; ++i) guest.client->Send(Numbered(i, sender));
  };
  const std::jthread first(send_all, 0);
  const std::jthread second(send_all, 1);
  std::array<std::uint64_t, 2> expected = {};
  while (expected[0] + expected[1] < 2 * kCount) {
    const Up message = host.messages.Take();
    ASSERT_EQ(message.tick(), expected.at(message.from_worker())++);
  }
}

TEST(Streams, AMessageMayExceedGrpcsUsualLimit) {
  Host host;
  Guest guest(host);
  host.opened.Take().Send(Sized(1, 20 << 20));
  EXPECT_EQ(guest.messages.Take().envelope().size(), 20 << 20);
}

TEST(Streams, CloseDeliversWhatIsQueuedAndThenTheStatusToAClientThatKeepsTalking) {
  Host host;
  Guest guest(host);
  const Stream<Up> up = guest.opened.Take();
  const Stream<Down> down = host.opened.Take();
  for (int i = 0; i < 200; ++i) down.Send(Sized(i, 10'000));
  down.Close(absl::AbortedError("fenced"));
  down.Send(Sized(200, 0));
  for (int i = 0; i < 200; ++i) {
    up.Send(Numbered(i));
    ASSERT_EQ(guest.messages.Take().cursor(), i);
  }
  EXPECT_EQ(guest.closed.Take(), absl::AbortedError("fenced"));
  EXPECT_EQ(host.closed.Take(), absl::AbortedError("fenced"));
  EXPECT_TRUE(guest.messages.empty());
  EXPECT_EQ(down.queued_bytes(), 0);
}

TEST(Streams, AClientsCloseDeliversWhatIsQueued) {
  Host host;
  Guest guest(host);
  const Stream<Up> up = guest.opened.Take();
  for (int i = 0; i < 100; ++i) up.Send(Numbered(i));
  up.Close(absl::OkStatus());
  EXPECT_EQ(guest.closed.Take(), absl::OkStatus());
  for (int i = 0; i < 100; ++i) ASSERT_EQ(host.messages.Take().tick(), i);
}

TEST(Streams, NothingOvertakesTheGreetingOrLeaksFromAnOldStream) {
  Host host;
  Guest guest(host);
  const Stream<Up> old_stream = guest.opened.Take();
  old_stream.Send(Numbered(1));
  EXPECT_EQ(host.messages.Take().tick(), 1);
  guest.client->Reset();
  guest.client->Send(Numbered(2));
  EXPECT_TRUE(absl::IsCancelled(guest.closed.Take()));

  const Stream<Up> new_stream = guest.opened.Take();
  old_stream.Send(Numbered(3));
  guest.client->Send(Numbered(4));
  new_stream.Send(Numbered(5));
  guest.client->Send(Numbered(6));
  EXPECT_EQ(host.messages.Take().tick(), 5);
  EXPECT_EQ(host.messages.Take().tick(), 6);
}

TEST(Streams, ResetMovesToTheNextAddress) {
  Host first;
  Host second;
  Guest guest({.addresses = {first.server->address(), second.server->address()}});
  first.opened.Take();
  guest.opened.Take();
  guest.client->Reset();
  EXPECT_TRUE(absl::IsUnavailable(first.closed.Take()));
  guest.opened.Take().Send(Numbered(1));
  EXPECT_EQ(second.messages.Take().tick(), 1);
}

TEST(Streams, AClientOutlastsItsServersRestart) {
  Host host;
  const std::string address = host.server->address();
  Guest guest(host);
  guest.opened.Take();
  host.opened.Take().Send(Sized(1, 0));
  host.server.reset();
  EXPECT_FALSE(host.closed.empty());
  EXPECT_EQ(guest.messages.Take().cursor(), 1);
  EXPECT_TRUE(absl::IsUnavailable(guest.closed.Take()));
  EXPECT_TRUE(absl::IsUnavailable(guest.unreachable.Take()));

  Host restarted(address);
  guest.opened.Take().Send(Numbered(2));
  EXPECT_EQ(restarted.messages.Take().tick(), 2);
}

TEST(Streams, AWrongTokenNeverReachesTheOwner) {
  const Host host;
  Guest guest({.addresses = {host.server->address()}, .token = "wrong"});
  EXPECT_TRUE(absl::IsUnauthenticated(guest.closed.Take()));
  EXPECT_TRUE(host.opened.empty());
}

TEST(Streams, APeerThatStopsReadingIsBrokenOffAtTheBound) {
  constexpr std::size_t kBound = 1 << 20;
  Host host("127.0.0.1:0", kBound);
  Mailbox<bool> resume;
  const auto stall_once = [&resume, stalled = false](const Down&) mutable {
    if (!std::exchange(stalled, true)) resume.Take();
  };
  const Guest guest({.addresses = {host.server->address()}, .on_message = stall_once});
  const Stream<Down> down = host.opened.Take();
  while (host.closed.empty()) {
    down.Send(Sized(0, kBound / 2));
    EXPECT_LT(down.queued_bytes(), 2 * kBound);
  }
  resume.Put(true);
  EXPECT_TRUE(absl::IsResourceExhausted(host.closed.Take()));
}

TEST(Streams, HandlesAreHarmlessWhenBothEndsAreGone) {
  Host host;
  Guest guest(host);
  const Stream<Up> up = guest.opened.Take();
  const Stream<Down> down = host.opened.Take();
  guest.client.reset();
  EXPECT_FALSE(guest.closed.empty());
  host.server.reset();
  up.Send(Numbered(1));
  up.Cancel();
  down.Send(Sized(1, 1));
  down.Close(absl::OkStatus());
  EXPECT_EQ(up.queued_bytes() + down.queued_bytes(), 0);
}

TEST(Streams, AClientCanBeDestroyedAtAnyStageOfConnecting) {
  Host host;
  for (int i = 0; i < 50; ++i) {
    Guest guest(host);
    if (i % 3 == 1) guest.client->Reset();
    if (i % 3 == 2) host.opened.Take();
    guest.client.reset();
    EXPECT_EQ(guest.opened.empty(), guest.closed.empty());
  }
}

// Answers with the caller's address, which tells connections apart.
class PeerService final : public v1::EventService::Service {
  grpc::Status ReadEvents(grpc::ServerContext* context, const v1::ReadEventsRequest* /*request*/,
                          grpc::ServerWriter<Down>* /*writer*/) override {
    absl::Status status = CheckToken(*context, "secret");
    status.Update(absl::AbortedError(context->peer() + std::string(100'000, '\n')));
    return ToGrpc(status);
  }
};

absl::Status Ask(const std::shared_ptr<grpc::Channel>& channel, const char* token) {
  grpc::ClientContext context;
  if (token != nullptr) Authorize(context, token);
  return FromGrpc(v1::EventService::NewStub(channel)->ReadEvents(&context, {})->Finish());
}

TEST(RpcServer, CallsNeedTheTokenAndEachChannelHasItsOwnConnection) {
  PeerService service;
  const auto server = Server::Start({.address = "127.0.0.1:0", .services = {&service}}).value();
  const auto channel = Dial(server->address());
  EXPECT_TRUE(absl::IsUnauthenticated(Ask(channel, nullptr)));
  EXPECT_TRUE(absl::IsUnauthenticated(Ask(channel, "wrong")));
  const absl::Status answer = Ask(channel, "secret");
  EXPECT_TRUE(absl::IsAborted(answer)) << answer;
  EXPECT_EQ(Ask(channel, "secret"), answer);
  EXPECT_NE(Ask(Dial(server->address()), "secret"), answer);
}

TEST(RpcServer, AnUnknownMethodIsUnimplemented) {
  const Host host;
  EXPECT_TRUE(absl::IsUnimplemented(Ask(Dial(host.server->address()), "secret")));
}

TEST(RpcServer, APortInUseIsAnError) {
  const Host host;
  EXPECT_THAT(MessageOf(Server::Start({.address = host.server->address()}).status()),
              HasSubstr("cannot listen for gRPC on " + host.server->address()));
}

}  // namespace
}  // namespace tessera::rpc
