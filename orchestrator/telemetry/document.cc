#include "orchestrator/telemetry/document.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/ids.h"
#include "common/status.h"
#include "orchestrator/telemetry/json_text.h"
#include "orchestrator/telemetry/schema.h"

namespace tessera::telemetry {
namespace {

using schema::Node;
using schema::Type;

// Numbers arrive as text because RapidJSON 1.1.0's own conversion overflows an int on a long
// fraction with a huge negative exponent, and then reads outside its table of powers.
constexpr unsigned kParseFlags =
    rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;

absl::Status Refusal(const std::string& cause, std::size_t offset) {
  return absl::InvalidArgumentError(absl::StrFormat("%s (at byte %d)", cause, offset));
}

const char* NameOf(Type type) {
  switch (type) {
    case Type::kString:
      return "a string";
    case Type::kNumber:
      return "a number";
    case Type::kBoolean:
      return "true or false";
    case Type::kObject:
      return "an object";
    case Type::kList:
    case Type::kTuple:
      break;
  }
  return "an array";
}

bool HasEscapes(std::string_view text) { return std::ranges::find(text, '\\') != text.end(); }

// Keys are so short that a call to memcmp costs more than the comparison.
bool IsSameKey(std::string_view a, std::string_view b) {
  constexpr std::size_t kWord = 4;
  if (a.size() != b.size()) return false;
  if (a.size() < kWord) return a == b;
  const std::size_t last = a.size() - kWord;
  for (std::size_t offset = 0; offset < last; offset += kWord) {
    if (std::memcmp(&a[offset], &b[offset], kWord) != 0) return false;
  }
  return std::memcmp(&a[last], &b[last], kWord) == 0;
}

// Infinite if no double can hold the number.
double ConvertAnyNumber(std::string_view text) {
  double number = std::numeric_limits<double>::infinity();
  // It leaves `number` alone on failure.
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Most numbers are a few digits, which need none of the general conversion's work.
double ToNumber(std::string_view text) {
  if (text.size() > std::numeric_limits<double>::digits10) return ConvertAnyNumber(text);
  std::int64_t integer = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return ConvertAnyNumber(text);
    integer = integer * 10 + (digit - '0');
  }
  return static_cast<double>(integer);
}

// True of a number that any double can hold, judged without converting it.
bool IsPlainlyFinite(std::string_view text) {
  constexpr std::size_t kLongestPlainNumber = 32;
  return text.size() <= kLongestPlainNumber &&
         std::ranges::none_of(text, [](char c) { return c == 'e' || c == 'E'; });
}

// Checks RapidJSON's events against the schema, and fills a Document. A method that returns false
// stops the parse, which is also what bounds the parser's recursion.
class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  explicit Handler(const Node& root)
      : worker_(root.children.data()), frames_{Frame{.child = &root}} {}

  bool Null() {
    const Node* node = NextNode();
    return node == nullptr || Expect(*node, Type::kNumber);
  }

  bool Bool(bool value) {
    const Node* node = NextNode();
    if (node == nullptr) return true;
    return Expect(*node, Type::kBoolean) && Store(*node, {.number = value ? 1.0 : 0.0});
  }

  bool RawNumber(const char* characters, rapidjson::SizeType length, bool /*copy*/) {
    static constexpr Node kAnyNumber{.type = Type::kNumber};
    const Node* known = NextNode();
    const Node& node = known != nullptr ? *known : kAnyNumber;
    if (!Expect(node, Type::kNumber)) return false;

    const std::string_view text(characters, length);
    const bool value_matters = node.store != nullptr || node.most < kAnyNumber.most;
    if (!value_matters && IsPlainlyFinite(text)) return true;
    const double number = ToNumber(text);
    if (number < node.least || number > node.most) return FailRange(node);
    return Store(node, {.number = number});
  }

  bool String(const char* characters, rapidjson::SizeType length, bool /*copy*/) {
    const Node* node = NextNode();
    if (node == nullptr) return true;
    if (!Expect(*node, Type::kString)) return false;
    if (node->store == nullptr) return true;

    const std::string_view text(characters, length);
    if (!HasEscapes(text)) return StoreText(*node, text);
    const std::optional<std::string> decoded = Unescape(text);
    return decoded ? StoreText(*node, *decoded) : Fail("has an unpaired surrogate escape");
  }

  bool Key(const char* characters, rapidjson::SizeType length, bool /*copy*/) {
    Frame& frame = frames_[depth_];
    if (frame.node == nullptr) return true;
    const std::string_view key(characters, length);
    frame.child = FindKey(frame, key);
    if (frame.child == nullptr && HasEscapes(key)) {
      frame.child = FindKey(frame, Unescape(key).value_or(""));
    }
    if (depth_ == 1 && frame.keys_seen == 0 && frame.child != worker_) return FailFirstKey();
    if (frame.child == nullptr) return true;

    // Readers of the map would see one of two values, and the orchestrator perhaps the other.
    const std::uint32_t bit = 1U << (frame.child - frame.node->children.data());
    if ((frame.keys_seen & bit) != 0) return Fail("appears twice");
    frame.keys_seen |= bit;
    return true;
  }

  bool StartObject() {
    const Node* node = NextNode();
    return (node == nullptr || Expect(*node, Type::kObject)) && Enter(node);
  }

  bool EndObject(rapidjson::SizeType /*members*/) {
    const Frame& frame = frames_[depth_--];
    if (depth_ == 0 && frame.keys_seen == 0) return FailFirstKey();
    if (frame.node != nullptr && frame.node->finish != nullptr) frame.node->finish(draft_);
    return true;
  }

  bool StartArray() {
    const Node* node = NextNode();
    const bool fits = node == nullptr || node->type == Type::kTuple || Expect(*node, Type::kList);
    return fits && Enter(node);
  }

  bool EndArray(rapidjson::SizeType elements) {
    const Node* node = frames_[depth_--].node;
    if (node == nullptr) return true;
    if (elements < node->least_elements) {
      return Fail(absl::StrCat("must have at least ", node->least_elements, " elements"));
    }
    if (node->finish != nullptr) node->finish(draft_);
    return true;
  }

  const std::string& error() const { return error_; }
  schema::Draft TakeDraft() { return std::move(draft_); }

 private:
  // An open object or array. A null node stands for what the schema does not know.
  struct Frame {
    const Node* node = nullptr;
    const Node* child = nullptr;
    std::uint32_t values = 0;
    std::uint32_t keys_seen = 0;
  };

  // Starts after the previous key, since workers write keys in the schema's order.
  static const Node* FindKey(const Frame& frame, std::string_view key) {
    const std::span<const Node> keys = frame.node->children;
    std::size_t index = frame.child == nullptr ? 0 : frame.child - keys.data() + 1;
    for (std::size_t tried = 0; tried < keys.size(); ++tried, ++index) {
      if (index == keys.size()) index = 0;
      if (IsSameKey(keys[index].key, key)) return &keys[index];
    }
    return nullptr;
  }

  // What the schema says of the value that starts now.
  const Node* NextNode() {
    Frame& frame = frames_[depth_];
    const std::size_t index = frame.values++;
    if (frame.node == nullptr || frame.node->type == Type::kObject) return frame.child;
    const std::span<const Node> elements = frame.node->children;
    if (frame.node->type == Type::kList) return elements.data();
    return index < elements.size() ? &elements[index] : nullptr;
  }

  bool Enter(const Node* node) {
    if (depth_ == kMaxDepth) {
      error_ = absl::StrCat("the document is nested more than ", kMaxDepth, " deep");
      return false;
    }
    frames_[++depth_] = Frame{.node = node};
    return true;
  }

  bool Expect(const Node& node, Type found) { return node.type == found || FailType(node); }

  bool Store(const Node& node, const schema::Scalar& value) {
    if (node.store != nullptr) node.store(draft_, value);
    return true;
  }

  bool StoreText(const Node& node, std::string_view text) {
    if (&node == worker_ && !IsWorkerName(text)) {
      return Fail("must be " + std::string(kWorkerNameRule));
    }
    return Store(node, {.text = text});
  }

  // Such as "containers[3].tickMs". It has only the schema's words, never the poster's.
  std::string Path() const {
    std::string path;
    for (const Frame& frame : std::span(frames_).subspan(1, depth_)) {
      if (frame.node == nullptr) break;
      if (frame.node->type != Type::kObject) {
        absl::StrAppend(&path, "[", frame.values - 1, "]");
        continue;
      }
      if (!path.empty()) path += '.';
      path += frame.child != nullptr ? frame.child->key : "<unknown key>";
    }
    return path.empty() ? "the document" : path;
  }

  [[gnu::cold]] bool Fail(const std::string& fault) {
    error_ = absl::StrCat(Path(), " ", fault);
    return false;
  }

  [[gnu::cold]] bool FailType(const Node& node) {
    return Fail(absl::StrCat("must be ", NameOf(node.type)));
  }

  [[gnu::cold]] bool FailRange(const Node& node) {
    return Fail(absl::StrFormat("is out of range: expected %.10g to %.10g", node.least, node.most));
  }

  bool FailFirstKey() {
    error_ = "the first key must be \"worker\"";
    return false;
  }

  const Node* worker_;
  // The first frame stands outside the document, and expects it.
  std::array<Frame, kMaxDepth + 1> frames_;
  std::size_t depth_ = 0;
  schema::Draft draft_;
  std::string error_;
};

absl::Status CheckLength(std::string_view text) {
  if (text.empty()) return Refusal("the document is empty", 0);
  // No character takes fewer bytes than code units.
  if (text.size() <= kMaxDocumentLength) return absl::OkStatus();
  std::size_t units = 0;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const auto byte = static_cast<unsigned char>(text[offset]);
    const bool continues_character = (byte & 0xC0) == 0x80;
    if (!continues_character) units += byte >= 0xF0 ? 2 : 1;
    if (units > kMaxDocumentLength) {
      return Refusal(absl::StrCat("the document is over ", kMaxDocumentLength, " characters"),
                     offset);
    }
  }
  if (text.size() <= kMaxBodyBytes) return absl::OkStatus();
  return Refusal(absl::StrCat("the document is over ", kMaxBodyBytes, " bytes"), kMaxBodyBytes);
}

std::string DescribeSyntaxError(rapidjson::ParseErrorCode code) {
  std::string_view sentence = rapidjson::GetParseError_En(code);
  if (sentence.ends_with('.')) sentence.remove_suffix(1);
  return "the document is not valid JSON: " + std::string(sentence);
}

absl::StatusOr<schema::Draft> Walk(const std::string& text, const Node& root) {
  Handler handler(root);
  ReadOnlyStream stream(text);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kParseFlags>(stream, handler);
  if (result.IsError()) {
    const bool syntax = handler.error().empty();
    return Refusal(syntax ? DescribeSyntaxError(result.Code()) : handler.error(), result.Offset());
  }
  return handler.TakeDraft();
}

}  // namespace

EntityId PortalLinkRow::Holder() const {
  std::uint64_t number = 0;
  return EntityId{absl::SimpleHexAtoi(id, &number) ? number : 0};
}

absl::StatusOr<Sketch> ReadSketch(const Document& document) {
  TESSERA_ASSIGN_OR_RETURN(schema::Draft draft, Walk(document.text, schema::SketchRoot()));
  return std::move(std::get<Sketch>(draft));
}

absl::StatusOr<Document> ParseDocument(std::string text) {
  TESSERA_RETURN_IF_ERROR(CheckLength(text));
  // RapidJSON would take it for the end, and never see what follows.
  if (const std::size_t offset = text.find('\0'); offset != std::string::npos) {
    return Refusal("the document contains a NUL byte", offset);
  }
  if (const std::optional<std::size_t> offset = FindInvalidUtf8(text)) {
    return Refusal("the document is not valid UTF-8", *offset);
  }

  TESSERA_ASSIGN_OR_RETURN(schema::Draft draft, Walk(text, schema::Root()));
  Document document = std::move(std::get<Document>(draft));
  document.text = std::move(text);
  return document;
}

}  // namespace tessera::telemetry
