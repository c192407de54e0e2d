#include "gateway/interest/chunk_writer.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tessera::gateway {

using client::ViewChange;
using internal::Course;

void ChunkWriter::Enter(Slot slot, const Replica& replica, Tick now) {
  const Course& course = replica.motion.course;
  Begin(ViewChange::kEnter, slot);
  WriteId(replica.id);
  bits_.Number(replica.kind, client::kSmallOrder);
  bits_.Number(replica.owner, client::kSmallOrder);
  bits_.Flag(replica.carrier != EntityId{});
  if (replica.carrier != EntityId{}) WriteId(replica.carrier);
  WriteSteps(course.position, client::kPositionOrder);
  bits_.Flag(!course.is_still());
  if (!course.is_still()) {
    WriteSteps(course.velocity, client::kVelocityOrder);
    bits_.Number(Raw(now) - Raw(replica.motion.tick), client::kAgeOrder);
  }
  WriteYaw(course.yaw);
  bits_.Flag(replica.attitude.has_value());
  if (replica.attitude) WriteAttitude(*replica.attitude);
  bits_.Bytes(replica.record);
}

void ChunkWriter::Move(Slot slot, const internal::Motion& from, const internal::Motion& to,
                       Tick now, double tick_hz) {
  const Course& course = to.course;
  const Tick tick = course.is_still() ? now : to.tick;
  const internal::Steps expected = internal::StepsAt(from, tick, tick_hz);
  std::array<std::int64_t, 3> change{};
  for (std::size_t axis = 0; axis < change.size(); ++axis) {
    change[axis] = std::int64_t{course.velocity[axis]} - from.course.velocity[axis];
  }
  const bool has_height = course.position[1] != expected[1] || change[1] != 0;
  const bool is_coarse = std::ranges::all_of(
      change, [](std::int64_t along) { return along % internal::kCoarseSteps == 0; });

  Begin(has_height ? ViewChange::kMotion : ViewChange::kGroundMotion, slot);
  bits_.Number(Raw(now) - Raw(tick), client::kAgeOrder);
  bits_.Flag(is_coarse);
  for (std::size_t axis = 0; axis < expected.size(); axis += has_height ? 1 : 2) {
    bits_.Signed(std::int64_t{course.position[axis]} - expected[axis], client::kCorrectionOrder);
    if (is_coarse) {
      bits_.Signed(change[axis] / internal::kCoarseSteps, client::kCoarseAccelerationOrder);
    } else {
      bits_.Signed(change[axis], client::kAccelerationOrder);
    }
  }
  bits_.Flag(course.yaw != from.course.yaw);
  if (course.yaw != from.course.yaw) WriteYaw(course.yaw);
}

void ChunkWriter::SetFields(Slot slot, const v1::KindSchema& kind, std::string_view from,
                            std::string_view to) {
  Begin(ViewChange::kFields, slot);
  std::size_t offset = 0;
  for (const v1::FieldSchema& field : kind.fields()) {
    const std::string_view value = to.substr(offset, field.size());
    const bool has_changed = value != from.substr(offset, field.size());
    bits_.Flag(has_changed);
    if (has_changed) bits_.Bytes(value);
    offset += field.size();
  }
}

void ChunkWriter::SetAttitude(Slot slot, const internal::Attitude& attitude) {
  Begin(ViewChange::kAttitude, slot);
  WriteAttitude(attitude);
}

void ChunkWriter::SetOwner(Slot slot, std::uint64_t owner) {
  Begin(ViewChange::kOwner, slot);
  bits_.Number(owner, client::kSmallOrder);
}

void ChunkWriter::Leave(Slot slot, bool to_another_region) {
  Begin(to_another_region ? ViewChange::kMoved : ViewChange::kGone, slot);
}

void ChunkWriter::Event(std::uint32_t type, const internal::Steps& position,
                        std::string_view record) {
  Begin(ViewChange::kEvent);
  bits_.Number(type, client::kSmallOrder);
  WriteSteps(position, client::kPositionOrder);
  bits_.Bytes(record);
}

void ChunkWriter::MoveTo(std::string& output) {
  bits_.Flag(false);
  bits_.MoveTo(output);
}

void ChunkWriter::Begin(ViewChange change) {
  bits_.Flag(true);
  bits_.Number(Raw(change), client::kChangeOrder);
}

void ChunkWriter::Begin(ViewChange change, Slot slot) {
  Begin(change);
  bits_.Number(slot, client::kSlotOrder);
}

void ChunkWriter::WriteId(EntityId id) {
  constexpr std::uint64_t kPartMask = (std::uint64_t{1} << client::kIdPartBits) - 1;
  bits_.Number(Raw(id) >> 2 * client::kIdPartBits, client::kSmallOrder);
  bits_.Number(Raw(id) >> client::kIdPartBits & kPartMask, client::kSmallOrder);
  bits_.Number(Raw(id) & kPartMask, client::kIdCountOrder);
}

void ChunkWriter::WriteSteps(const internal::Steps& steps, int order) {
  const auto [x, y, z] = steps;
  bits_.Signed(x, order);
  bits_.Flag(y != 0);
  if (y != 0) bits_.Signed(y, order);
  bits_.Signed(z, order);
}

void ChunkWriter::WriteYaw(std::int32_t yaw) {
  bits_.Flag(yaw != internal::kYawAhead);
  if (yaw != internal::kYawAhead) bits_.Bits(yaw, client::kYawBits);
}

void ChunkWriter::WriteAttitude(const internal::Attitude& attitude) {
  for (const float part : attitude) bits_.Bits(std::bit_cast<std::uint32_t>(part), 32);
}

}  // namespace tessera::gateway
