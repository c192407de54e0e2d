// The tree of commands: its help, its examples, its mistakes and its completion.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/arguments/completion.h"
#include "cli/arguments/help.h"
#include "cli/arguments/parser.h"
#include "cli/arguments/shell_line.h"
#include "cli/commands.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::string>;

std::vector<const Subcommand*> AllCommandsOf(const Subcommand& root) {
  std::vector<const Subcommand*> commands = {&root};
  for (std::size_t i = 0; i < commands.size(); ++i) {
    for (const Subcommand& child : commands[i]->children()) commands.push_back(&child);
  }
  return commands;
}

// The arguments of each `tessera` on a line of the shell.
std::vector<Words> CallsIn(const std::string& line) {
  std::vector<Words> calls;
  const Words commands = absl::StrSplit(line, absl::ByAnyChar("|&()<>"));
  for (const std::string& command : commands) {
    Words words = SplitShellLine(command);
    std::erase(words, "");
    const auto program = std::ranges::find(words, "tessera");
    if (program != words.end()) calls.emplace_back(program + 1, words.end());
  }
  return calls;
}

// Empty if there is none.
std::string MistakeIn(const std::string& arguments) {
  return MessageOf(Parse(Select(*MakeCommands(), SplitShellLine(arguments))));
}

TEST(HelpTest, EveryCommandHasExamplesOfItselfThatParseAndTakesJson) {
  const auto root = MakeCommands();
  for (const Subcommand* command : AllCommandsOf(*root)) {
    SCOPED_TRACE(command->Path());
    EXPECT_THAT(HelpText(*command, 100), HasSubstr("Examples:\n  # "));
    EXPECT_EQ(command->FindOption("--json") != nullptr, command->is_runnable());
    for (const Subcommand::Sample& example : command->examples()) {
      EXPECT_THAT(example.line, HasSubstr(command->Path()));
      ASSERT_THAT(CallsIn(example.line), testing::Not(IsEmpty()));
      for (const Words& call : CallsIn(example.line)) {
        EXPECT_EQ(MessageOf(Parse(Select(*MakeCommands(), call))), "") << example.line;
      }
    }
  }
}

TEST(HelpTest, ItsProseFitsANarrowTerminal) {
  const auto root = MakeCommands();
  for (const Subcommand* command : AllCommandsOf(*root)) {
    const std::string help = HelpText(*command, 50);
    const Words lines = absl::StrSplit(help.substr(0, help.find("Examples:")), '\n');
    for (const std::string& line : lines) EXPECT_LE(line.size(), 50) << line;
  }
}

TEST(ParserTest, SaysWhatWasProbablyMeant) {
  EXPECT_THAT(MistakeIn("backup"), HasSubstr(R"(did you mean "save backup"?)"));
  EXPECT_THAT(MistakeIn("get workers"), HasSubstr(R"(did you mean "status"?)"));
  EXPECT_THAT(MistakeIn("container ls"), HasSubstr(R"(did you mean "list"?)"));
  EXPECT_THAT(MistakeIn("save resotre x"), HasSubstr(R"(did you mean "restore"?)"));
  EXPECT_THAT(MistakeIn("status --wacth"), HasSubstr(R"(did you mean "--watch"?)"));
  EXPECT_THAT(MistakeIn("rebalance --dry"), HasSubstr(R"(did you mean "--dry-run"?)"));
  EXPECT_THAT(MistakeIn("status -watch"), HasSubstr(R"(did you mean "--watch"?)"));
  EXPECT_EQ(MistakeIn("container"), "`tessera container` needs a command: add, remove, list");
  EXPECT_EQ(MistakeIn("hold c --seconds"), "--seconds needs a value: --seconds SECONDS");
  EXPECT_EQ(MistakeIn("status --data --json"), "--data needs a value: --data DIR");
  EXPECT_EQ(MistakeIn("status --data a --data b"), "--data can be given only once");
  EXPECT_THAT(MistakeIn("status --token=hunter2"), testing::Not(HasSubstr("hunter2")));
}

TEST(ParserTest, OptionsMayStandAnywhereAndANameMayLookLikeOne) {
  const auto root = MakeCommands();
  const Selection selection = Select(*root, SplitShellLine("--data status save --json export"));
  ASSERT_TRUE(Parse(selection).ok());
  EXPECT_EQ(selection.command->Path(), "tessera save export");
  EXPECT_EQ(selection.command->context().mesh.data_folder, "status");
  EXPECT_TRUE(selection.command->context().console.json);
  EXPECT_EQ(MistakeIn("hold --seconds=5 -- --odd"), "");
  EXPECT_EQ(MistakeIn("help save backup"), "");
}

TEST(ShellLineTest, UndoesQuotesAndKeepsTheWordBeingTyped) {
  EXPECT_THAT(SplitShellLine(R"(a 'b c'd "e\"" f\ g '' )"),
              ElementsAre("a", "b cd", "e\"", "f g", "", ""));
  EXPECT_THAT(SplitShellLine("ls | x 'half a;"), ElementsAre("x", "half a;"));
}

// Each line of the answer, without its description.
Words CompletionsOf(const std::string& line) {
  const auto names = [](Offer offer, const MeshLocation& mesh) -> Words {
    if (offer == Offer::kWorkers) return {"w1", "w2", "in-" + mesh.data_folder.filename().string()};
    Words containers = {"old town", "bad\x1b"};
    for (int i = 0; i < 5000; ++i) containers.push_back(absl::StrCat("cell_", i));
    return containers;
  };
  Words lines = absl::StrSplit(Complete(*MakeCommands(), line, names), '\n');
  lines.pop_back();
  for (std::string& answer : lines) answer = answer.substr(0, answer.find('\t'));
  return lines;
}

TEST(CompletionTest, OffersCommandsOptionsAndFiles) {
  EXPECT_THAT(CompletionsOf("tessera sta"), ElementsAre("words", "sta", "status"));
  EXPECT_THAT(CompletionsOf("tessera _"), ElementsAre("words", "_"));
  EXPECT_THAT(CompletionsOf("tessera save b"), ElementsAre("words", "b", "backup"));
  EXPECT_THAT(CompletionsOf("tessera help save b"), ElementsAre("words", "b", "backup"));
  EXPECT_THAT(CompletionsOf("tessera status --w"), ElementsAre("words", "--w", "--watch"));
  EXPECT_THAT(CompletionsOf("tessera plan replay --policy=p"),
              ElementsAre("words", "--policy=p", "--policy=pack"));
  EXPECT_THAT(CompletionsOf("tessera check "), ElementsAre("files", ""));
  EXPECT_THAT(CompletionsOf("tessera --data "), ElementsAre("folders", ""));
  EXPECT_THAT(CompletionsOf("tessera hold --seconds "), ElementsAre("words", ""));
}

TEST(CompletionTest, OffersTheNamesOfTheMeshThatTheLineNames) {
  EXPECT_THAT(CompletionsOf("tessera move --timeout 5 'o"), ElementsAre("words", "o", "old town"));
  EXPECT_THAT(CompletionsOf("tessera move old\\ town w"), ElementsAre("words", "w", "w1", "w2"));
  EXPECT_THAT(CompletionsOf("tessera --data=a/b drain i"), ElementsAre("words", "i", "in-b"));
  EXPECT_THAT(CompletionsOf("tessera hold b"), ElementsAre("words", "b"));
  const Words many = CompletionsOf("tessera hold c");
  EXPECT_EQ(many.size(), 1002);
  EXPECT_EQ(many.back(), "cell_999");
}

}  // namespace
}  // namespace tessera::cli
