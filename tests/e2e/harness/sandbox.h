// A temporary folder and the processes that run in it, none of which outlives it.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cli/child.h"

namespace tessera::e2e {

using Arguments = std::vector<std::string>;

// Where the build puts `tessera` and the other programs.
std::filesystem::path Program(const std::string& name);

std::string ReadFile(const std::filesystem::path& path);
std::vector<std::string> Lines(const std::string& text);

// Whether the process exists and has not ended. It need not be a child of this one.
bool IsAlive(pid_t pid);

// A process whose output goes to files.
class Process {
 public:
  Process(cli::Command command, std::filesystem::path file_stem);

  pid_t pid() const { return child_->pid(); }
  void Signal(int signal) const { child_->Signal(signal); }
  bool HasExited() { return child_->Poll().has_value(); }

  // Its exit code, or 128 plus the signal that ended it.
  int AwaitExit();
  void Kill();

  // So far.
  std::string Output() const;
  std::string Errors() const;
  void AwaitOutput(const std::string& text);
  void AwaitErrors(const std::string& text);

  // The command line, and the end of its output.
  std::string Transcript() const;

 private:
  void AwaitText(const std::string& text, std::string (Process::*read)() const);

  std::string command_line_;
  std::filesystem::path file_stem_;
  std::unique_ptr<cli::Child> child_;
};

struct Outcome {
  int code = 0;
  std::string output;
  std::string errors;
};

class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path WriteFile(const std::string& name, const std::string& text) const;

  Process& Start(cli::Command command);
  Outcome Run(cli::Command command);

  // Of everything that has run, for a failure's report.
  std::string Transcripts() const;

 private:
  std::filesystem::path folder_;
  std::vector<std::unique_ptr<Process>> processes_;
};

}  // namespace tessera::e2e
