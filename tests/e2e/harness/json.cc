#include "tests/e2e/harness/json.h"

#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <sstream>
#include <stdexcept>

namespace tessera::e2e {

Json::Json(const std::string& text) {
  auto document = std::make_shared<rapidjson::Document>();
  if (document->Parse(text.c_str()).HasParseError()) throw std::runtime_error("not JSON: " + text);
  value_ = std::move(document);
}

bool Json::Has(const std::string& key) const {
  return value_->IsObject() && value_->HasMember(key.c_str());
}

Json Json::operator[](const std::string& key) const {
  Require(Has(key), "the key " + key);
  return {*this, value_->FindMember(key.c_str())->value};
}

std::vector<Json> Json::Items() const {
  Require(value_->IsArray(), "an array");
  std::vector<Json> items;
  for (const rapidjson::Value& item : value_->GetArray()) items.push_back({*this, item});
  return items;
}

std::string Json::Text() const {
  Require(value_->IsString(), "a string");
  return {value_->GetString(), value_->GetStringLength()};
}

double Json::Number() const {
  Require(value_->IsNumber(), "a number");
  return value_->GetDouble();
}

bool Json::Flag() const {
  Require(value_->IsBool(), "true or false");
  return value_->GetBool();
}

bool Json::operator==(const Json& other) const { return value_->operator==(*other.value_); }

std::ostream& operator<<(std::ostream& out, const Json& json) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  json.value_->Accept(writer);
  return out << buffer.GetString();
}

void Json::Require(bool holds, const std::string& expected) const {
  if (holds) return;
  std::ostringstream message;
  message << "expected " << expected << " in " << *this;
  throw std::runtime_error(message.str());
}

}  // namespace tessera::e2e
