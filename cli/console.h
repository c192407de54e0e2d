// Where a command prints its result.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "common/json.h"

namespace tessera::cli {

struct Console {
  // Print for scripts.
  bool json = false;

  // Fails if the output is cut short, as on a full disk.
  static absl::Status Print(const std::string& text) {
    const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
    if (written && std::fflush(stdout) == 0) return absl::OkStatus();
    return absl::InternalError(absl::StrCat("cannot write the output: ", std::strerror(errno)));
  }

  // Prints whichever form was asked for. `object` is a JSON object that is still open.
  absl::Status Report(const std::string& text, JsonWriter& object) const {
    return Print(json ? object.EndObject().EndLine().Take() : text);
  }
};

}  // namespace tessera::cli
