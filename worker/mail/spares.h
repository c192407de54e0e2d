// Keeps cleared protobuf messages for reuse, since allocating them costs more than all else in
// mail.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "tessera/v1/mail.pb.h"

namespace tessera::worker {

// A cleared message keeps its strings and arrays, so only one in which they are small is kept.
inline constexpr int kLongestSpareArray = 16;

inline bool IsWorthKeeping(const v1::Letter& letter) {
  constexpr std::size_t kLargestSpareBody = 256;
  return letter.body().capacity() <= kLargestSpareBody;
}

// These two must have been emptied.
inline bool IsWorthKeeping(const v1::Channel& channel) {
  return channel.letters().Capacity() <= kLongestSpareArray;
}
inline bool IsWorthKeeping(const v1::Mailbox& mailbox) {
  return mailbox.channels().Capacity() + mailbox.receipts().Capacity() <= kLongestSpareArray;
}

inline bool IsWorthKeeping(const v1::Post& post) {
  constexpr int kMostSpareLetters = 2;
  bool is_small =
      post.letters_size() <= kMostSpareLetters && post.unhandled().Capacity() <= kLongestSpareArray;
  for (const v1::Letter& letter : post.letters()) is_small &= IsWorthKeeping(letter);
  return is_small;
}

template <typename Message>
class Spares {
 public:
  static constexpr std::size_t kMost = 65'536;

  // An empty one.
  std::unique_ptr<Message> Take() {
    if (kept_.empty()) return std::make_unique<Message>();
    std::unique_ptr<Message> message = std::move(kept_.back());
    kept_.pop_back();
    return message;
  }

  void Give(std::unique_ptr<Message> message) {
    if (kept_.size() == kMost || !IsWorthKeeping(*message)) return;
    message->Clear();
    kept_.push_back(std::move(message));
  }

 private:
  std::vector<std::unique_ptr<Message>> kept_;
};

using PostPointer = std::unique_ptr<v1::Post>;

}  // namespace tessera::worker
