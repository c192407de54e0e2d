// Reads lines from a file or from standard input, gzipped or not.
#pragma once

#include <zlib.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace tessera::cli {

inline constexpr std::size_t kMaxLineBytes = std::size_t{256} << 20;

class LineReader {
 public:
  // "-" is standard input. Every error here and below is INVALID_ARGUMENT.
  static absl::StatusOr<LineReader> Open(const std::string& path);

  // The next line that is not blank, without its newline. Empty at the end.
  absl::StatusOr<std::optional<std::string>> Next();

  // Puts the file's name and the current line's number before an error's message.
  absl::Status Locate(const absl::Status& error) const;

 private:
  LineReader(gzFile file, std::string name);

  // False at the end.
  absl::StatusOr<bool> ReadLine(std::string& line);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string name_;
  std::size_t line_number_ = 0;
};

}  // namespace tessera::cli
