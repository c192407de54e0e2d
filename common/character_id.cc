// A character's id is 60 bits of the SHA-256 of its name, so nobody can choose a name for its id.
#include <openssl/sha.h>

#include <array>
#include <cstring>

#include "tessera/sessions.h"

namespace tessera {

// Saved ids depend on this, so it must never change.
EntityId CharacterId(std::string_view name) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(name.data()), name.size(), digest.data());
  std::uint64_t hash = 0;
  std::memcpy(&hash, digest.data(), sizeof(hash));
  return EntityId{(hash & internal::kCharacterHashBits) | internal::kCharacterBit};
}

}  // namespace tessera
