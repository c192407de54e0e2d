// The bit strings in which a region's changes are written. A byte fills from its lowest bit.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "tessera/client/bytes.h"

namespace tessera::client {

// A number plus 2 to its order has at most this many bits, so a double holds it.
inline constexpr int kMostNumberBits = 53;

class BitWriter {
 public:
  bool empty() const { return bytes_.empty() && waiting_count_ == 0; }

  // `value` fits in `count` bits, which are at most 56.
  void Bits(std::uint64_t value, int count) {
    if (waiting_count_ + count >= 64) Spill();
    waiting_ |= value << waiting_count_;
    waiting_count_ += count;
  }

  void Flag(bool value) { Bits(value ? 1 : 0, 1); }

  // An exponential Golomb code: numbers below 2 to the `order` take `order` + 1 bits.
  void Number(std::uint64_t value, int order) {
    const std::uint64_t shifted = value + (std::uint64_t{1} << order);
    const int low_bits = static_cast<int>(std::bit_width(shifted)) - 1;
    Bits(std::uint64_t{1} << (low_bits - order), low_bits - order + 1);
    Bits(shifted ^ std::uint64_t{1} << low_bits, low_bits);
  }

  // 0, -1, 1, -2 as the numbers 0, 1, 2, 3.
  void Signed(std::int64_t value, int order) {
    Number(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63), order);
  }

  void Bytes(std::string_view bytes) {
    for (const char byte : bytes) Bits(static_cast<std::uint8_t>(byte), 8);
  }

  // Appends all that was written, padded with zeros to a whole byte, and starts afresh.
  void MoveTo(std::string& output) {
    output.append(bytes_).append(reinterpret_cast<const char*>(&waiting_),
                                 (waiting_count_ + 7) / 8);
    bytes_.clear();
    waiting_ = 0;
    waiting_count_ = 0;
  }

 private:
  void Spill() {
    const int whole_bytes = waiting_count_ / 8;
    bytes_.append(reinterpret_cast<const char*>(&waiting_), whole_bytes);
    waiting_ >>= 8 * whole_bytes;
    waiting_count_ %= 8;
  }

  std::uint64_t waiting_ = 0;
  int waiting_count_ = 0;
  std::string bytes_;
};

// Takes bytes from its source only as it needs them, and fails as that does.
class BitReader {
 public:
  explicit BitReader(ByteReader& source) : source_(source) {}

  bool ok() const { return source_.ok(); }
  void Fail() { source_.Fail(); }

  // At most 56.
  std::uint64_t Bits(int count) {
    for (; waiting_count_ < count; waiting_count_ += 8) {
      waiting_ |= std::uint64_t{source_.Fixed<std::uint8_t>()} << waiting_count_;
    }
    const std::uint64_t value = waiting_ & ((std::uint64_t{1} << count) - 1);
    waiting_ >>= count;
    waiting_count_ -= count;
    return ok() ? value : 0;
  }

  bool Flag() { return Bits(1) != 0; }

  std::uint64_t Number(int order) {
    int low_bits = order;
    while (waiting_ == 0 && low_bits < kMostNumberBits) {
      low_bits += std::exchange(waiting_count_, 8);
      waiting_ = source_.Fixed<std::uint8_t>();
    }
    const int zeros = std::countr_zero(waiting_);
    low_bits += zeros;
    if (low_bits >= kMostNumberBits || !ok()) {
      Fail();
      return 0;
    }
    waiting_ >>= zeros + 1;
    waiting_count_ -= zeros + 1;
    return Bits(low_bits) + (std::uint64_t{1} << low_bits) - (std::uint64_t{1} << order);
  }

  std::int64_t Signed(int order) {
    const std::uint64_t value = Number(order);
    return static_cast<std::int64_t>(value >> 1) ^ -static_cast<std::int64_t>(value & 1);
  }

  void Bytes(char* bytes, std::size_t count) {
    for (std::size_t next = 0; next < count; ++next) bytes[next] = static_cast<char>(Bits(8));
  }

 private:
  ByteReader& source_;
  std::uint64_t waiting_ = 0;
  int waiting_count_ = 0;
};

}  // namespace tessera::client
