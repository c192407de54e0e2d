#include "common/config/settings.h"

// Some malformed texts trip an assertion in toml++ just before it would report them as errors.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
// Otherwise each number with a fraction is read through a stream of its own, which is slow.
#define TOML_FLOAT_CHARCONV 1
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/config/toml_hazards.h"
#include "common/suggest.h"

namespace tessera {
namespace {

// Users' text as it goes into a message: on one line, and cut short between two characters.
std::string Excerpt(std::string_view text) {
  constexpr std::size_t kMostBytes = 80;
  std::string excerpt;
  for (const char byte : text) {
    const bool starts_character = (byte & 0xC0) != 0x80;
    if (excerpt.size() >= kMostBytes && starts_character) return excerpt + "...";
    excerpt += absl::ascii_iscntrl(byte) ? ' ' : byte;
  }
  return excerpt;
}

std::optional<double> NumberIn(const toml::node& node, const std::optional<NumberRange>& range) {
  if (!node.is_number()) return std::nullopt;
  const double number = node.is_integer() ? static_cast<double>(node.as_integer()->get())
                                          : node.as_floating_point()->get();
  if (!std::isfinite(number)) return std::nullopt;
  if (!range) return number;
  if (number < range->least || number > range->most) return std::nullopt;
  if (range->whole && number != std::floor(number)) return std::nullopt;
  return number;
}

std::string Describe(const toml::node& node) {
  if (const auto* text = node.as_string()) return absl::StrCat("\"", Excerpt(text->get()), "\"");
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* integer = node.as_integer()) return absl::StrCat(integer->get());
  if (const auto* number = node.as_floating_point()) return absl::StrFormat("%.15g", number->get());
  if (const auto* array = node.as_array()) return absl::StrCat("an array of ", array->size());
  return node.is_table() ? "a table" : "a date or time";
}

std::string Describe(const char* noun, const std::optional<NumberRange>& range) {
  if (!range) return noun;
  return absl::StrFormat("%s%s from %.15g to %.15g", range->whole ? "whole " : "", noun,
                         range->least, range->most);
}

std::string_view Trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// A TOML comment takes exactly that: valid UTF-8 without control characters.
bool IsOneLineOfText(std::string_view text) {
  return text.find('\n') == std::string_view::npos &&
         Settings::Parse("#" + std::string(text), "").ok();
}

}  // namespace

bool Section::Has(std::string_view key) const { return exists() && table_->contains(key); }

std::vector<std::string_view> Section::Keys() const {
  std::vector<std::string_view> keys;
  if (!exists()) return keys;
  keys.reserve(table_->size());
  for (const auto& [key, value] : *table_) keys.push_back(key.str());
  return keys;
}

const toml::node* Section::Read(std::string_view key) {
  Allow(key);
  return exists() ? table_->get(key) : nullptr;
}

bool Section::Flag(std::string_view key, bool fallback) {
  const toml::node* node = Read(key);
  if (node == nullptr) return fallback;
  if (node->is_boolean()) return node->as_boolean()->get();
  Expected(key, "true or false", node);
  return fallback;
}

double Section::Number(std::string_view key, double fallback, const NumberRange& range) {
  const toml::node* node = Read(key);
  if (node == nullptr) return fallback;
  const std::optional<double> number = NumberIn(*node, range);
  if (!number) Expected(key, "a " + Describe("number", range), node);
  return number.value_or(fallback);
}

std::vector<double> Section::Numbers(std::string_view key, std::size_t count,
                                     const std::optional<NumberRange>& range) {
  const auto expected = [&] {
    return absl::StrCat("an array of ", count, " ", Describe("numbers", range));
  };
  std::vector<double> numbers(count);
  const toml::node* node = Read(key);
  const toml::array* array = node == nullptr ? nullptr : node->as_array();
  if (array == nullptr || array->size() != count) {
    Expected(key, expected(), node);
    return numbers;
  }
  for (std::size_t index = 0; index < count; ++index) {
    const std::optional<double> number = NumberIn((*array)[index], range);
    if (!number) Expected(key, expected(), array->get(index));
    numbers[index] = number.value_or(0);
  }
  return numbers;
}

std::string Section::Text(std::string_view key, std::optional<std::string_view> fallback) {
  const toml::node* node = Read(key);
  if (node != nullptr && node->is_string()) return node->as_string()->get();
  if (node != nullptr || !fallback) Expected(key, "a string", node);
  return std::string(fallback.value_or(""));
}

std::vector<std::string> Section::Texts(std::string_view key) {
  std::vector<std::string> texts;
  const toml::node* node = Read(key);
  const toml::array* array = node == nullptr ? nullptr : node->as_array();
  if (array == nullptr || !array->is_homogeneous(toml::node_type::string)) {
    Expected(key, "an array of one or more strings", node);
    return texts;
  }
  texts.reserve(array->size());
  for (const toml::node& element : *array) texts.push_back(element.as_string()->get());
  return texts;
}

Section::Scalar Section::AnyScalar(std::string_view key) {
  const toml::node* node = Read(key);
  if (node != nullptr) {
    if (const auto* flag = node->as_boolean()) return flag->get();
    if (const auto* integer = node->as_integer()) return integer->get();
    if (const auto* text = node->as_string()) return text->get();
    if (const std::optional<double> number = NumberIn(*node, std::nullopt)) return *number;
  }
  Expected(key, "true, false, a finite number or a string", node);
  return false;
}

Section Section::Table(std::string_view key) {
  const toml::node* node = Read(key);
  if (node == nullptr) return {nullptr, key, source_, adviser_};
  if (!node->is_table()) Expected(key, absl::StrCat("one [", std::string(key), "] table"), node);
  return {node->as_table(), key, source_, adviser_};
}

std::vector<Section> Section::Tables(std::string_view key) {
  std::vector<Section> sections;
  const toml::node* node = Read(key);
  if (node == nullptr) return sections;
  const toml::array* array = node->as_array();
  if (array == nullptr || !(array->empty() || array->is_array_of_tables())) {
    Expected(key, absl::StrCat("[[", std::string(key), "]] tables, in double brackets"), node);
    return sections;
  }
  sections.reserve(array->size());
  for (const toml::node& element : *array)
    sections.push_back({element.as_table(), key, source_, adviser_});
  return sections;
}

void Section::Expected(std::string_view key, std::string_view expected, const toml::node* found) {
  Fail(key, absl::StrCat("expected ", std::string(expected), ", ",
                         found == nullptr ? "but it is missing" : "found " + Describe(*found)));
}

void Section::Fail(std::string_view key, std::string_view message) {
  if (failure_.ok()) failure_ = ErrorAt(key, message);
}

bool Section::Knows(std::string_view key) const { return std::ranges::count(known_, key) > 0; }

absl::Status Section::Finish() const {
  for (const std::string_view key : Keys()) {
    if (Knows(key)) continue;
    std::vector<std::string> known(known_.begin(), known_.end());
    known.erase(std::unique(known.begin(), known.end()), known.end());
    const toml::node& node = *table_->get(key);
    const bool is_table = node.is_table() || node.is_array_of_tables();
    const std::string choices = "; expected one of " + absl::StrJoin(known, ", ");
    const std::string advice = adviser_(key, is_table);
    std::string hint =
        advice.empty() ? DidYouMean(key, known) : absl::StrCat(" (", advice, ")", choices);
    if (hint.empty()) hint = choices;
    return ErrorAt(key, (is_table ? "unknown table" : "unknown key") + hint);
  }
  return failure_;
}

std::string Section::OriginOf(std::string_view key) const {
  if (!exists()) return std::string(source_);
  const toml::node* node = Has(key) ? table_->get(key) : table_;
  // Only the parser gives a node a position, and a copy loses it.
  const toml::source_position position = node->source().begin;
  return position ? absl::StrCat(std::string(source_), ":", position.line) : "--set";
}

absl::Status Section::ErrorAt(std::string_view key, std::string_view message) const {
  return absl::InvalidArgumentError(absl::StrCat(OriginOf(key), ": ", std::string(name_),
                                                 name_.empty() ? "" : ".", Excerpt(key), ": ",
                                                 std::string(message)));
}

absl::StatusOr<Settings> Settings::Parse(std::string_view text, std::string_view source) {
  const auto error_at = [&](std::size_t line, const std::string& message) {
    return absl::InvalidArgumentError(absl::StrCat(std::string(source), ":", line, ": ", message));
  };
  if (const std::optional<TomlHazard> hazard = FindTomlHazard(text)) {
    return error_at(hazard->line, hazard->message);
  }
  try {
    return Settings(std::make_shared<toml::table>(toml::parse(text)), source);
  } catch (const toml::parse_error& error) {
    return error_at(error.source().begin.line, std::string(error.description()));
  }
}

absl::Status Settings::Override(std::string_view assignment, std::string_view text_key) {
  if (!IsOneLineOfText(assignment)) {
    return absl::InvalidArgumentError("--set: expected one line of UTF-8 text");
  }
  const std::size_t equals = assignment.find('=');
  const std::string_view path = Trim(assignment.substr(0, equals));
  const std::size_t dot = path.find('.');
  if (equals == std::string_view::npos || std::ranges::count(path, '.') != 1 || dot == 0 ||
      path.ends_with('.')) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--set: ", Excerpt(assignment), ": expected TABLE.KEY=VALUE, such as world.tick_hz=30"));
  }
  toml::table* table = root_->emplace<toml::table>(path.substr(0, dot)).first->second.as_table();
  if (table == nullptr) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--set: ", Excerpt(path), ": expected a key of a single table; change this in the file"));
  }

  const std::string_view key = path.substr(dot + 1);
  const std::string text(Trim(assignment.substr(equals + 1)));
  table->insert_or_assign(key, text);
  // `end` shows that the value is all of the text: "1#2" is not 1 and a comment.
  const absl::StatusOr<Settings> parsed = Parse("set = {value = " + text + ", end = 0}", "");
  if (!parsed.ok() || (*parsed->root_)["set"].as_table()->size() != 2) return absl::OkStatus();
  const toml::node& value = *(*parsed->root_)["set"]["value"].node();
  const bool typed = value.is_number() || value.is_boolean() || value.is_array();
  if (value.is_string() || (typed && path != text_key)) table->insert_or_assign(key, value);
  return absl::OkStatus();
}

}  // namespace tessera
