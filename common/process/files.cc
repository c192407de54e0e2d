#include "common/process/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "absl/cleanup/cleanup.h"

namespace tessera {
namespace {

constexpr std::size_t kMaxFileBytes = 65'536;

absl::Status Cannot(const std::string& verb, const std::filesystem::path& path, int error = errno) {
  return absl::ErrnoToStatus(error, "cannot " + verb + " " + path.string());
}

}  // namespace

absl::StatusOr<std::string> ReadSmallFile(const std::filesystem::path& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return Cannot("read", path);
  const absl::Cleanup close_file = [file] { std::fclose(file); };
  std::string text(kMaxFileBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  if (std::ferror(file) != 0) return Cannot("read", path);
  if (text.size() > kMaxFileBytes) return Cannot("read", path, EFBIG);
  return text;
}

absl::Status WriteAtomically(const std::filesystem::path& path, std::string_view text,
                             IfExists if_exists) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) return Cannot("make the folder", path.parent_path(), error.value());

  std::string draft = path.string() + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return Cannot("write", path);
  const absl::Cleanup remove_draft = [&] {
    close(file);
    unlink(draft.c_str());
  };
  while (!text.empty()) {
    const ssize_t written = write(file, text.data(), text.size());
    if (written < 0) return Cannot("write", path);
    text.remove_prefix(written);
  }
  if (fsync(file) != 0) return Cannot("write", path);

  const bool placed = if_exists == IfExists::kReplace
                          ? std::rename(draft.c_str(), path.c_str()) == 0
                          : link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST;
  return placed ? absl::OkStatus() : Cannot("write", path);
}

}  // namespace tessera
