#include "common/process/token.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/process/files.h"
#include "common/process/mesh_file.h"
#include "common/status.h"

namespace tessera {
namespace {

constexpr std::size_t kMaxTokenLength = 4096;  // It has to fit in a header.
constexpr absl::string_view kScheme = "Bearer ";

struct Secret {
  const char* name;
  const char* variable;
  std::filesystem::path (*path)(const std::filesystem::path& data_folder);
  std::size_t least_length;
};

constexpr Secret kOperatorToken{"operator token", kTokenVariable, TokenPath, 1};
// RFC 7518 asks that an HS256 key be as long as the hash.
constexpr Secret kTicketSecret{"ticket secret", kTicketSecretVariable, TicketSecretPath, 32};

absl::StatusOr<std::string> Checked(const Secret& secret, std::string text,
                                    const std::string& source) {
  const auto refusal = [&](const auto&... reason) {
    return absl::InvalidArgumentError(absl::StrCat("the ", secret.name, " in ", source, reason...));
  };
  absl::StripTrailingAsciiWhitespace(&text);
  if (text.empty()) return refusal(" is empty");
  if (text.size() < secret.least_length) {
    return refusal(" must have at least ", secret.least_length, " characters");
  }
  if (text.size() > kMaxTokenLength || !std::ranges::all_of(text, absl::ascii_isgraph)) {
    return refusal(" must be at most ", kMaxTokenLength,
                   " printable ASCII characters, without spaces");
  }
  return text;
}

absl::StatusOr<std::string> FindSecret(const Secret& secret, const std::filesystem::path& folder) {
  if (const char* value = std::getenv(secret.variable)) {
    return Checked(secret, value, secret.variable);
  }
  const std::string missing =
      absl::StrCat("no ", secret.name, ": ", secret.variable, " is not set");
  if (folder.empty()) return absl::NotFoundError(missing);

  const std::string path = secret.path(folder);
  absl::StatusOr<std::string> text = ReadSmallFile(path);
  if (absl::IsNotFound(text.status())) {
    return absl::NotFoundError(absl::StrCat(missing, ", and there is no file ", path));
  }
  TESSERA_RETURN_IF_ERROR(text.status());
  return Checked(secret, *std::move(text), path);
}

absl::StatusOr<std::string> FindOrCreateSecret(const Secret& secret,
                                               const std::filesystem::path& folder) {
  absl::StatusOr<std::string> found = FindSecret(secret, folder);
  if (!absl::IsNotFound(found.status()) || folder.empty()) return found;
  TESSERA_ASSIGN_OR_RETURN(const std::string made, RandomToken());
  // If another process has made one meanwhile, both use that.
  TESSERA_RETURN_IF_ERROR(WriteAtomically(secret.path(folder), made + "\n", IfExists::kKeep));
  return FindSecret(secret, folder);
}

absl::StatusOr<std::string> UnlessItIsTheToken(absl::StatusOr<std::string> secret,
                                               const std::filesystem::path& folder) {
  if (!secret.ok() || FindToken(folder) != secret) return secret;
  return absl::InvalidArgumentError(
      "the ticket secret must differ from the operator token, since a login service holds it");
}

}  // namespace

absl::StatusOr<std::string> FindToken(const std::filesystem::path& data_folder) {
  return FindSecret(kOperatorToken, data_folder);
}

absl::StatusOr<std::string> FindOrCreateToken(const std::filesystem::path& data_folder) {
  return FindOrCreateSecret(kOperatorToken, data_folder);
}

absl::StatusOr<std::string> FindTicketSecret(const std::filesystem::path& data_folder) {
  return UnlessItIsTheToken(FindSecret(kTicketSecret, data_folder), data_folder);
}

absl::StatusOr<std::string> FindOrCreateTicketSecret(const std::filesystem::path& data_folder) {
  return UnlessItIsTheToken(FindOrCreateSecret(kTicketSecret, data_folder), data_folder);
}

absl::StatusOr<std::string> RandomToken() {
  std::array<unsigned char, 32> bytes;
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    return absl::InternalError("cannot make a token: the system gave no random bytes");
  }
  return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
}

std::string Bearer(std::string_view token) { return std::string(kScheme).append(token); }

bool PresentsToken(std::string_view authorization, std::string_view token) {
  if (!absl::StartsWithIgnoreCase({authorization.data(), authorization.size()}, kScheme)) {
    return false;
  }
  const std::string_view presented = authorization.substr(kScheme.size());
  return !token.empty() && presented.size() == token.size() &&
         CRYPTO_memcmp(presented.data(), token.data(), token.size()) == 0;
}

}  // namespace tessera
