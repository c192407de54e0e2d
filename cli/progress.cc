#include "cli/progress.h"

#include <unistd.h>

#include <cstdio>

#include "absl/strings/str_format.h"
#include "cli/terminal.h"
#include "common/process/clock.h"

namespace tessera::cli {
namespace {

constexpr Duration kRedrawPeriod = std::chrono::milliseconds(100);
constexpr std::uint64_t kBarLength = 20;
constexpr const char* kEraseLine = "\r\x1b[2K";

}  // namespace

bool Progress::IsDue() const {
  static const bool on_terminal = TerminalAt(STDERR_FILENO).has_value();
  return on_terminal && (!drawn_ || Now() - *drawn_ >= kRedrawPeriod);
}

void Progress::Show(const std::string& text) {
  if (!IsDue()) return;
  drawn_ = Now();
  // Wrapping is off meanwhile, since a line that wrapped could not be erased.
  absl::FPrintF(stderr, "%s\x1b[?7l%s\x1b[?7h", kEraseLine, PrintableLine(text));
}

void Progress::Show(const std::string& text, std::uint64_t done, std::uint64_t total,
                    const std::string& units) {
  if (!IsDue()) return;
  std::string bar(done >= total ? kBarLength : kBarLength * done / total, '#');
  bar.resize(kBarLength, '-');
  Show(absl::StrFormat("%s  [%s] %d of %d %s", text, bar, done, total, units));
}

void Progress::Erase() {
  if (drawn_) std::fputs(kEraseLine, stderr);
  drawn_.reset();
}

}  // namespace tessera::cli
