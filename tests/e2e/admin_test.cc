// The admin API of a running mesh, as browsers and standard gRPC tools use it.

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include "absl/strings/escaping.h"
#include "common/rpc/channel.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "grpc/reflection/v1alpha/reflection.grpc.pb.h"
#include "tests/e2e/harness/http.h"
#include "tests/e2e/harness/mesh_test.h"

namespace tessera::e2e {
namespace {

namespace reflection = grpc::reflection::v1alpha;

class AdminTest : public MeshTest {
 protected:
  HttpReply Call(const std::string& method, const std::string& body, const std::string& secret) {
    return Post(file().http_address, "/api/v1/" + method, body, secret);
  }

  Json Ask(const std::string& method, const std::string& body = "") {
    const HttpReply reply = Call(method, body, token());
    if (reply.status != 200) throw std::runtime_error(method + ": " + reply.body);
    return Json(reply.body);
  }

  grpc::StatusCode Reflect(const reflection::ServerReflectionRequest& request,
                           const std::string& secret,
                           reflection::ServerReflectionResponse& response) {
    grpc::ClientContext context;
    if (!secret.empty()) rpc::Authorize(context, secret);
    const auto stub = reflection::ServerReflection::NewStub(rpc::Dial(file().grpc_address));
    const auto stream = stub->ServerReflectionInfo(&context);
    stream->Write(request);
    stream->WritesDone();
    stream->Read(&response);
    return stream->Finish().error_code();
  }

  void CheckMap();
  void CheckAMove();
};

std::string BytesOf(const Json& column) {
  std::string bytes;
  if (!absl::Base64Unescape(column.Text(), &bytes)) throw std::runtime_error("it is not base64");
  return bytes;
}

void AdminTest::CheckMap() {
  const Json first = Ask("GetMap");
  EXPECT_EQ(first["authored"]["grid"]["cellsX"].Number(), 32);
  EXPECT_GE(BytesOf(first["frame"]["flags"]).size(), 32 * 16);
  const std::string request =
      R"({"entities":true,"authoredVersion":")" + first["authoredVersion"].Text() + "\"}";
  EXPECT_FALSE(Ask("GetMap", request).Has("authored"));
  // Documents are from different ticks, so those that are crossing may be missed or doubled.
  Await("the travellers to be on the map", [&] {
    const Json entities = Ask("GetMap", request)["frame"]["entities"];
    return BytesOf(entities["kinds"]).size() > kTravellers * 9 / 10;
  });
}

void AdminTest::CheckAMove() {
  Ask("AddContainer", R"({"box":{"id":"arena","size":{"x":9,"y":9,"z":9}}})");
  const auto lease = [&] {
    return Ask("GetState", R"({"containers":["arena"]})")["leases"].Items();
  };
  Await("the arena", [&] { return lease().size() == 1 && lease()[0]["state"].Text() == "active"; });
  const std::string other = lease()[0]["worker"].Text() == "w1" ? "w2" : "w1";
  const Json moved = Ask("Move", R"({"container":"arena","worker":")" + other + "\"}");
  EXPECT_EQ(moved["names"][moved["moves"].Items().at(0)["container"].Text()].Text(), "arena");
  Await("the move's outcome", [&] {
    const Json decisions = Ask("ListDecisions", R"({"container":"arena"})")["decisions"];
    return decisions.Items().at(0)["outcome"].Text() == "done";
  });
}

TEST_F(AdminTest, ARunningMeshIsSeenAndSteeredOverHttp) {
  Set("planner.policy", "static");
  Up(2);
  CheckMap();
  CheckAMove();
  EXPECT_EQ(Ask("GetHistory")["workers"].Items().size(), 2);

  Await("the gateway", [&] { return GetState().gateways_size() == 1; });
  const std::string url = GetState().gateways(0).client_url();
  EXPECT_EQ(Get(file().http_address, "/play").redirect,
            "http" + url.substr(2, url.size() - 4) + "play");
  EXPECT_EQ(Scrape(file().http_address).at(R"(tessera_gateways{state="ready"})"), 1);

  ASSERT_TRUE(client().Hold("arena", 1).ok());
  const std::vector<Json> actions = Ask("ListActions")["actions"].Items();
  EXPECT_EQ(actions.at(0)["request"].Text(), R"({"container":"arena","seconds":1})");
  EXPECT_THAT(actions[0]["peer"].Text(), testing::StartsWith("127.0.0.1:"));
  EXPECT_EQ(actions.at(1)["method"].Text(), "Move");
  EXPECT_EQ(Call("Stop", "", token()).status, 200);
}

TEST_F(AdminTest, ALinkSignsInOnceAndItsSessionSurvivesARestart) {
  Process& first = StartOrchestrator(1);
  const std::string address = file().http_address;
  for (const char* page : {"/", "/map"}) {
    EXPECT_THAT(Get(address, page).body, testing::StartsWith("<!doctype html>")) << page;
  }
  EXPECT_EQ(Get(address, "/play").status, 503);

  const Json link = Ask("CreateSignInCode");
  const std::string code = link["code"].Text();
  EXPECT_EQ(link["url"].Text(), "http://" + address + "/#code=" + code);
  const std::string proof = R"({"code":")" + code + "\"}";
  const std::string session = Json(Call("SignIn", proof, "").body)["session"].Text();
  EXPECT_EQ(Call("SignIn", proof, "").status, 401);
  EXPECT_EQ(Call("CreateSignInCode", "", session).status, 403);
  EXPECT_EQ(Call("SignIn", std::string(100'000, ' '), "").status, 413);

  first.Kill();
  StartOrchestrator(1);
  EXPECT_EQ(Call("GetState", "", session).status, 200);
  EXPECT_EQ(Call("GetState", "", "").status, 401);
  const std::string logs = first.Errors();
  EXPECT_THAT(logs, testing::HasSubstr(R"("method":"SignIn")"));
  for (const std::string& secret : {token(), code, session}) {
    EXPECT_THAT(logs, testing::Not(testing::HasSubstr(secret)));
  }
}

TEST_F(AdminTest, ReflectionTakesTheTokenAndHealthIsOpen) {
  StartOrchestrator(1);
  reflection::ServerReflectionRequest request;
  reflection::ServerReflectionResponse response;
  request.set_list_services("");
  EXPECT_EQ(Reflect(request, "", response), grpc::UNAUTHENTICATED);
  EXPECT_FALSE(response.has_list_services_response());
  ASSERT_EQ(Reflect(request, token(), response), grpc::OK);
  EXPECT_THAT(response.DebugString(), testing::HasSubstr("tessera.v1.AdminService"));
  for (const char* symbol : {"tessera.v1.AdminService.GetMap", "grpc.health.v1.Health"}) {
    request.set_file_containing_symbol(symbol);
    ASSERT_EQ(Reflect(request, token(), response), grpc::OK);
    EXPECT_TRUE(response.has_file_descriptor_response()) << symbol;
  }

  grpc::ClientContext context;
  grpc::health::v1::HealthCheckResponse health;
  const auto stub = grpc::health::v1::Health::NewStub(rpc::Dial(file().grpc_address));
  ASSERT_TRUE(stub->Check(&context, {}, &health).ok());
  EXPECT_EQ(health.status(), grpc::health::v1::HealthCheckResponse::SERVING);
}

}  // namespace
}  // namespace tessera::e2e
