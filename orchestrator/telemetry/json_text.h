// Lets RapidJSON read a text without copying or changing it.
#pragma once

#include <rapidjson/stream.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace tessera::telemetry {

// A stream for in-situ parsing that discards what the parser writes back. The handler is given
// views of the text itself, so a string's escapes are checked but not decoded.
class ReadOnlyStream {
 public:
  using Ch = char;

  // RapidJSON wants a pointer that it could write through, but writes only by Put.
  explicit ReadOnlyStream(const std::string& text)
      : start_(const_cast<char*>(text.data())), next_(start_) {}

  char Peek() const { return *next_; }
  char Take() { return *next_++; }
  std::size_t Tell() const { return next_ - start_; }

  char* PutBegin() { return next_; }
  void Put(char /*decoded*/) {}
  // The closing quote counts in place of the terminator that the parser expects to have written.
  std::size_t PutEnd(const char* begin) const { return next_ - begin; }

 private:
  char* start_;
  char* next_;
};

// The offset of the first sequence that is not UTF-8.
std::optional<std::size_t> FindInvalidUtf8(std::string_view text);

// Decodes what stood between a string's quotes. Empty if it does not decode to UTF-8, as when it
// has an unpaired surrogate.
std::optional<std::string> Unescape(std::string_view escaped);

}  // namespace tessera::telemetry

// As for RapidJSON's own in-situ stream: the parser may work on a local copy. It finds the start
// of a number by asking the original.
template <>
struct rapidjson::StreamTraits<tessera::telemetry::ReadOnlyStream> {
  static constexpr int copyOptimization = 1;  // NOLINT(readability-identifier-naming)
};
