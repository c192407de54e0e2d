// The event stream, through a real gRPC server.
#include "orchestrator/store/events/event_service.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <atomic>

#include "tests/unit/sql/store_fixture.h"

namespace tessera::store {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Consumer {
 public:
  Consumer(v1::EventService::Stub& stub, std::optional<std::uint64_t> after, bool follow) {
    v1::ReadEventsRequest request;
    if (after.has_value()) request.set_after(*after);
    request.set_follow(follow);
    context_.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
    stream_ = stub.ReadEvents(&context_, request);
  }

  // The cursors of the next events, until the stream ends.
  std::vector<std::uint64_t> Read(std::size_t limit = 1000) {
    std::vector<std::uint64_t> cursors;
    v1::ReadEventsResponse response;
    while (cursors.size() < limit && stream_->Read(&response)) {
      EXPECT_EQ(response.envelope(), std::to_string(response.cursor()));
      cursors.push_back(response.cursor());
    }
    return cursors;
  }

  grpc::Status Finish() {
    EXPECT_THAT(Read(), IsEmpty());
    return stream_->Finish();
  }

  void Cancel() { context_.TryCancel(); }

 private:
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReader<v1::ReadEventsResponse>> stream_;
};

class EventServiceTest : public StoreFixture {
 protected:
  void SetUp() override {
    int port = 0;
    server_ = grpc::ServerBuilder()
                  .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                  .RegisterService(&service_)
                  .BuildAndStart();
    grpc::ChannelArguments direct;
    direct.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    stub_ = v1::EventService::NewStub(grpc::CreateCustomChannel(
        "127.0.0.1:" + std::to_string(port), grpc::InsecureChannelCredentials(), direct));
  }

  void TearDown() override { server_->Shutdown(std::chrono::system_clock::now()); }

  void Append(int count) {
    const auto append = [&] {
      for (int event = 0; event < count; ++event) {
        TESSERA_RETURN_IF_ERROR(AppendEvent(*writer_, std::to_string(++appended_), WallTime()));
      }
      return absl::OkStatus();
    };
    ASSERT_THAT(writer_->Write(append), IsOk());
  }

  Consumer Fetch(std::optional<std::uint64_t> after = {}) { return {*stub_, after, false}; }
  Consumer Follow() { return {*stub_, std::nullopt, true}; }

  grpc::Status Authorize() const {
    return authorized_ ? grpc::Status::OK : grpc::Status(grpc::UNAUTHENTICATED, "no token");
  }

  absl::StatusOr<std::unique_ptr<Database>> Open() const {
    if (!reachable_) return absl::NotFoundError("no store yet");
    return OpenReader(url_);
  }

  int appended_ = 0;
  std::atomic<bool> authorized_ = true;
  std::atomic<bool> reachable_ = true;
  EventService service_{{.authorize = [this](const auto&) { return Authorize(); },
                         .open_reader = [this] { return Open(); },
                         .max_consumers = 2}};
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<v1::EventService::Stub> stub_;
};

TEST_P(EventServiceTest, SendsEverythingAfterTheCursorAndEnds) {
  Append(600);
  Consumer everything = Fetch();
  EXPECT_THAT(everything.Read(), testing::SizeIs(600));
  EXPECT_TRUE(everything.Finish().ok());
  EXPECT_THAT(Fetch(598).Read(), ElementsAre(599, 600));
}

TEST_P(EventServiceTest, AFollowerGetsNewEventsAndTheLastOneBeforeTheWorldStops) {
  Append(1);
  Consumer follower = Follow();
  EXPECT_THAT(follower.Read(1), ElementsAre(1));
  Append(1);
  service_.Notify();
  EXPECT_THAT(follower.Read(1), ElementsAre(2));
  Append(1);
  service_.Close(/*world_stopped=*/true);
  service_.Close(/*world_stopped=*/false);
  EXPECT_THAT(follower.Read(), ElementsAre(3));
  EXPECT_TRUE(follower.Finish().ok());
}

TEST_P(EventServiceTest, AFollowerIsToldToResumeWhenOnlyTheOrchestratorGoes) {
  Consumer follower = Follow();
  Append(1);
  service_.Close(/*world_stopped=*/false);
  EXPECT_THAT(follower.Read(), ElementsAre(1));
  EXPECT_EQ(follower.Finish().error_code(), grpc::UNAVAILABLE);
}

TEST_P(EventServiceTest, ExplainsABadCursor) {
  const grpc::Status status = Fetch(9).Finish();
  EXPECT_EQ(status.error_code(), grpc::OUT_OF_RANGE);
  EXPECT_THAT(status.error_message(), HasSubstr("not issued cursor 9"));
}

TEST_P(EventServiceTest, SendsNothingToTheUnauthorized) {
  Append(1);
  authorized_ = false;
  EXPECT_EQ(Fetch().Finish().error_code(), grpc::UNAUTHENTICATED);
}

TEST_P(EventServiceTest, IsUnavailableOnlyWhileTheStoreIs) {
  reachable_ = false;
  EXPECT_EQ(Fetch().Finish().error_code(), grpc::UNAVAILABLE);
  reachable_ = true;
  EXPECT_TRUE(Fetch().Finish().ok());
}

TEST_P(EventServiceTest, RefusesConsumersPastTheLimitUntilOneLeaves) {
  Append(1);
  Consumer first = Follow();
  Consumer second = Follow();
  ASSERT_THAT(first.Read(1), ElementsAre(1));
  ASSERT_THAT(second.Read(1), ElementsAre(1));
  EXPECT_EQ(Fetch(1).Finish().error_code(), grpc::RESOURCE_EXHAUSTED);
  first.Cancel();
  EXPECT_TRUE(Eventually([&] { return Fetch(1).Finish().ok(); }));
}

INSTANTIATE_TEST_SUITE_P(Engines, EventServiceTest, testing::ValuesIn(kEngines),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tessera::store
