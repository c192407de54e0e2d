#include "cli/line_reader.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tessera::cli {

absl::StatusOr<LineReader> LineReader::Open(const std::string& path) {
  const bool is_stdin = path == "-";
  std::string name = is_stdin ? "standard input" : path;
  // zlib passes through what is not gzipped.
  gzFile file = is_stdin ? gzdopen(STDIN_FILENO, "rb") : gzopen(path.c_str(), "rb");
  if (file == nullptr) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot open ", name, ": ", std::strerror(errno)));
  }
  return LineReader(file, std::move(name));
}

LineReader::LineReader(gzFile file, std::string name)
    : file_(file, gzclose), name_(std::move(name)) {}

absl::StatusOr<bool> LineReader::ReadLine(std::string& line) {
  line.clear();
  ++line_number_;
  for (int byte = gzgetc(file_.get()); byte != -1; byte = gzgetc(file_.get())) {
    if (byte == '\n') return true;
    if (line.size() == kMaxLineBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("the line is over ", kMaxLineBytes >> 20, " MiB"));
    }
    line.push_back(static_cast<char>(byte));
  }
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_OK) return !line.empty();
  if (code == Z_ERRNO)
    return absl::InvalidArgumentError(absl::StrCat("cannot read: ", std::strerror(errno)));
  return absl::InvalidArgumentError(code == Z_BUF_ERROR ? "the gzip data is cut short"
                                                        : "the gzip data is damaged");
}

absl::StatusOr<std::optional<std::string>> LineReader::Next() {
  std::string line;
  do {
    const absl::StatusOr<bool> more = ReadLine(line);
    if (!more.ok()) return Locate(more.status());
    if (!*more) return std::nullopt;
  } while (line.find_first_not_of(" \t\r") == std::string::npos);
  return line;
}

absl::Status LineReader::Locate(const absl::Status& error) const {
  return absl::InvalidArgumentError(absl::StrCat(name_, ":", line_number_, ": ", error.message()));
}

}  // namespace tessera::cli
