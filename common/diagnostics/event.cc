#include "common/diagnostics/event.h"

#include <algorithm>
#include <array>

#include "absl/hash/hash.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace tessera::diagnostics {
namespace {

constexpr std::size_t kMaxSubjectBytes = 128;

char TokenCharacter(char character) {
  const bool is_kept = absl::ascii_isalnum(static_cast<unsigned char>(character)) ||
                       character == '.' || character == ':' || character == '-';
  return is_kept ? character : '_';
}

std::string_view Tokenise(std::string_view name, std::array<char, kMaxSubjectBytes>& buffer) {
  name = name.substr(0, buffer.size());
  std::ranges::transform(name, buffer.begin(), TokenCharacter);
  return {buffer.data(), name.size()};
}

}  // namespace

std::string Correlation::ToString() const {
  if (empty()) return "";
  return absl::StrCat(epoch, "-", instance, "-", std::max<std::int64_t>(revision, 0));
}

std::string Subject::ToToken() const {
  std::array<char, kMaxSubjectBytes> buffer;
  std::string token(Tokenise(name_, buffer));
  if (worker_ != kNoWorker) absl::StrAppend(&token, Raw(worker_));
  return token;
}

std::uint64_t Subject::Fingerprint() const {
  std::array<char, kMaxSubjectBytes> buffer;
  return absl::HashOf(Tokenise(name_, buffer), worker_);
}

}  // namespace tessera::diagnostics
