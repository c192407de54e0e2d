#include "tests/e2e/harness/sandbox.h"

#include <fcntl.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/e2e/harness/must.h"

namespace tessera::e2e {
namespace {

constexpr int kKilledBySignal = 128;

int CreateFile(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

std::string Tail(const std::string& text, std::size_t bytes) {
  return text.size() <= bytes ? text : "..." + text.substr(text.size() - bytes);
}

}  // namespace

std::filesystem::path Program(const std::string& name) {
  return std::filesystem::path(TESSERA_PROGRAM_FOLDER) / name;
}

std::string ReadFile(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<std::string> Lines(const std::string& text) {
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

bool IsAlive(pid_t pid) {
  const std::string status = ReadFile(absl::StrCat("/proc/", pid, "/status"));
  return !status.empty() && !absl::StrContains(status, "(zombie)");
}

Process::Process(cli::Command command, std::filesystem::path file_stem)
    : command_line_(absl::StrCat(command.program.filename().string(), " ",
                                 absl::StrJoin(command.arguments, " "))),
      file_stem_(std::move(file_stem)) {
  command.stdout_descriptor = CreateFile(file_stem_.string() + ".out");
  command.stderr_descriptor = CreateFile(file_stem_.string() + ".err");
  const absl::Cleanup close_files = [&] {
    close(command.stdout_descriptor);
    close(command.stderr_descriptor);
  };
  child_ = Must(cli::Child::Start(command));
}

int Process::AwaitExit() {
  Await("the end of " + command_line_, [this] { return HasExited(); });
  const cli::Exit exit = child_->Poll().value_or(cli::Exit());
  return exit.code.value_or(kKilledBySignal + exit.signal);
}

void Process::Kill() {
  Signal(SIGKILL);
  AwaitExit();
}

std::string Process::Output() const { return ReadFile(file_stem_.string() + ".out"); }

std::string Process::Errors() const { return ReadFile(file_stem_.string() + ".err"); }

void Process::AwaitOutput(const std::string& text) { AwaitText(text, &Process::Output); }

void Process::AwaitErrors(const std::string& text) { AwaitText(text, &Process::Errors); }

void Process::AwaitText(const std::string& text, std::string (Process::*read)() const) {
  Await(absl::StrCat(text, " from ", command_line_), [&] {
    const bool exited = HasExited();
    if (absl::StrContains((this->*read)(), text)) return true;
    if (exited) throw std::runtime_error(absl::StrCat(command_line_, " ended without ", text));
    return false;
  });
}

std::string Process::Transcript() const {
  constexpr std::size_t kOutputBytes = 1000;
  constexpr std::size_t kErrorBytes = 20000;
  return absl::StrCat("--- [", pid(), "] ", command_line_, "\n", Tail(Output(), kOutputBytes),
                      Tail(Errors(), kErrorBytes));
}

Sandbox::Sandbox() {
  // The developer's own settings must not steer a test to a real mesh or store.
  for (const char* name : {"TESSERA_TOKEN", "TESSERA_STORE"}) unsetenv(name);
  std::string name = (std::filesystem::temp_directory_path() / "tessera-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
}

Sandbox::~Sandbox() {
  processes_.clear();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Sandbox::WriteFile(const std::string& name, const std::string& text) const {
  std::ofstream(folder_ / name) << text;
  return folder_ / name;
}

Process& Sandbox::Start(cli::Command command) {
  const std::filesystem::path stem = folder_ / absl::StrCat("process-", processes_.size());
  return *processes_.emplace_back(std::make_unique<Process>(std::move(command), stem));
}

Outcome Sandbox::Run(cli::Command command) {
  Process& process = Start(std::move(command));
  const int code = process.AwaitExit();
  return {.code = code, .output = process.Output(), .errors = process.Errors()};
}

std::string Sandbox::Transcripts() const {
  std::string text;
  for (const auto& process : processes_) text += process->Transcript();
  return text;
}

}  // namespace tessera::e2e
