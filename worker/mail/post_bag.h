// Packs posts into one string, which a link can copy, keep and free at the cost of its bytes alone.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "tessera/v1/mail.pb.h"

namespace tessera::worker {

// Each post follows its length, which is little-endian like the columns of a batch.
using PostLength = std::uint32_t;

// Returns how many bytes it has added.
inline std::size_t Pack(const v1::Post& post, std::string& bag) {
  const auto length = static_cast<PostLength>(post.ByteSizeLong());
  const std::size_t start = bag.size();
  bag.resize(start + sizeof(length) + length);
  auto* const target = reinterpret_cast<std::uint8_t*>(bag.data() + start);
  std::memcpy(target, &length, sizeof(length));
  post.SerializeWithCachedSizesToArray(target + sizeof(length));
  return bag.size() - start;
}

// Takes the first post off `bag`. False if that is malformed.
inline bool Unpack(std::string_view& bag, v1::Post& post) {
  PostLength length = 0;
  if (bag.size() < sizeof(length)) return false;
  std::memcpy(&length, bag.data(), sizeof(length));
  bag.remove_prefix(sizeof(length));
  if (length > bag.size() || !post.ParseFromArray(bag.data(), static_cast<int>(length)))
    return false;
  bag.remove_prefix(length);
  return true;
}

}  // namespace tessera::worker
