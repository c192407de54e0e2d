// Finds the durable messages that have left one saved entity and not yet reached another.
#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "common/entity_block.h"
#include "tessera/v1/traits.pb.h"

namespace tessera {

// The value in these letters and in the states of entities that have not ended is all that the
// store holds. Add every entity that store::VisitSavedEntities visits, ended or not.
class UnappliedLetters {
 public:
  void Add(const v1::EntityBlock& block, std::size_t row) {
    const std::string_view bytes = TraitsAt(block, row);
    v1::Traits traits;
    if (!traits.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      throw std::runtime_error("an entity's traits are damaged");
    }
    const std::uint64_t id = Raw(IdAt(block, row));
    for (const v1::Channel& channel : traits.mailbox().channels()) {
      if (channel.durable()) channels_[{id, channel.to()}] = channel;
    }
    for (const v1::Receipt& receipt : traits.mailbox().receipts()) {
      if (receipt.durable()) receipts_[{receipt.from(), id}] = receipt;
    }
  }

  std::vector<v1::Letter> List() const {
    std::vector<v1::Letter> letters;
    for (const auto& [ends, channel] : channels_) {
      const auto receipt = receipts_.find(ends);
      for (const v1::Letter& letter : channel.letters()) {
        if (receipt == receipts_.end() || !WasApplied(letter, receipt->second)) {
          letters.push_back(letter);
        }
      }
    }
    return letters;
  }

 private:
  // Sender and recipient.
  using Ends = std::pair<std::uint64_t, std::uint64_t>;

  static bool WasApplied(const v1::Letter& letter, const v1::Receipt& receipt) {
    return letter.number() <= receipt.last() &&
           std::ranges::count(receipt.unhandled(), letter.number()) == 0;
  }

  std::map<Ends, v1::Channel> channels_;
  std::map<Ends, v1::Receipt> receipts_;
};

}  // namespace tessera
