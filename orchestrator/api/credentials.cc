#include "orchestrator/api/credentials.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/process/token.h"
#include "common/status.h"

namespace tessera::orchestrator {
namespace {

constexpr std::size_t kMaxStatedNameLength = 64;
constexpr std::size_t kCodeLength = 32;

std::string Printable(std::string_view name) {
  std::string printable(name.substr(0, kMaxStatedNameLength));
  std::ranges::replace_if(printable, std::not_fn(absl::ascii_isprint), '?');
  return printable;
}

}  // namespace

Caller Credentials::Identify(const Introduction& introduction, WallTime now) const {
  Caller caller{.stated_name = Printable(introduction.stated_name),
                .peer = std::string(introduction.peer)};
  if (PresentsToken(introduction.authorization, token_)) {
    caller.credential = Credential::kToken;
  } else if (PresentsSession(introduction.authorization, now)) {
    caller.credential = Credential::kSession;
  }
  return caller;
}

// "session.EXPIRY.SIGNATURE"
std::string Credentials::SessionUntil(std::int64_t unix_ms) const {
  const std::string claim = absl::StrCat("session.", unix_ms);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> signature;
  const unsigned char* signed_well =
      HMAC(EVP_sha256(), token_.data(), static_cast<int>(token_.size()),
           reinterpret_cast<const unsigned char*>(claim.data()), claim.size(), signature.data(),
           nullptr);
  if (signed_well == nullptr) return "";  // Which nothing presents.
  return claim + "." + absl::BytesToHexString(std::string(signature.begin(), signature.end()));
}

bool Credentials::PresentsSession(std::string_view authorization, WallTime now) const {
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(authorization), absl::MaxSplits('.', 2));
  std::int64_t expiry = 0;
  return parts.size() == 3 && absl::SimpleAtoi(parts[1], &expiry) && expiry > ToUnixMs(now) &&
         PresentsToken(authorization, SessionUntil(expiry));
}

absl::StatusOr<std::string> Credentials::MakeCode(WallTime now) {
  TESSERA_ASSIGN_OR_RETURN(std::string code, RandomToken());
  code.resize(kCodeLength);
  const absl::MutexLock lock(&mutex_);
  if (codes_.size() == kMaxCodes) codes_.pop_front();
  codes_.push_back({code, now + kCodeLifetime});
  return code;
}

absl::StatusOr<std::string> Credentials::SignInWithCode(std::string_view code, WallTime now) {
  const std::string authorization = Bearer(code);
  const absl::MutexLock lock(&mutex_);
  const auto found = std::ranges::find_if(codes_, [&](const Code& known) {
    return now < known.expires && PresentsToken(authorization, known.text);
  });
  if (found == codes_.end()) {
    return absl::UnauthenticatedError(
        "this link has been used or has expired; `tessera dashboard` makes another");
  }
  codes_.erase(found);
  return SessionUntil(ToUnixMs(now + kSessionLifetime));
}

absl::StatusOr<std::string> Credentials::SignInWithToken(std::string_view token,
                                                         WallTime now) const {
  if (!PresentsToken(Bearer(token), token_)) {
    return absl::UnauthenticatedError("that is not the operator token");
  }
  return SessionUntil(ToUnixMs(now + kSessionLifetime));
}

}  // namespace tessera::orchestrator
