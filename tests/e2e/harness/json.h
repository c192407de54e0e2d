// Reads JSON in tests. Asking for what is not there throws.
#pragma once

#include <rapidjson/fwd.h>

#include <memory>
#include <ostream>
#include <string>
#include <vector>

namespace tessera::e2e {

class Json {
 public:
  explicit Json(const std::string& text);

  bool Has(const std::string& key) const;
  Json operator[](const std::string& key) const;
  std::vector<Json> Items() const;
  std::string Text() const;
  double Number() const;
  bool Flag() const;

  // The order of keys does not matter.
  bool operator==(const Json& other) const;
  friend std::ostream& operator<<(std::ostream& out, const Json& json);

 private:
  Json(const Json& parent, const rapidjson::Value& value) : value_(parent.value_, &value) {}
  void Require(bool holds, const std::string& expected) const;

  std::shared_ptr<const rapidjson::Value> value_;
};

}  // namespace tessera::e2e
