#include "cli/record.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/mesh_client.h"
#include "cli/render.h"
#include "common/process/clock.h"
#include "common/process/signals.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

// A plan is scored on the step after the one that it saw.
constexpr int kFewestTraceSteps = 2;
constexpr int kMostTraceSteps = 10'000'000;
constexpr int kStepsBetweenReports = 10;
// How long a recording may run over, to get the steps that a trace has to have.
constexpr Duration kGrace = std::chrono::seconds(5);

struct RecordOptions {
  // A new file, or "-" for standard output.
  std::string trace = "-";
  // It ends at the first of these, at SIGINT or SIGTERM, or when the world stops.
  std::optional<double> seconds;
  std::optional<int> steps;
};

// Takes whole lines, and leaves only whole lines.
class TraceOutput {
 public:
  explicit TraceOutput(std::string path) : path_(std::move(path)) {}

  bool is_file() const { return path_ != "-"; }

  absl::Status Open() {
    if (!is_file()) return absl::OkStatus();
    std::error_code ignored;
    if (std::filesystem::exists(path_, ignored)) {
      return absl::InvalidArgumentError(path_ + " exists; name a new file, or remove that one");
    }
    if (path_.ends_with(".gz")) {
      return absl::InvalidArgumentError("a trace is recorded as plain text; gzip it afterwards");
    }
    file_.open(path_, std::ios::binary);
    return file_ ? absl::OkStatus() : Failure();
  }

  absl::Status Write(const std::string& lines) {
    if (!is_file()) return Console::Print(lines);
    if (!(file_ << lines << std::flush)) return Failure();
    bytes_ += lines.size();
    return absl::OkStatus();
  }

  // Cuts off what a failed write left, and removes a file that got nothing.
  void Close() {
    if (!is_file()) return;
    file_.close();
    std::error_code ignored;
    std::filesystem::resize_file(path_, bytes_, ignored);
    if (bytes_ == 0) std::filesystem::remove(path_, ignored);
  }

 private:
  absl::Status Failure() const {
    return absl::InternalError(absl::StrCat("cannot write ", path_, ": ", std::strerror(errno)));
  }

  const std::string path_;
  std::ofstream file_;
  std::uintmax_t bytes_ = 0;
};

class Recorder {
 public:
  Recorder(const RecordOptions& options, TraceOutput& output)
      : options_(options), output_(output) {}

  // The first is the header. Lines are held back until they make a valid trace.
  absl::Status Take(const std::string& line) {
    if (lines_taken_ == 0) absl::FPrintF(stderr, "Recording a step a second; Ctrl-C ends it\n");
    unwritten_ += line;
    const int steps = lines_taken_++;
    if (steps < kFewestTraceSteps) return absl::OkStatus();
    TESSERA_RETURN_IF_ERROR(output_.Write(std::exchange(unwritten_, {})));
    steps_ = steps;
    if (steps % kStepsBetweenReports == 0) absl::FPrintF(stderr, "%d steps so far\n", steps);
    return absl::OkStatus();
  }

  // These may be called from any thread.
  void Interrupt() { interrupted_ = true; }
  bool IsEnough() const {
    if (interrupted_ || (options_.steps && steps_ >= *options_.steps)) return true;
    const Duration grace = steps_ == 0 ? kGrace : Duration::zero();
    return options_.seconds && elapsed() >= FromSeconds(*options_.seconds) + grace;
  }

  // Those that have been written.
  int steps() const { return steps_; }
  Duration elapsed() const { return Now() - began_; }

 private:
  const RecordOptions& options_;
  TraceOutput& output_;
  const Instant began_ = Now();
  std::string unwritten_;
  int lines_taken_ = 0;
  std::atomic<int> steps_ = 0;
  std::atomic<bool> interrupted_ = false;
};

// However it ends, it has written a valid trace or nothing.
absl::Status RecordTrace(const MeshLocation& location, const RecordOptions& options,
                         Console console) {
  TraceOutput output(options.trace);
  Recorder recorder(options, output);
  const SignalWatcher watcher([&](int) { recorder.Interrupt(); }, Hangups::kWatch);
  TESSERA_RETURN_IF_ERROR(output.Open());
  const absl::Status ended =
      MeshClient(location).RecordTrace([&](const std::string& line) { return recorder.Take(line); },
                                       [&] { return recorder.IsEnough(); });
  output.Close();
  if (recorder.steps() > 0) {
    absl::FPrintF(stderr, "Recorded %s in %.1f s\n", Counted(recorder.steps(), "step"),
                  ToSeconds(recorder.elapsed()));
  }
  TESSERA_RETURN_IF_ERROR(ended);
  if (recorder.steps() == 0) {
    return absl::AbortedError(
        "nothing was written, since a trace needs two steps with some load; record for longer");
  }
  if (!output.is_file()) return absl::OkStatus();
  JsonWriter json;
  json.BeginObject().Key("trace").String(options.trace).Key("steps").Integer(recorder.steps());
  return console.Report("", json);
}

}  // namespace

void AddRecordCommand(Subcommand& plan) {
  Subcommand& command = plan.Add("record", "Write a running mesh's trace, a step a second");
  auto& options = command.Keep<RecordOptions>();
  command.Positional("FILE", Text(options.trace), "A new file; standard output by default")
      .Optional()
      .Offers(Offer::kFiles);
  command.Option("--seconds SECONDS", Seconds(options.seconds), "Stop after this long");
  command.Option("--steps N", Integer(options.steps, kFewestTraceSteps, kMostTraceSteps),
                 "Stop after this many");
  command.TakesMesh();
  command.Example("tessera plan record evening.jsonl --seconds 600", "Record ten minutes");
  command.Runs([&options](const Context& context) {
    return RecordTrace(context.mesh, options, context.console);
  });
}

}  // namespace tessera::cli
