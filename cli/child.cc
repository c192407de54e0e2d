#include "cli/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace tessera::cli {
namespace {

std::vector<std::string> EnvironmentWith(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (!changes.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) entries.push_back(absl::StrCat(name, "=", value));
  }
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns only on failure, with errno set. Other threads may have held locks at the fork, so
// nothing here allocates.
void Become(const Command& command, pid_t parent, char* const* arguments,
            char* const* environment) {
  if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) return;
  if (getppid() != parent) return;

  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  if (dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0) return;
  if (dup2(command.stdout_descriptor, STDOUT_FILENO) < 0) return;
  if (dup2(command.stderr_descriptor, STDERR_FILENO) < 0) return;
  execvpe(arguments[0], arguments, environment);
}

absl::Status CannotRun(const Command& command, int error) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot run ", command.program.string(), ": ", std::strerror(error)));
}

}  // namespace

std::string Describe(const Exit& exit) {
  if (exit.code) return absl::StrCat("exited with code ", *exit.code);
  const char* name = sigabbrev_np(exit.signal);
  if (name == nullptr) return absl::StrCat("was killed by signal ", exit.signal);
  return absl::StrCat("was killed by SIG", name);
}

absl::StatusOr<std::unique_ptr<Child>> Child::Start(const Command& command) {
  std::vector<std::string> argument_texts = command.arguments;
  argument_texts.insert(argument_texts.begin(), command.program.string());
  std::vector<std::string> environment_texts = EnvironmentWith(command.environment);
  const std::vector<char*> arguments = NullTerminated(argument_texts);
  const std::vector<char*> environment = NullTerminated(environment_texts);

  // The child writes its errno here if it cannot start. A successful exec closes the pipe instead.
  std::array<int, 2> report{};
  if (pipe2(report.data(), O_CLOEXEC) != 0) return CannotRun(command, errno);
  const absl::Cleanup close_reader = [&] { close(report[0]); };

  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) {
    Become(command, parent, arguments.data(), environment.data());
    const int error = errno;
    [[maybe_unused]] const ssize_t written = write(report[1], &error, sizeof(error));
    _exit(EXIT_FAILURE);
  }
  int error = errno;
  close(report[1]);
  if (pid < 0) return CannotRun(command, error);

  std::unique_ptr<Child> child(new Child(pid));
  if (TEMP_FAILURE_RETRY(read(report[0], &error, sizeof(error))) > 0) {
    return CannotRun(command, error);
  }
  return child;
}

Child::~Child() {
  if (exit_) return;
  // The whole group, in case the program is a script that started the real one.
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

void Child::Signal(int signal) const {
  if (!exit_) kill(pid_, signal);
}

std::optional<Exit> Child::Poll() {
  int status = 0;
  if (!exit_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_ =
        WIFEXITED(status) ? Exit{.code = WEXITSTATUS(status)} : Exit{.signal = WTERMSIG(status)};
  }
  return exit_;
}

}  // namespace tessera::cli
