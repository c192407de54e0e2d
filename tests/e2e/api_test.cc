// What a running mesh serves: tokens, metrics, telemetry and the read routes.

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/rpc/channel.h"
#include "tessera/v1/control.pb.h"
#include "tessera/v1/saves.pb.h"
#include "tests/e2e/harness/http.h"
#include "tests/e2e/harness/mesh_test.h"

namespace tessera::e2e {
namespace {

using testing::HasSubstr;

// The figures of the telemetry format's worked example.
constexpr const char* kWorkedExample = R"({"worker":"w2","index":2,"tick":90210,"detail":false,
  "holds":[{"id":"harbor","seconds":7.5}],
  "cohesion":[{"group":41,"members":2,"in":["harbor","market"]}],
  "containers":[
    {"id":"harbor","players":1,"serverDriven":1,"cost":5,"tickMs":3,"bytesOut":500000,
     "gatewayBytes":20000},
    {"id":"market","owned":1,"bots":1,"cost":2,"tickMs":1,"bytesOut":11500000},
    {"id":"deck#562949953421319","owned":1,"enclosing":"harbor","cost":0},
    {"id":"cliffs","owned":0,"ghosts":2}]})";

constexpr const char* kWorkedExampleCost = R"({
  "tickPeriodMs":16.667,"linkBytesPerSec":12500000,"capacitySaturation":0.9,"containers":[
    {"id":"harbor","scope":"","worker":"w2","cost":5,"tickMs":3,"tickShare":0.75,"bytesOut":500000,
     "gatewayBytes":20000,"ghosts":0,"dominant":"simulation","saturation":0.18,"atCapacity":false},
    {"id":"market","scope":"","worker":"w2","cost":2,"tickMs":1,"tickShare":0.25,
     "bytesOut":11500000,"gatewayBytes":0,"ghosts":0,"dominant":"replication","saturation":0.92,
     "atCapacity":true},
    {"id":"deck#562949953421319","scope":"","worker":"w2","cost":0,"tickMs":0,"tickShare":0,
     "bytesOut":0,"gatewayBytes":0,"ghosts":0,"dominant":"simulation","saturation":0,
     "atCapacity":false}]})";

// Calls a method of any shape with one empty message.
grpc::StatusCode CallEmpty(const std::string& address, const std::string& method,
                           const std::string& token) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kPatience);
  if (!token.empty()) rpc::Authorize(context, token);
  const grpc::Slice nothing;
  grpc::CompletionQueue queue;
  grpc::GenericStub stub(rpc::Dial(address));
  const auto call = stub.PrepareUnaryCall(&context, method, grpc::ByteBuffer(&nothing, 1), &queue);
  grpc::ByteBuffer response;
  grpc::Status status;
  call->StartCall();
  call->Finish(&response, &status, &status);
  void* tag = nullptr;
  bool finished = false;
  queue.Next(&tag, &finished);
  return status.error_code();
}

// From the schema, so that a new method cannot be forgotten.
std::vector<std::string> OrchestratorMethods() {
  std::vector<std::string> paths;
  for (const auto* file :
       {v1::StopRequest::descriptor()->file(), v1::ReadEventsRequest::descriptor()->file(),
        v1::AttendRequest::descriptor()->file(), v1::SaveRequest::descriptor()->file()}) {
    const google::protobuf::ServiceDescriptor& service = *file->service(0);
    for (int i = 0; i < service.method_count(); ++i) {
      paths.push_back(absl::StrCat("/", service.full_name(), "/", service.method(i)->name()));
    }
  }
  return paths;
}

class ApiTest : public MeshTest {
 protected:
  Json Read(const std::string& path) { return Json(Get(file().http_address, path, token()).body); }

  HttpReply PostTelemetry(const std::string& document) {
    return Post(file().http_address, "/api/telemetry", document, token());
  }

  void ExpectRefused(const std::string& document, int status, const std::string& cause) {
    const HttpReply reply = PostTelemetry(document);
    EXPECT_EQ(reply.status, status) << cause;
    EXPECT_FALSE(Json(reply.body)["ok"].Flag());
    EXPECT_THAT(Json(reply.body)["error"].Text(), testing::ContainsRegex(cause));
  }
};

TEST_F(ApiTest, HttpNeedsTheTokenExceptForHealthAndMetrics) {
  Up(1);
  const std::string address = file().http_address;
  for (const char* path : {"/api/state", "/api/cost", "/api/map", "/api/map/geometry"}) {
    EXPECT_EQ(Get(address, path).status, 401) << path;
    EXPECT_EQ(Get(address, path, "wrong").status, 401) << path;
    EXPECT_EQ(Get(address, path, token()).status, 200) << path;
  }
  EXPECT_EQ(Post(address, "/api/telemetry", kWorkedExample).status, 401);

  for (const std::string& process : {address, WorkerIn(GetState(), "w1").http_address()}) {
    for (const char* path : {"/healthz", "/readyz", "/metrics"}) {
      EXPECT_EQ(Get(process, path).status, 200) << process << path;
    }
  }
}

TEST_F(ApiTest, EveryGrpcMethodNeedsTheToken) {
  StartOrchestrator(1);
  const std::string address = file().grpc_address;
  for (const std::string& method : OrchestratorMethods()) {
    EXPECT_EQ(CallEmpty(address, method, ""), grpc::UNAUTHENTICATED) << method;
    EXPECT_EQ(CallEmpty(address, method, "wrong"), grpc::UNAUTHENTICATED) << method;
  }
  EXPECT_EQ(CallEmpty(address, "/tessera.v1.AdminService/GetState", token()), grpc::OK);
}

TEST_F(ApiTest, EveryProcessServesMetricsThatPromtoolAccepts) {
  Up(2);
  AwaitSaves(1);
  const State state = GetState();
  for (const std::string& address : {file().http_address, WorkerIn(state, "w1").http_address(),
                                     WorkerIn(state, "w2").http_address()}) {
    const std::string metrics = Get(address, "/metrics").body;
    EXPECT_THAT(metrics, HasSubstr("\ntessera_"));
    const std::string path = sandbox().WriteFile("metrics.txt", metrics);
    const Outcome check = sandbox().Run({"sh", {"-c", R"(promtool check metrics < "$0")", path}});
    EXPECT_EQ(check.code, 0) << check.output << check.errors;
  }
}

TEST_F(ApiTest, TheStateRouteListsWorkersAndLeases) {
  Up(1);
  const State expected = AwaitSettled(1);
  Await("every lease to show as active", [&] {
    const auto active = [](const Json& lease) {
      return lease["worker"].Text() == "w1" && lease["state"].Text() == "active" &&
             lease["epoch"].Number() > 0;
    };
    return std::ranges::count_if(Read("/api/state")["leases"].Items(), active) ==
           expected.leases_size();
  });
  const Json worker = Read("/api/state")["workers"].Items().at(0);
  EXPECT_EQ(worker["id"].Text(), "w1");
  EXPECT_EQ(worker["pid"].Number(), expected.workers(0).pid());
  EXPECT_EQ(worker["state"].Text(), "ready");
}

TEST_F(ApiTest, TheWorkedExampleGivesItsCost) {
  StartOrchestrator(1);
  EXPECT_EQ(PostTelemetry(kWorkedExample).body, R"({"ok":true,"detail":false})");
  EXPECT_EQ(Read("/api/cost"), Json(kWorkedExampleCost));
}

TEST_F(ApiTest, BadDocumentsAreRefusedWithTheCauseAndChangeNothing) {
  StartOrchestrator(1);
  ASSERT_EQ(PostTelemetry(kWorkedExample).status, 200);

  // Each would replace the example's rows if it were taken in.
  const std::string start = R"({"worker":"w2","containers":[{"id":"harbor","cost":99}],"x":)";
  const auto text_of = [](std::size_t size) { return '"' + std::string(size, 'a') + '"'; };
  constexpr std::size_t kMebibyte = 1 << 20;
  constexpr std::size_t kDepth = 100000;
  ExpectRefused("", 400, "empty");
  ExpectRefused(R"({"containers":[]})", 400, "worker");
  ExpectRefused(start + "[1,}", 400, "JSON");
  ExpectRefused(start + std::string(kDepth, '[') + std::string(kDepth, ']') + "}", 400,
                "deep|nest");
  ExpectRefused(start + text_of(4 * kMebibyte) + "}", 400, "4,?194,?304");
  ExpectRefused(start + text_of(8 * kMebibyte) + "}", 413, "8,?388,?608");

  EXPECT_EQ(Read("/api/cost"), Json(kWorkedExampleCost));
}

TEST_F(ApiTest, ReadingTheMapOpensTheDetailWindowForAWhile) {
  Up(1);
  const auto detail_is_wanted = [&] {
    return Json(PostTelemetry(R"({"worker":"visitor"})").body)["detail"].Flag();
  };
  Read("/api/state");
  Read("/api/cost");
  EXPECT_FALSE(detail_is_wanted());

  const auto lists_entities = [](const Json& row) {
    return row["id"].Text() == "w1" && row["doc"].Has("entities") &&
           !row["doc"]["entities"].Items().empty();
  };
  Await("the worker to send its entities",
        [&] { return std::ranges::any_of(Read("/api/map")["workers"].Items(), lists_entities); });
  EXPECT_TRUE(detail_is_wanted());
  Await("the window to close", [&] { return !detail_is_wanted(); });
}

}  // namespace
}  // namespace tessera::e2e
