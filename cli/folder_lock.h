// Keeps a data folder to one `tessera up` at a time.
#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"

namespace tessera::cli {

// Held until it is destroyed or its process dies.
class FolderLock {
 public:
  // ALREADY_EXISTS if another process holds it.
  static absl::StatusOr<std::unique_ptr<FolderLock>> Take(const std::filesystem::path& folder);

  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  explicit FolderLock(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

// Makes the folder if need be and locks it, unless a mesh is running there, supervised or not.
absl::StatusOr<std::unique_ptr<FolderLock>> ClaimFolder(const std::filesystem::path& folder);

}  // namespace tessera::cli
