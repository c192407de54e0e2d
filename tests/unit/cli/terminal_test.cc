// Runs `tessera` on a terminal, and completes its command lines in real shells.

#include "tests/unit/cli/scripted_test.h"

namespace tessera::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

class TerminalTest : public ScriptedTest {
 protected:
  Command OnTerminal(const std::string& line, const std::string& size = "cols 100 rows 40") {
    return InShell("exec script -qefc " + ShellWord("stty " + size + "; " + line) + " /dev/null");
  }

  // Types a command with Tab at each word, and returns the call that it made.
  std::string CallCompletedIn(const std::string& shell, const std::string& set_up) {
    Serve({.states = {R"(leases { container: 'rt_7' name: "market's: $hall" })"}});
    sandbox().WriteFile("keys", set_up + "\ntessera hol\t--da\tda\t ma\t\nexit\n");
    // The keyboard has to stay open until the shell has gone.
    sandbox().Run(
        InShell("{ cat keys; until [ -e gone ]; do sleep 0.02; done; } | "
                "script -qec '" +
                shell + "; touch gone' /dev/null"));
    return orchestrator_->calls().empty() ? "" : orchestrator_->calls().back();
  }
};

TEST_F(TerminalTest, BashCompletesCommandsOptionsFoldersAndLiveNames) {
  EXPECT_EQ(CallCompletedIn("bash --norc", "source <(tessera completion bash)"),
            "Hold market's: $hall 120");
}

TEST_F(TerminalTest, ZshCompletesThemToo) {
  EXPECT_EQ(CallCompletedIn("zsh -f",
                            "autoload compinit; compinit -uD; "
                            "source <(tessera completion zsh)"),
            "Hold market's: $hall 120");
}

TEST_F(TerminalTest, FishCompletesThemToo) {
  // Without this folder, fish would fill it from the manual pages, in the background.
  std::filesystem::create_directories(sandbox().folder() /
                                      ".local/share/fish/generated_completions");
  EXPECT_EQ(CallCompletedIn("fish", "tessera completion fish | source"),
            "Hold market's: $hall 120");
}

TEST_F(TerminalTest, NoNameFromTheMeshCanSteerIt) {
  Serve({.states = {R"(world: 'a\033]0;x\007' store_error: '\302\2332J' workers { id: 'b\033c' })"},
         .exports = {"{\"name\":\"\xC2\x9B\"}\n"}});
  const std::string shown =
      sandbox()
          .Run(OnTerminal(
              "for c in status 'status --json' 'save export'; do tessera $c --data data; done"))
          .output;
  EXPECT_THAT(shown, HasSubstr("a?]0;x?"));
  EXPECT_THAT(shown, HasSubstr(R"({"name":"?"})"));
  EXPECT_EQ(shown.find_first_of("\x1b\a\x9B"), std::string::npos);
  EXPECT_THAT(Tessera({"save", "export"}), HasSubstr("\xC2\x9B"));
}

TEST_F(TerminalTest, StatusFitsANarrowOne) {
  Serve({.states = {R"(workers { id: 'w1' state: 'ready' load: 0.5 http_address: '127.0.0.1:40000' }
                       planner_verdict: 'Every worker is within the tolerance of its share of it.')"}});
  const std::string shown =
      sandbox().Run(OnTerminal("tessera status --data data", "cols 44 rows 40")).output;
  EXPECT_THAT(shown, HasSubstr("50%"));
  for (const std::string& line : e2e::Lines(shown)) EXPECT_LE(line.size(), 44 + 1) << line;
}

TEST_F(TerminalTest, AWatchRedrawsWhatFitsAndMarksItStale) {
  Serve({});
  e2e::Process& watch = sandbox().Start(
      OnTerminal("exec tessera status -w --interval 0.1 --data data", "cols 200 rows 7"));
  watch.AwaitOutput("more lines\r\n\x1b[J\x1b[?7h\x1b[H");
  orchestrator_.reset();
  watch.AwaitOutput("STALE, as of");
}

TEST_F(TerminalTest, DrainBackupAndRestoreShowProgressThereAlone) {
  constexpr const char* kDraining = "workers { id: 'w1' incarnation: 1 containers: 8 }";
  Serve({.states = {kDraining, "", kDraining, ""}});
  StoreEvents({"[1]", "[2]"});
  const auto all = [](const std::string& copy) {
    return "tessera drain w1 --data data && tessera save backup --data data " + copy +
           ".backup && tessera save restore " + copy + ".backup --data " + copy;
  };
  const std::string shown = sandbox().Run(OnTerminal(all("a"))).output;
  EXPECT_THAT(shown, HasSubstr("Draining w1  [--------------------] 0 of 8 containers"));
  EXPECT_THAT(shown, HasSubstr("\r\x1b[2Kw1 is drained"));
  EXPECT_THAT(shown, testing::ContainsRegex("Backing up .* 0 of [1-9] rows"));
  EXPECT_THAT(shown, testing::ContainsRegex("Restoring .* 0 of [1-9] rows"));

  const e2e::Outcome quiet = sandbox().Run(InShell(all("b")));
  EXPECT_EQ(quiet.code, 0);
  EXPECT_EQ(quiet.errors, "");
  EXPECT_THAT(quiet.output, Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace tessera::cli
