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

absl::StatusOr<std::string> Checked(std::string token, const std::string& source) {
  absl::StripTrailingAsciiWhitespace(&token);
  if (token.empty()) return absl::InvalidArgumentError("the token in " + source + " is empty");
  if (token.size() > kMaxTokenLength || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(absl::StrCat("the token in ", source, " must be at most ",
                                                   kMaxTokenLength,
                                                   " printable ASCII characters, without spaces"));
  }
  return token;
}

}  // namespace

absl::StatusOr<std::string> RandomToken() {
  std::array<unsigned char, 32> bytes;
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    return absl::InternalError("cannot make a token: the system gave no random bytes");
  }
  return absl::BytesToHexString(std::string(bytes.begin(), bytes.end()));
}

absl::StatusOr<std::string> FindToken(const std::filesystem::path& data_folder) {
  if (const char* value = std::getenv(kTokenVariable)) return Checked(value, kTokenVariable);
  const std::string missing = absl::StrCat("no operator token: ", kTokenVariable, " is not set");
  if (data_folder.empty()) return absl::NotFoundError(missing);

  const std::string path = TokenPath(data_folder);
  absl::StatusOr<std::string> text = ReadSmallFile(path);
  if (absl::IsNotFound(text.status())) {
    return absl::NotFoundError(absl::StrCat(missing, ", and there is no file ", path));
  }
  TESSERA_RETURN_IF_ERROR(text.status());
  return Checked(*std::move(text), path);
}

absl::StatusOr<std::string> FindOrCreateToken(const std::filesystem::path& data_folder) {
  absl::StatusOr<std::string> found = FindToken(data_folder);
  if (!absl::IsNotFound(found.status()) || data_folder.empty()) return found;
  TESSERA_ASSIGN_OR_RETURN(const std::string token, RandomToken());
  // If another process has made one meanwhile, both use that.
  TESSERA_RETURN_IF_ERROR(WriteAtomically(TokenPath(data_folder), token + "\n", IfExists::kKeep));
  return FindToken(data_folder);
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
