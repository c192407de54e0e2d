// Reads a TOML world file.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "tessera/v1/world.pb.h"

namespace tessera {

// `overrides` are `--set` arguments, each KEY=VALUE. An error names the file, the line, the key
// and what was expected. The geometry of a returned config is one that Geometry::Create accepts.
absl::StatusOr<v1::WorldConfig> LoadWorldFile(const std::filesystem::path& path,
                                              std::span<const std::string> overrides = {});

// The same for text in memory; `source` stands for the file's name.
absl::StatusOr<v1::WorldConfig> ParseWorldFile(std::string_view text, std::string_view source,
                                               std::span<const std::string> overrides = {});

}  // namespace tessera
