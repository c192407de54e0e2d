// Makes entity ids from blocks that the store has reserved for this worker.
#pragma once

#include <cstdint>
#include <optional>

#include "common/ids.h"

namespace tessera::worker {

// A block's top two bits are left clear, since they mark placeless entities and characters. The
// store never reserves a block twice, so no rollback can bring an id back. From its first id on,
// the worker has a whole block in reserve.
class IdMint {
 public:
  IdMint(WorkerId worker, std::uint64_t block) : worker_(worker), block_(block) {}

  std::optional<EntityId> Mint() {
    if (used_ == kIdsInBlock && spare_ > block_) {
      block_ = spare_;
      used_ = 0;
    }
    if (used_ == kIdsInBlock || block_ >= kBlocks) return std::nullopt;
    return MintedId(worker_, block_, used_++);
  }

  // For SaveRequest.id_block.
  std::uint64_t BlockInUse() const { return used_ > 0 ? block_ : 0; }
  void OnReserved(std::uint64_t block) { spare_ = block; }

 private:
  static constexpr std::uint64_t kBlocks = std::uint64_t{1} << 22;

  WorkerId worker_;
  std::uint64_t block_;
  std::uint64_t spare_ = 0;
  std::uint64_t used_ = 0;
};

}  // namespace tessera::worker
