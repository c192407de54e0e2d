// Writes a chunk, the bit string of one region's changes. See docs/client-protocol-views.md.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gateway/client/bits.h"
#include "gateway/client/view_format.h"
#include "tessera/v1/schema.pb.h"

namespace tessera::gateway {

using client::Replica;
using Slot = std::uint32_t;

// Each `now` is the tick of the chunk, which no motion is later than.
class ChunkWriter {
 public:
  bool empty() const { return bits_.empty(); }

  void Enter(Slot slot, const Replica& replica, Tick now);
  void Move(Slot slot, const internal::Motion& from, const internal::Motion& to, Tick now,
            double tick_hz);
  void SetFields(Slot slot, const v1::KindSchema& kind, std::string_view from, std::string_view to);
  void SetAttitude(Slot slot, const internal::Attitude& attitude);
  void SetOwner(Slot slot, std::uint64_t owner);
  void Leave(Slot slot, bool to_another_region);
  void Event(std::uint32_t type, const internal::Steps& position, std::string_view record);

  // Appends the chunk, and starts another.
  void MoveTo(std::string& output);

 private:
  void Begin(client::ViewChange change);
  void Begin(client::ViewChange change, Slot slot);
  void WriteId(EntityId id);
  void WriteSteps(const internal::Steps& steps, int order);
  void WriteYaw(std::int32_t yaw);
  void WriteAttitude(const internal::Attitude& attitude);

  client::BitWriter bits_;
};

}  // namespace tessera::gateway
