// A fixture that runs the real `tessera` program against a scripted orchestrator.
#pragma once

#include <unistd.h>

#include <memory>
#include <string>
#include <utility>

#include "common/process/shell_word.h"
#include "orchestrator/store/events/event_log.h"
#include "orchestrator/store/sql/open.h"
#include "tests/e2e/harness/mesh_test.h"
#include "tests/unit/cli/fake_orchestrator.h"

namespace tessera::cli {

class ScriptedTest : public e2e::MeshTest {
 protected:
  void Serve(FakeOrchestrator::Script script) {
    orchestrator_ = std::make_unique<FakeOrchestrator>(std::move(script));
    e2e::Must(WriteMeshFile(data_folder(), {orchestrator_->address(), "127.0.0.1:0", getpid()}));
    sandbox().WriteFile("data/token", FakeOrchestrator::kToken);
  }

  void StoreEvents(const std::vector<std::string>& envelopes) {
    std::filesystem::create_directories(data_folder());
    const auto database = e2e::Must(store::OpenWriter(StorePath(data_folder())));
    for (const std::string& envelope : envelopes) {
      e2e::Must(
          database->Write([&] { return store::AppendEvent(*database, envelope, WallTime()); }));
    }
  }

  void ExpectFailure(const e2e::Arguments& arguments, int code, const std::string& message) {
    const e2e::Outcome outcome = TryTessera(arguments);
    EXPECT_EQ(outcome.code, code) << message;
    EXPECT_THAT(outcome.errors, testing::HasSubstr(message));
  }

  // A line of the shell, in the sandbox's folder and with `tessera` on the PATH.
  Command InShell(const std::string& line) {
    const std::string programs = ShellWord(e2e::Program("tessera").parent_path());
    return {"/bin/sh",
            {"-c", "cd && PATH=" + programs + ":$PATH && " + line},
            {{"HOME", sandbox().folder()}, {"TERM", "xterm"}, {"SHELL", "/bin/sh"}}};
  }

  std::unique_ptr<FakeOrchestrator> orchestrator_;
};

}  // namespace tessera::cli
