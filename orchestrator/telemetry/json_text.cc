#include "orchestrator/telemetry/json_text.h"

#include <rapidjson/document.h>
#include <rapidjson/memorystream.h>

#include <cstdint>
#include <cstring>

namespace tessera::telemetry {
namespace {

std::size_t SkipAscii(std::string_view text, std::size_t offset) {
  constexpr std::uint64_t kHighBits = 0x8080'8080'8080'8080;
  for (std::uint64_t word = 0; offset + sizeof word <= text.size(); offset += sizeof word) {
    std::memcpy(&word, &text[offset], sizeof word);
    if ((word & kHighBits) != 0) break;
  }
  return offset;
}

}  // namespace

std::optional<std::size_t> FindInvalidUtf8(std::string_view text) {
  for (std::size_t offset = SkipAscii(text, 0); offset < text.size();) {
    rapidjson::MemoryStream rest(&text[offset], text.size() - offset);
    unsigned code_point = 0;
    if (!rapidjson::UTF8<>::Decode(rest, &code_point)) return offset;
    offset = SkipAscii(text, offset + rest.Tell());
  }
  return std::nullopt;
}

std::optional<std::string> Unescape(std::string_view escaped) {
  std::string literal = '"' + std::string(escaped) + '"';
  rapidjson::Document value;
  if (value.ParseInsitu(literal.data()).HasParseError()) return std::nullopt;
  std::string text(value.GetString(), value.GetStringLength());
  if (FindInvalidUtf8(text)) return std::nullopt;
  return text;
}

}  // namespace tessera::telemetry
