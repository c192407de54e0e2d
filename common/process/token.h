// Finds and makes a mesh's two secrets, the operator token and the ticket secret, and checks the
// first. Each is printable ASCII without spaces, and never empty.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace tessera {

inline constexpr const char* kTokenVariable = "TESSERA_TOKEN";
inline constexpr const char* kTicketSecretVariable = "TESSERA_TICKET_SECRET";

// 64 hexadecimal digits.
absl::StatusOr<std::string> RandomToken();

// TESSERA_TOKEN if it is set, else the token file of `data_folder`, which may be empty for none.
// NOT_FOUND if there is neither.
absl::StatusOr<std::string> FindToken(const std::filesystem::path& data_folder);

// As FindToken, but where there is none, makes the folder and a random token in it, mode 0600.
absl::StatusOr<std::string> FindOrCreateToken(const std::filesystem::path& data_folder);

// The same for the key that signs players' tickets. It is refused if it is short, or is the token.
absl::StatusOr<std::string> FindTicketSecret(const std::filesystem::path& data_folder);
absl::StatusOr<std::string> FindOrCreateTicketSecret(const std::filesystem::path& data_folder);

// The value of an Authorization header that presents `token`.
std::string Bearer(std::string_view token);

// Whether an Authorization value presents `token`, in a time that tells nothing of its characters.
// Nothing presents an empty token.
bool PresentsToken(std::string_view authorization, std::string_view token);

}  // namespace tessera
