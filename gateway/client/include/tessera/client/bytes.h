// The primitives of the client protocol: varints, little-endian numbers and counted strings.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace tessera::client {

static_assert(std::endian::native == std::endian::little, "Numbers are copied as they lie.");

class ByteWriter {
 public:
  explicit ByteWriter(std::string& output) : output_(output) {}

  // Seven bits a byte, the lowest first.
  void Varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) output_.push_back(static_cast<char>(value | 0x80));
    output_.push_back(static_cast<char>(value));
  }

  // 0, -1, 1, -2 as the varints 0, 1, 2, 3.
  void SignedVarint(std::int64_t value) {
    Varint(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
  }

  template <typename T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void Fixed(T value) {
    output_.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }

  void Bytes(std::string_view bytes) { output_.append(bytes); }

  // Its length as a varint, and then its bytes.
  void String(std::string_view text) {
    Varint(text.size());
    Bytes(text);
  }

 private:
  std::string& output_;
};

// For untrusted input. Once a read has failed, ok() is false and every read gives zero or nothing,
// so a decoder need check only before it acts.
class ByteReader {
 public:
  explicit ByteReader(std::string_view input) : rest_(input) {}

  bool ok() const { return ok_; }
  std::size_t remaining() const { return rest_.size(); }

  void Fail() {
    ok_ = false;
    rest_ = {};
  }

  std::uint64_t Varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && ok_; shift += 7) {
      const auto byte = Fixed<std::uint8_t>();
      value |= static_cast<std::uint64_t>(byte & 0x7f) << shift;
      if (byte < 0x80) return ok_ ? value : 0;
    }
    Fail();
    return 0;
  }

  std::int64_t SignedVarint() {
    const std::uint64_t value = Varint();
    return static_cast<std::int64_t>(value >> 1) ^ -static_cast<std::int64_t>(value & 1);
  }

  template <typename T>
    requires(std::is_arithmetic_v<T> || std::is_enum_v<T>) && (!std::is_same_v<T, bool>)
  T Fixed() {
    T value{};
    const std::string_view bytes = Bytes(sizeof(value));
    if (ok_) std::memcpy(&value, bytes.data(), sizeof(value));
    return value;
  }

  std::string_view Bytes(std::uint64_t count) {
    if (count > rest_.size()) Fail();
    if (!ok_) return {};
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  std::string_view String() { return Bytes(Varint()); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace tessera::client
