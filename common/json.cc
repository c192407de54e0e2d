#include "common/json.h"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <array>
#include <charconv>
#include <cmath>

namespace tessera {
namespace {

// RapidJSON asserts that text is not null, which an empty view may be.
const char* Characters(std::string_view text) { return text.empty() ? "" : text.data(); }

}  // namespace

struct JsonWriter::Output {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
};

JsonWriter::JsonWriter() : output_(std::make_unique<Output>()) {}
JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::BeginObject() {
  output_->writer.StartObject();
  return *this;
}

JsonWriter& JsonWriter::EndObject() {
  output_->writer.EndObject();
  return *this;
}

JsonWriter& JsonWriter::BeginArray() {
  output_->writer.StartArray();
  return *this;
}

JsonWriter& JsonWriter::EndArray() {
  output_->writer.EndArray();
  return *this;
}

JsonWriter& JsonWriter::Key(std::string_view key) { return String(key); }

JsonWriter& JsonWriter::String(std::string_view text) {
  output_->writer.String(Characters(text), text.size());
  return *this;
}

JsonWriter& JsonWriter::Bool(bool value) {
  output_->writer.Bool(value);
  return *this;
}

JsonWriter& JsonWriter::Number(double value, int decimals) {
  if (!std::isfinite(value)) return Verbatim("null");
  std::array<char, 400> digits;  // The largest double has 309 digits before the point.
  const char* end =
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr;
  std::string_view text(digits.data(), end);
  if (decimals > 0) text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return Verbatim(text == "-0" ? "0" : text);
}

JsonWriter& JsonWriter::Vector(const Vec3& vector) {
  return BeginArray().Number(vector.x, 2).Number(vector.y, 2).Number(vector.z, 2).EndArray();
}

JsonWriter& JsonWriter::Verbatim(std::string_view json) {
  output_->writer.RawValue(Characters(json), json.size(), rapidjson::kObjectType);
  return *this;
}

JsonWriter& JsonWriter::Signed(std::int64_t value) {
  output_->writer.Int64(value);
  return *this;
}

JsonWriter& JsonWriter::Unsigned(std::uint64_t value) {
  output_->writer.Uint64(value);
  return *this;
}

JsonWriter& JsonWriter::EndLine() {
  output_->buffer.Put('\n');
  output_->writer.Reset(output_->buffer);
  return *this;
}

std::size_t JsonWriter::size() const { return output_->buffer.GetSize(); }

std::string JsonWriter::Take() {
  std::string text(output_->buffer.GetString(), output_->buffer.GetSize());
  output_->buffer.Clear();
  output_->writer.Reset(output_->buffer);
  return text;
}

}  // namespace tessera
