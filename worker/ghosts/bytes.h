// Writes and reads the numbers that ghost frames are made of.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

namespace tessera::worker {

class ByteWriter {
 public:
  std::size_t size() const { return size_; }
  std::string_view view() const { return {buffer_.data(), size_}; }
  // It keeps its memory.
  void Clear() { size_ = 0; }

  // The low `length` bytes, of at most eight.
  void Fixed(std::uint64_t value, std::size_t length) {
    std::memcpy(Room(sizeof(value)), &value, sizeof(value));
    size_ += length;
  }

  void Varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) Fixed(value | 0x80, 1);
    Fixed(value, 1);
  }

  void Bytes(std::span<const std::byte> bytes) {
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(Room(bytes.size())));
    size_ += bytes.size();
  }

  void Append(const ByteWriter& other) { Bytes(std::as_bytes(std::span(other.view()))); }

 private:
  char* Room(std::size_t length) {
    if (size_ + length > buffer_.size()) buffer_.resize(2 * (size_ + length));
    return buffer_.data() + size_;
  }

  std::string buffer_;
  std::size_t size_ = 0;
};

// Once a read has failed, every read gives zero or nothing.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(std::as_bytes(std::span(bytes))) {}

  bool ok() const { return ok_; }
  bool at_end() const { return rest_.empty(); }

  void Fail() {
    ok_ = false;
    rest_ = {};
  }

  std::span<const std::byte> Bytes(std::size_t length) {
    if (length > rest_.size()) {
      Fail();
      return {};
    }
    const std::span<const std::byte> bytes = rest_.first(length);
    rest_ = rest_.subspan(length);
    return bytes;
  }

  std::uint64_t Fixed(std::size_t length) {
    std::uint64_t value = 0;
    if (length > sizeof(value)) {
      Fail();
    } else if (rest_.size() >= sizeof(value)) {
      // A copy of known length, and a mask, are much quicker than a copy of any length.
      std::memcpy(&value, rest_.data(), sizeof(value));
      value &= ~((~std::uint64_t{0} << 4 * length) << 4 * length);
      rest_ = rest_.subspan(length);
    } else {
      std::ranges::copy(Bytes(length), reinterpret_cast<std::byte*>(&value));
    }
    return value;
  }

  std::uint64_t Varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = Fixed(1);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    Fail();
    return 0;
  }

  // Reads a count, and calls `read_item` that many times, or until a read fails.
  template <typename ReadItem>
  void List(ReadItem read_item) {
    for (std::uint64_t count = Varint(); count > 0 && ok_; --count) read_item();
  }

 private:
  std::span<const std::byte> rest_;
  bool ok_ = true;
};

}  // namespace tessera::worker
