// Reads and writes the small files of a data folder, whole.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tessera {

// NOT_FOUND if there is no such file. One of more than 64 KiB is refused.
absl::StatusOr<std::string> ReadSmallFile(const std::filesystem::path& path);

enum class IfExists : std::uint8_t { kReplace, kKeep };

// Makes the folder if need be, and the file with mode 0600. A reader never sees a part of it.
absl::Status WriteAtomically(const std::filesystem::path& path, std::string_view text,
                             IfExists if_exists);

}  // namespace tessera
