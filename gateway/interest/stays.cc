#include "gateway/interest/stays.h"

namespace tessera::gateway {
namespace {

constexpr std::size_t kMaxPastStays = std::size_t{1} << 20;

}  // namespace

void PastStays::Add(EntityId id, const Stay& stay, Instant now) {
  stays_[id].push_back(stay);
  endings_.emplace_back(now, id);
}

void PastStays::Forget(Instant now) {
  while (!endings_.empty() &&
         (now - endings_.front().first > kJournalMemory || endings_.size() > kMaxPastStays)) {
    const auto stays = stays_.find(endings_.front().second);
    stays->second.erase(stays->second.begin());
    if (stays->second.empty()) stays_.erase(stays);
    endings_.pop_front();
  }
}

std::span<const Stay> PastStays::Of(EntityId id) const {
  const auto found = stays_.find(id);
  if (found == stays_.end()) return {};
  return {found->second.data(), found->second.size()};
}

}  // namespace tessera::gateway
