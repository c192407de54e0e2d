#include "cli/arguments/readers.h"

#include <cmath>

#include "absl/strings/str_split.h"

namespace tessera::cli {
namespace {

bool ParseFinite(const std::string& text, double& value) {
  return absl::SimpleAtod(text, &value) && std::isfinite(value);
}

}  // namespace

Reader NumberThat(std::function<bool(double)> accepts, std::string expected,
                  std::function<void(double)> store) {
  return {[accepts = std::move(accepts), expected = std::move(expected),
           store = std::move(store)](const std::string& text) {
    double value = 0;
    if (!ParseFinite(text, value) || !accepts(value)) return absl::InvalidArgumentError(expected);
    store(value);
    return absl::OkStatus();
  }};
}

Reader Each(std::vector<std::string>& target) {
  const auto read = [&target](const std::string& text) {
    target.push_back(text);
    return absl::OkStatus();
  };
  return {.read = read, .may_repeat = true};
}

Reader List(std::vector<std::string>& target) {
  const auto read = [&target](const std::string& text) {
    const std::vector<std::string> parts = absl::StrSplit(text, ',', absl::SkipEmpty());
    if (parts.empty()) return absl::InvalidArgumentError("one or more, with commas between");
    target.insert(target.end(), parts.begin(), parts.end());
    return absl::OkStatus();
  };
  return {.read = read, .may_repeat = true};
}

Reader Triple(std::array<double, 3>& target) {
  return {[&target](const std::string& text) {
    const std::vector<std::string> parts = absl::StrSplit(text, ',');
    bool valid = parts.size() == target.size();
    for (std::size_t i = 0; valid && i < parts.size(); ++i) {
      valid = ParseFinite(parts[i], target[i]);
    }
    return valid ? absl::OkStatus()
                 : absl::InvalidArgumentError("three numbers with commas between, as in 10,0,-5");
  }};
}

}  // namespace tessera::cli
