// One view section as it is written, within its budget.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "gateway/interest/journal.h"

namespace tessera::gateway {

// Nothing is checked: the caller asks for room() first.
class Section {
 public:
  // It is written in `buffer`, which all viewers share and so stays in the cache.
  Section(std::string& buffer, std::size_t budget) {
    if (buffer.size() < budget + Journal::kReadableBytes) {
      buffer.resize(budget + Journal::kReadableBytes);
    }
    start_ = next_ = buffer.data();
    limit_ = start_ + budget;
  }

  std::size_t room() const { return limit_ - next_; }
  std::string_view bytes() const { return {start_, next_}; }

  void Varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) *next_++ = static_cast<char>(value | 0x80);
    *next_++ = static_cast<char>(value);
  }

  void Item(client::ViewItem item) { Varint(Raw(item)); }

  void Bytes(std::string_view bytes) { next_ += bytes.copy(next_, bytes.size()); }

  // Of the journal. Most are short, and a copy of fixed size needs neither a call nor a branch.
  void Chunk(const char* chunk, std::size_t size) {
    if (size <= Journal::kReadableBytes) {
      std::memcpy(next_, chunk, Journal::kReadableBytes);
    } else {
      std::memcpy(next_, chunk, size);
    }
    next_ += size;
  }

  // The header's lowest bit.
  void MarkComplete() { *start_ = static_cast<char>(*start_ | 1); }

 private:
  char* start_;
  char* next_;
  char* limit_;
};

}  // namespace tessera::gateway
