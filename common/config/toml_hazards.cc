#include "common/config/toml_hazards.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace tessera {
namespace {

// Each distinct header counts, and so does each dot in a header or key.
constexpr std::size_t kMaxNamedTables = 2048;

// The place of the last character of the string that opens at `start`.
std::size_t EndOfString(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string_view triple = quote == '"' ? R"(""")" : "'''";
  const bool multiline = text.substr(start).starts_with(triple);
  for (std::size_t at = start + (multiline ? triple.size() : 1); at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (!multiline && (text[at] == quote || text[at] == '\n')) {
      return at;
    } else if (multiline && text.substr(at).starts_with(triple)) {
      // Quotes just before the closing three belong to the string.
      return std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

// Names the character that `text` begins with by its number, since it may be invisible.
std::string DescribeStrayCharacter(std::string_view text) {
  constexpr std::uint32_t kNoBreakSpace = 0xA0;
  constexpr const char* kNotUtf8 = "expected UTF-8 text";
  const auto lead = static_cast<std::uint8_t>(text.front());
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return kNotUtf8;
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    const auto byte = static_cast<std::uint8_t>(letter);
    if (std::countl_one(byte) != 1) return kNotUtf8;
    code = (code << 6) | (byte & 0x3FU);
  }
  if (code == kNoBreakSpace) return "expected a plain space, not a no-break space (U+00A0)";
  return absl::StrFormat("expected straight quotes around text that is not ASCII (U+%04X)", code);
}

// Follows the punctuation outside strings and comments. It need only be right for as long as the
// text is valid TOML, because the parser stops at the first error.
class TableCounter {
 public:
  std::size_t count() const { return headers_.size() + key_dots_; }

  void Take(std::string_view text, std::size_t at) {
    switch (text[at]) {
      case '.':
        ++word_dots_;
        return;
      case '=':
        key_dots_ += word_dots_;
        in_value_ = true;
        break;
      case '[':
      case '{':
        ++depth_;
        break;
      case ']':
      case '}':
        --depth_;
        if (in_value_) break;
        key_dots_ += word_dots_;
        headers_.insert(text.substr(word_start_, at - word_start_));
        break;
      case '\n':
        if (depth_ == 0) in_value_ = false;
        break;
      case ',':
        break;
      default:
        return;
    }
    word_start_ = at + 1;
    word_dots_ = 0;
  }

 private:
  absl::flat_hash_set<std::string_view> headers_;
  std::size_t key_dots_ = 0;
  std::size_t word_start_ = 0;
  std::size_t word_dots_ = 0;
  int depth_ = 0;
  bool in_value_ = false;
};

}  // namespace

std::optional<TomlHazard> FindTomlHazard(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const auto line_of = [&](std::size_t at) -> std::size_t {
    return 1 + std::ranges::count(text.substr(0, at), '\n');
  };
  TableCounter tables;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (text[at] == '"' || text[at] == '\'') {
      at = EndOfString(text, at);
    } else if (!absl::ascii_isascii(text[at])) {
      return TomlHazard{line_of(at), DescribeStrayCharacter(text.substr(at))};
    } else {
      tables.Take(text, at);
    }
    if (tables.count() > kMaxNamedTables) {
      return TomlHazard{line_of(at), absl::StrCat("expected at most ", kMaxNamedTables,
                                                  " different tables and dotted keys")};
    }
  }
  return std::nullopt;
}

}  // namespace tessera
