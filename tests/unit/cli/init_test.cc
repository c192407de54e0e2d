// `tessera init`. That its game builds and runs is for tests/install to show.

#include "tests/unit/cli/scripted_test.h"

namespace tessera::cli {
namespace {

using testing::HasSubstr;

class InitTest : public ScriptedTest {
 protected:
  e2e::Outcome Init(const std::string& folder) {
    return sandbox().Run(InShell("tessera init -- " + ShellWord(folder)));
  }

  std::string WorldIn(const std::string& folder) {
    const std::string check = "tessera check --json ./" + ShellWord(folder) + "/world.toml";
    return e2e::Json(sandbox().Run(InShell(check)).output)["world"].Text();
  }
};

TEST_F(InitTest, TheWorldTakesItsFoldersNameIfItCan) {
  for (const std::string name : {"my-game", "Jo's $game #2", "東京", "-x", "starter"}) {
    EXPECT_EQ(Init("games/" + name + "/").code, 0);
    EXPECT_EQ(WorldIn("games/" + name), name);
  }
  for (const std::string& name :
       {std::string(200, 'x'), std::string("a\tb"), std::string("\xFF")}) {
    EXPECT_EQ(Init(name).code, 0);
    EXPECT_EQ(WorldIn(name), "starter");
  }
  const std::string json = sandbox().Run(InShell("tessera init --json 'c\td'")).output;
  EXPECT_EQ(e2e::Json(json)["folder"].Text(), "c\td");
  EXPECT_THAT(Init("-a b").output, HasSubstr("cd './-a b'\n"));
}

TEST_F(InitTest, ItNeverOverwrites) {
  const std::filesystem::path readme = sandbox().WriteFile("README.md", "mine");
  std::filesystem::create_symlink("nowhere", sandbox().folder() / "main.cc");
  const e2e::Outcome refused = Init(".");
  EXPECT_EQ(refused.code, 1);
  EXPECT_THAT(refused.errors, HasSubstr("has main.cc already, so nothing was written"));
  EXPECT_FALSE(std::filesystem::exists(sandbox().folder() / "world.toml"));

  std::filesystem::remove(sandbox().folder() / "main.cc");
  EXPECT_EQ(Init(".").code, 0);
  EXPECT_EQ(e2e::ReadFile(readme), "mine");
  EXPECT_EQ(WorldIn("."), sandbox().folder().filename());
}

TEST_F(InitTest, AFolderThatCannotHoldAGameGetsAClearError) {
  sandbox().WriteFile("file", "");
  EXPECT_THAT(Init("file").errors, HasSubstr("cannot make the folder \"file\""));
  EXPECT_THAT(Init("").errors, HasSubstr("cannot make the folder \"\""));
  EXPECT_THAT(Init("a;b").errors, HasSubstr("CMake cannot build in"));
  EXPECT_FALSE(std::filesystem::exists(sandbox().folder() / "a;b"));
}

}  // namespace
}  // namespace tessera::cli
