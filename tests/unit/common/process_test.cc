// Tests the event loop, signals, tokens, the mesh file and addresses.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "common/process/address.h"
#include "common/process/event_loop.h"
#include "common/process/mesh_file.h"
#include "common/process/signals.h"
#include "common/process/token.h"
#include "common/status.h"
#include "tests/unit/common/mailbox.h"

namespace tessera {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(EventLoop, CallFollowsWhatWasPostedAndReturnsItsResult) {
  EventLoop loop;
  std::vector<int> order;
  for (const int number : {1, 2, 3}) loop.Post([&order, number] { order.push_back(number); });
  EXPECT_THAT(loop.Call([&] { return order; }), ElementsAre(1, 2, 3));
  EXPECT_NE(loop.Call([] { return std::this_thread::get_id(); }), std::this_thread::get_id());
}

TEST(EventLoop, CallFromATaskRunsAtOnce) {
  EventLoop loop;
  EXPECT_EQ(*loop.Call([&] { return loop.Call([] { return std::make_unique<int>(7); }); }), 7);
}

TEST(EventLoop, EveryRepeats) {
  Mailbox<int> turns;
  EventLoop loop;
  loop.Every(std::chrono::milliseconds(1), [&turns, turn = 0]() mutable { turns.Put(++turn); });
  for (const int turn : {1, 2, 3}) EXPECT_EQ(turns.Take(), turn);
}

TEST(EventLoop, StopRunsEarlierTasksAndDropsLaterOnes) {
  EventLoop loop;
  int runs = 0;
  loop.Every(std::chrono::hours(1), [&] { ++runs; });
  for (int i = 0; i < 100; ++i) loop.Post([&] { ++runs; });
  loop.Stop();
  loop.Post([&] { ++runs; });
  EXPECT_EQ(loop.Call([&] { return runs; }), 100);
}

TEST(EventLoop, CallsThatRaceWithStopAllRunOneAtATime) {
  EventLoop loop;
  int runs = 0;
  {
    const auto call_often = [&] {
      for (int i = 0; i < 500; ++i) loop.Call([&] { ++runs; });
    };
    const std::jthread first(call_often);
    const std::jthread second(call_often);
    loop.Call([] {});
    loop.Stop();
  }
  EXPECT_EQ(runs, 1000);
}

TEST(SignalWatcher, ReportsEachSignalWhicheverThreadItHits) {
  EventLoop older_thread;
  Mailbox<int> signals;
  const SignalWatcher watcher(signals.Putter());
  older_thread.Call([] { std::raise(SIGTERM); });
  EXPECT_EQ(signals.Take(), SIGTERM);
  std::raise(SIGINT);
  EXPECT_EQ(signals.Take(), SIGINT);
}

class DataFolder : public ::testing::Test {
 protected:
  DataFolder() {
    unsetenv(kTokenVariable);
    fs::create_directories(folder_);
  }
  ~DataFolder() override { fs::remove_all(folder_); }

  const fs::path folder_ = fs::temp_directory_path() / ("tessera-" + std::to_string(getpid()));
};

TEST_F(DataFolder, ATokenIsMadeOnceAndOnlyItsOwnerCanReadIt) {
  const fs::path folder = folder_ / "new";
  EXPECT_TRUE(absl::IsNotFound(FindToken(folder).status()));
  const std::string token = FindOrCreateToken(folder).value();
  EXPECT_EQ(token.size(), 64);
  EXPECT_EQ(FindOrCreateToken(folder).value(), token);
  EXPECT_NE(FindOrCreateToken(folder_).value(), token);
  EXPECT_EQ(fs::status(TokenPath(folder)).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(DataFolder, TheEnvironmentsTokenComesBeforeTheFiles) {
  std::ofstream(TokenPath(folder_)) << "from-file\r\n";
  EXPECT_EQ(FindToken(folder_).value(), "from-file");
  setenv(kTokenVariable, "from-environment", 1);
  EXPECT_EQ(FindToken(folder_).value(), "from-environment");
}

TEST_F(DataFolder, AnEmptyOrUnprintableTokenIsAnError) {
  std::ofstream(TokenPath(folder_)) << "\n";
  EXPECT_THAT(MessageOf(FindOrCreateToken(folder_).status()), HasSubstr("/token is empty"));
  setenv(kTokenVariable, "", 1);
  EXPECT_THAT(MessageOf(FindOrCreateToken(folder_).status()), HasSubstr("TESSERA_TOKEN is empty"));
  setenv(kTokenVariable, "two\nlines", 1);
  EXPECT_THAT(MessageOf(FindToken(folder_).status()), HasSubstr("printable ASCII"));
}

TEST(Token, OnlyTheWholeTokenAsABearerIsAccepted) {
  EXPECT_TRUE(PresentsToken(Bearer("secret"), "secret"));
  EXPECT_TRUE(PresentsToken("bearer secret", "secret"));
  for (const char* value : {"", "secret", "Bearer ", "Bearer secre", "Bearer secrets",
                            "Bearer Secret", "Basic secret"}) {
    EXPECT_FALSE(PresentsToken(value, "secret")) << value;
  }
  EXPECT_FALSE(PresentsToken(Bearer(""), ""));
}

TEST_F(DataFolder, TheMeshFileReadsBackAsLastWritten) {
  EXPECT_TRUE(absl::IsNotFound(ReadMeshFile(folder_).status()));
  for (const bool stopped : {false, true}) {
    const MeshFile mesh = {"127.0.0.1:1", "[::1]:2", 3, stopped};
    ASSERT_EQ(WriteMeshFile(folder_, mesh), absl::OkStatus());
    EXPECT_EQ(ReadMeshFile(folder_).value(), mesh);
  }
}

TEST_F(DataFolder, ADamagedMeshFileIsNamed) {
  const std::vector<std::string> texts = {"", "[]", R"({"grpc":1})", std::string(60'000, '['),
                                          std::string(70'000, ' ')};
  for (const std::string& text : texts) {
    std::ofstream(MeshFilePath(folder_)) << text;
    EXPECT_THAT(MessageOf(ReadMeshFile(folder_).status()), HasSubstr("mesh.json"));
  }
}

TEST(Address, ParsesNamesAndBothKindsOfIpAddress) {
  EXPECT_EQ(ParseAddress("[::1]:7080").value(), (Address{"::1", 7080}));
  for (const char* text : {"mesh-0.example:65535", "0.0.0.0:0", "[::]:1"}) {
    EXPECT_EQ(ParseAddress(text).value().ToString(), text);
  }
}

TEST(Address, RefusesWhatIsNotHostAndPort) {
  for (const char* text : {"", "7080", ":7080", "host:", "host:65536", "host:-1", "host:80x",
                           "::1:80", "[::1]", "[host]:80", "[]:80", "http://host:80"}) {
    EXPECT_THAT(MessageOf(ParseAddress(text).status()), HasSubstr("is not HOST:PORT")) << text;
  }
}

TEST(Probe, TellsARefusalFromAListenerAndFromSilence) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in local = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(local);
  ASSERT_EQ(bind(listener, reinterpret_cast<sockaddr*>(&local), size), 0);
  ASSERT_EQ(getsockname(listener, reinterpret_cast<sockaddr*>(&local), &size), 0);
  const std::string address = Address{"127.0.0.1", ntohs(local.sin_port)}.ToString();

  EXPECT_EQ(Probe(address, std::chrono::seconds(30)), ProbeResult::kRefused);
  ASSERT_EQ(listen(listener, 0), 0);
  EXPECT_EQ(Probe(address, std::chrono::seconds(30)), ProbeResult::kOpen);
  // That connection has filled the backlog, so the next gets no answer.
  EXPECT_EQ(Probe(address, std::chrono::milliseconds(50)), ProbeResult::kUnknown);
  EXPECT_EQ(Probe("not an address", std::chrono::seconds(30)), ProbeResult::kUnknown);
  close(listener);
}

}  // namespace
}  // namespace tessera
