// Where a command prints its result.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "common/json.h"

namespace tessera::cli {

struct Console {
  // Print for scripts.
  bool json = false;

  // A file or a pipe gets the very bytes, and a terminal only what is Printable. Fails if the
  // output is cut short, as on a full disk.
  static absl::Status Print(const std::string& text);

  // Prints whichever form was asked for. `object` is a JSON object that is still open.
  absl::Status Report(const std::string& text, JsonWriter& object) const;

  // Replaces what the terminal shows with as much of `text` as fits. Only for a terminal.
  static absl::Status Redraw(const std::string& text);

  // A line for people, on standard error.
  static void Note(const std::string& line);

  // Of the output, which is unlimited unless that is a terminal.
  static std::size_t Width();
};

}  // namespace tessera::cli
