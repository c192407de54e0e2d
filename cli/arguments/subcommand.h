// The tree of commands as plain data, from which parsing, help and completion all work.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/arguments/readers.h"
#include "cli/console.h"
#include "cli/mesh_location.h"
#include "common/time.h"

namespace tessera::cli {

// What a shell offers for an argument.
enum class Offer : std::uint8_t {
  kNothing,
  kFiles,
  kFolders,
  kCommands,
  kWorkers,
  kContainers,
  kRuntimeContainers,
  kPolicies,
};

// An option, a flag or a positional argument.
struct Parameter {
  bool is_option() const { return name.starts_with("--"); }
  bool is_flag() const { return flag != nullptr; }
  // "--data DIR", "--json" or "FILE".
  std::string Usage() const;

  // Positional arguments are required unless they are made optional, and options the reverse.
  Parameter& Required();
  Parameter& Optional();
  Parameter& Offers(Offer what);
  Parameter& Offers(std::vector<std::string> fixed_words);
  // A second name, such as "-w".
  Parameter& Short(std::string letter);

  std::string name;
  std::string short_name;
  std::string placeholder;
  std::string help;
  Reader reader;
  bool* flag = nullptr;
  bool required = false;
  Offer offer = Offer::kNothing;
  std::vector<std::string> words;
};

// The values of the options that many commands take.
struct Context {
  static constexpr double kDefaultTimeoutSeconds = 180;

  Duration timeout() const { return FromSeconds(timeout_seconds.value_or(kDefaultTimeoutSeconds)); }

  Console console;
  MeshLocation mesh;
  // Empty for the data folder's own.
  std::string store_url;
  std::optional<double> timeout_seconds;
};

class Subcommand {
 public:
  using Action = std::function<absl::Status(const Context&)>;

  struct Sample {
    std::string line;
    std::string effect;
  };

  Subcommand(std::string name, std::string summary, const Subcommand* parent = nullptr);
  Subcommand(const Subcommand&) = delete;
  Subcommand& operator=(const Subcommand&) = delete;

  // A command below this one. `summary` is one line without a full stop.
  Subcommand& Add(std::string name, std::string summary);
  // The commands that are added from now on are listed under this heading.
  void BeginSection(std::string heading);

  // A value that lives as long as the command, for its parameters to fill and its action to read.
  template <typename Value>
  Value& Keep() {
    auto value = std::make_shared<Value>();
    kept_.push_back(value);
    return *value;
  }

  // `usage` is a name and a placeholder, as in "--workers N". `help` states any default.
  Parameter& Option(const std::string& usage, Reader reader, std::string help);
  Parameter& Flag(std::string name, bool& target, std::string help);
  Parameter& Positional(std::string name, Reader reader, std::string help);

  // These fill the Context.
  Subcommand& TakesDataFolder();
  Subcommand& TakesMesh();  // --data and --orchestrator.
  Subcommand& TakesStore();
  Subcommand& TakesTimeout();

  // `line` is a whole command line, which a test parses. Every command has at least one.
  Subcommand& Example(std::string line, std::string effect);

  // Also adds --json, so call it after the command's own parameters. An error is printed for the
  // action, and its code chooses the exit code: see failure.h.
  void Runs(Action action);

  // "tessera save backup".
  std::string Path() const;
  // Null if there is none.
  Subcommand* FindChild(const std::string& name);
  const Parameter* FindOption(const std::string& name) const;

  const std::string& name() const { return name_; }
  const std::string& summary() const { return summary_; }
  const std::string& section() const { return section_; }
  const std::list<Subcommand>& children() const { return children_; }
  const std::deque<Parameter>& parameters() const { return parameters_; }
  const std::vector<Sample>& examples() const { return examples_; }
  const Context& context() const { return context_; }

  // From help and completion.
  bool is_hidden() const { return name_.starts_with("__"); }
  // Otherwise it only holds other commands.
  bool is_runnable() const { return action_ != nullptr; }
  absl::Status Run() const { return action_(context_); }

 private:
  const std::string name_;
  const std::string summary_;
  const Subcommand* const parent_;
  std::string section_;
  std::string next_section_;
  std::list<Subcommand> children_;
  std::deque<Parameter> parameters_;
  std::vector<Sample> examples_;
  std::vector<std::shared_ptr<void>> kept_;
  Context context_;
  Action action_;
};

}  // namespace tessera::cli
