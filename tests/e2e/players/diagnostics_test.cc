// A player in a Caravans world from before there were players, as an operator sees them.
#include <csignal>
#include <filesystem>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "tests/e2e/players/plaza_test.h"

namespace tessera::e2e {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

constexpr const char* kName = "ines-of-the-secret-name";
constexpr const char* kSpeech = "a-secret-payload";

class ObservedPlayerTest : public PlazaTest {
 protected:
  Process& OpenOldWorld() {
    std::filesystem::create_directories(data_folder());
    std::filesystem::copy_file(TESSERA_FORMAT_2_STORE, store_url());
    Set("world.tick_hz", "20");
    Set("grid.cell_size", "[8192, 512, 8192]");
    Set("grid.cells", "[2, 1, 1]");
    Process& up = Up(2, {"--gateways", "1"});
    set_urls({UrlOf(AwaitGateway(*this, "gateway-1"))});
    return up;
  }

  // "role stage", for each event of the command `say`, by correlation id.
  static std::map<std::string, std::set<std::string>> TrailsOfSay(const std::string& report) {
    std::map<std::string, std::set<std::string>> trails;
    for (const Json& process : Json(report)["processes"].Items()) {
      for (const Json& event : process["snapshot"]["events"].Items()) {
        if (event["entity"].Text() != "say") continue;
        trails[event["correlationId"].Text()].insert(event["networkRole"].Text() + " " +
                                                     event["stage"].Text());
      }
    }
    return trails;
  }

  static void ExpectNothingPrivate(const std::string& text) {
    const std::string id = absl::StrCat(Raw(CharacterId(kName)));
    for (const char* secret : {kName, kSpeech, id.c_str(), "127.0.0.1"}) {
      EXPECT_THAT(text, Not(HasSubstr(secret)));
    }
  }

  void ExpectCommandIsFollowed(client::Core& ines) {
    EXPECT_TRUE(Json(Tessera({"diagnostics", "--verbose", "on", "--json"}))["verbose"].Flag());
    ines.Send("say", {{"text", std::string(kSpeech)}});
    PlayUntil("the command to settle", [&] { return ines.unsettled() == 0; });
    const std::string report = Tessera({"diagnostics", "--json"});
    ExpectNothingPrivate(report);
    const auto trails = TrailsOfSay(report);
    ASSERT_EQ(trails.size(), 1);
    const auto& [id, steps] = *trails.begin();
    EXPECT_THAT(steps, IsSupersetOf({"gateway sent", "worker applied", "gateway settled"}));
    const std::string text = Tessera({"diagnostics", id});
    EXPECT_THAT(text, HasSubstr("applied"));
    EXPECT_THAT(text, Not(HasSubstr("save")));
  }

  void ExpectLateGatewayIsVerboseAndSilentOneIsNamed() {
    Process& late = StartGateway("late");
    AwaitGateway(*this, "late");
    late.Signal(SIGSTOP);
    const Json report(Tessera({"diagnostics", "--json"}));
    late.Signal(SIGCONT);
    EXPECT_EQ(report["unanswered"], Json(R"(["late"])"));
    EXPECT_EQ(report["processes"].Items().size(), 4);

    late.Signal(SIGTERM);
    late.AwaitExit();
    EXPECT_TRUE(Json(ReadFile(data_folder() / "diagnostics/gateway-late.json"))["verbose"].Flag());
  }

  void ExpectEachProcessLeftItsSnapshot(const Process& up) {
    EXPECT_THAT(up.Output() + up.Errors(), HasSubstr("diagnostics health: "));
    for (const std::string name : {"orchestrator", "worker-w1", "worker-w2", "gateway-gateway-1"}) {
      const std::string text = ReadFile(data_folder() / "diagnostics" / (name + ".json"));
      EXPECT_THAT(text, testing::StartsWith("{\n  \"schemaVersion\": 1,\n")) << name;
      ExpectNothingPrivate(text);
    }
  }
};

TEST_F(ObservedPlayerTest, IsFollowedWithoutBeingNamedAndIsPrintedWithTheMeshUpOrDown) {
  Process& up = OpenOldWorld();
  gateway::Claims claims = ClaimsOf(kName);
  claims.world = "caravans";
  client::Core& ines = Connect(Sign(*this, claims));
  ASSERT_EQ(ines.state(), ClientState::kPlaying);
  ExpectCommandIsFollowed(ines);

  AwaitSaves(2);
  const Json online(Tessera({"save", "character", kName, "--json"}));
  EXPECT_TRUE(online["online"].Flag());
  EXPECT_EQ(online["record"]["fields"]["objective"]["text"].Text(), "Go to Atlanta");
  EXPECT_EQ(TryTessera({"save", "character", "nobody"}).code, 1);

  ExpectLateGatewayIsVerboseAndSilentOneIsNamed();
  Tessera({"stop"});
  EXPECT_EQ(up.AwaitExit(), 0);
  ExpectEachProcessLeftItsSnapshot(up);
  const std::string text = Tessera({"save", "character", online["id"].Text()});
  EXPECT_THAT(text, HasSubstr(kName));
  EXPECT_THAT(text, HasSubstr("walking boots"));
}

}  // namespace
}  // namespace tessera::e2e
