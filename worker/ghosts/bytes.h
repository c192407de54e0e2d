// Writes and reads the numbers that ghost frames are made of.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace tessera::worker {

inline constexpr std::size_t kMostVarintBytes = 10;

// Makes numbers near zero small, whatever their sign.
inline std::uint64_t ZigZag(std::uint64_t value) { return (value << 1) ^ (0 - (value >> 63)); }
inline std::uint64_t UnZigZag(std::uint64_t value) { return (value >> 1) ^ (0 - (value & 1)); }

// Most states are so short that two copies of fixed length, which may overlap, beat a call.
inline void CopyBytes(std::span<const std::byte> from, std::byte* to) {
  constexpr std::size_t kHalf = 16;
  if (from.size() >= kHalf && from.size() <= 2 * kHalf) {
    std::memcpy(to, from.data(), kHalf);
    std::memcpy(to + from.size() - kHalf, from.last(kHalf).data(), kHalf);
  } else {
    std::ranges::copy(from, to);
  }
}

// Writes with no checks, into room that ByteWriter::Open has made.
class ByteCursor {
 public:
  explicit ByteCursor(std::byte* next) : next_(next) {}

  const std::byte* next() const { return next_; }

  // Leaves a gap, and returns a cursor with which Exact can fill it.
  ByteCursor Skip(std::size_t length) { return ByteCursor(std::exchange(next_, next_ + length)); }

  template <typename T>
  void Exact(const T& value) {
    std::memcpy(Skip(sizeof(value)).next_, &value, sizeof(value));
  }

  // The low `length` bytes, of at most eight. It overwrites all eight.
  void Fixed(std::uint64_t value, std::size_t length) { Skip(length).Exact(value); }

  void Varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) Exact(static_cast<std::uint8_t>(value | 0x80));
    Exact(static_cast<std::uint8_t>(value));
  }

  void Bytes(std::span<const std::byte> bytes) { CopyBytes(bytes, Skip(bytes.size()).next_); }

 private:
  std::byte* next_;
};

class ByteWriter {
 public:
  std::size_t size() const { return size_; }
  std::string_view view() const { return {reinterpret_cast<const char*>(buffer_.data()), size_}; }
  // It keeps its memory.
  void Clear() { size_ = 0; }

  // Makes room for `most_bytes`. Nothing else may be called until Close.
  ByteCursor Open(std::size_t most_bytes) {
    const std::size_t end = size_ + most_bytes + sizeof(std::uint64_t);
    if (end > buffer_.size()) buffer_.resize(end);
    return ByteCursor(buffer_.data() + size_);
  }
  void Close(const ByteCursor& cursor) { size_ = cursor.next() - buffer_.data(); }

  void Varint(std::uint64_t value) {
    ByteCursor cursor = Open(kMostVarintBytes);
    cursor.Varint(value);
    Close(cursor);
  }

  void Bytes(std::span<const std::byte> bytes) {
    ByteCursor cursor = Open(bytes.size());
    cursor.Bytes(bytes);
    Close(cursor);
  }

  void Append(const ByteWriter& other) { Bytes(std::span(other.buffer_).first(other.size_)); }

 private:
  std::vector<std::byte> buffer_;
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
      for (int shift = 0; const std::byte byte : Bytes(length)) {
        value |= std::to_integer<std::uint64_t>(byte) << std::exchange(shift, shift + 8);
      }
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
