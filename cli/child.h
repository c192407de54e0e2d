// Starts, signals and reaps one child process.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace tessera::cli {

struct Command {
  // A name without a slash is looked up on the PATH.
  std::filesystem::path program;
  std::vector<std::string> arguments;
  // Changes to this process's environment. An empty value removes the variable.
  std::map<std::string, std::string> environment;
  int stdout_descriptor = STDERR_FILENO;
  int stderr_descriptor = STDERR_FILENO;
};

inline Command WithArguments(Command command, const std::vector<std::string>& more) {
  command.arguments.insert(command.arguments.end(), more.begin(), more.end());
  return command;
}

// How a process ended.
struct Exit {
  // Absent if a signal ended it.
  std::optional<int> code;
  int signal = 0;
};

// "exited with code 1", or "was killed by SIGKILL".
std::string Describe(const Exit& exit);

// The child has a process group of its own, so a Ctrl-C in the terminal does not reach it. It is
// killed when this object is destroyed, and also when the thread that started it ends.
class Child {
 public:
  static absl::StatusOr<std::unique_ptr<Child>> Start(const Command& command);

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }

  // Does nothing once the child has been reaped, when its pid may be another's.
  void Signal(int signal) const;

  // How the child ended, if it has. Does not block.
  std::optional<Exit> Poll();

 private:
  explicit Child(pid_t pid) : pid_(pid) {}

  pid_t pid_;
  std::optional<Exit> exit_;
};

}  // namespace tessera::cli
