// Remembers that a data folder's world is in another store, so that the folder's own SQLite file
// is not taken for it.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace tessera::store {

inline constexpr const char* kStoreVariable = "TESSERA_STORE";

// Records no password.
absl::Status RecordStore(const std::filesystem::path& data_folder, const std::string& store_url);

// `store_url`, or if that is empty the folder's own store. FAILED_PRECONDITION if that would be the
// choice while the record names another.
absl::StatusOr<std::string> ChooseStore(const std::filesystem::path& data_folder,
                                        const std::string& store_url);

}  // namespace tessera::store
