// Turns the text of an argument into a value.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace tessera::cli {

// Each reader stores into a target that has to outlive it. The target may be a std::optional.
struct Reader {
  // Its error says what was expected, such as "a whole number from 1 to 9".
  std::function<absl::Status(const std::string&)> read;
  bool may_repeat = false;
};

template <typename Target>
Reader Text(Target& target) {
  return {[&target](const std::string& text) {
    target = text;
    return absl::OkStatus();
  }};
}

// In decimal only, so that 010 is ten.
template <typename Target, typename Whole>
Reader Integer(Target& target, Whole least, Whole most) {
  return {[&target, least, most](const std::string& text) {
    Whole value = 0;
    if (!absl::SimpleAtoi(text, &value) || value < least || value > most) {
      return absl::InvalidArgumentError(absl::StrCat("a whole number from ", least, " to ", most));
    }
    target = value;
    return absl::OkStatus();
  }};
}

// `accepts` never sees NaN or an infinity.
Reader NumberThat(std::function<bool(double)> accepts, std::string expected,
                  std::function<void(double)> store);

template <typename Target>
Reader Number(Target& target, double least, double most) {
  return NumberThat([least, most](double value) { return value >= least && value <= most; },
                    absl::StrCat("a number from ", least, " to ", most),
                    [&target](double value) { target = value; });
}

// Above zero, and at most a day.
template <typename Target>
Reader Seconds(Target& target) {
  static constexpr double kDay = 24 * 60 * 60;
  return NumberThat([](double value) { return value > 0 && value <= kDay; },
                    absl::StrCat("seconds above 0 and up to ", kDay),
                    [&target](double value) { target = value; });
}

// One element each time that the option is given.
Reader Each(std::vector<std::string>& target);

// The same, but each may also be several with commas between.
Reader List(std::vector<std::string>& target);

// X,Y,Z.
Reader Triple(std::array<double, 3>& target);

}  // namespace tessera::cli
