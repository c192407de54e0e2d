// The time played, and the game's own date.
#include <algorithm>
#include <cmath>

#include "tessera/roleplay.h"

namespace tessera::roleplay {
namespace {

// Thirty thousand years, which no sum below overflows with.
constexpr double kLongestStepSeconds = 1e12;

std::uint64_t Milliseconds(double seconds) {
  if (!std::isfinite(seconds)) return 0;
  return std::llround(std::clamp(seconds, 0.0, kLongestStepSeconds) * 1000);
}

void MoveOn(v1::Date& date, double seconds, std::uint32_t days_in_year) {
  std::uint64_t carried = Milliseconds(seconds);
  const auto add = [&carried](std::uint32_t value, std::uint32_t limit) {
    const std::uint64_t sum = value + carried;
    carried = sum / limit;
    return static_cast<std::uint32_t>(sum % limit);
  };
  date.set_millisecond(add(date.millisecond(), 60'000));
  date.set_minute(add(date.minute(), 60));
  date.set_hour(add(date.hour(), 24));
  date.set_day(add(date.day(), std::max(days_in_year, 1U)));
  date.set_year(date.year() + static_cast<std::uint32_t>(carried));
}

}  // namespace

void Calendar::Play(Record& record, double seconds) const {
  record.set_played_ms(record.played_ms() + Milliseconds(seconds));
  MoveOn(*record.mutable_date(), seconds * pace, days_in_year);
}

void Calendar::Travel(Record& record, double seconds) const {
  Calendar faster = *this;
  faster.pace = travel_pace;
  faster.Play(record, seconds);
}

void Calendar::Sleep(Record& record, double hours) const {
  MoveOn(*record.mutable_date(), hours * 3600, days_in_year);
}

}  // namespace tessera::roleplay
