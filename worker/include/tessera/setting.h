// Values that a game takes from the world file's [game] table.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>

namespace tessera {

template <typename T>
concept SettingNumber =
    std::same_as<T, int> || std::same_as<T, std::int64_t> || std::same_as<T, double>;

template <typename T>
concept SettingType = SettingNumber<T> || std::same_as<T, bool> || std::same_as<T, std::string>;

// The values that a numeric setting may take, both ends included.
template <SettingNumber T>
struct Range {
  T min = std::numeric_limits<T>::lowest();
  T max = std::numeric_limits<T>::max();
};

// A handle from Game::AddSetting; its copies share one value. That is the default until the world
// is known, and the world's own before any hook runs.
template <SettingType T>
class Setting {
 public:
  // A constant can stand wherever a setting is asked for.
  // NOLINTNEXTLINE(google-explicit-constructor)
  Setting(T value) : value_(std::make_shared<T>(std::move(value))) {}

  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }

 private:
  friend class Game;

  std::shared_ptr<T> value_;
};

}  // namespace tessera
