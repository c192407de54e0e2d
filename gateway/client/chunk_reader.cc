#include "gateway/client/chunk_reader.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "gateway/client/bits.h"

namespace tessera::client {
namespace {

using internal::Attitude;
using internal::Course;
using internal::Motion;
using internal::Steps;

constexpr std::size_t kMaxEventsInSection = std::size_t{1} << 18;

class ChunkReader {
 public:
  ChunkReader(ByteReader& input, const Schema& schema, Scene& scene, Scene::Region& region,
              std::vector<HeardEvent>& events)
      : bits_(input), schema_(schema), scene_(scene), region_(region), events_(events) {}

  void Run() {
    while (bits_.Flag()) {
      const auto change = static_cast<ViewChange>(Below(Raw(ViewChange::kOwner) + 1, kChangeOrder));
      if (change == ViewChange::kEvent) {
        ReadEvent();
      } else if (const std::uint64_t slot = Below(kMaxSlots, kSlotOrder);
                 change == ViewChange::kEnter) {
        ReadEnter(slot);
      } else if (change == ViewChange::kGroundMotion || change == ViewChange::kMotion) {
        ReadMotion(slot, /*has_height=*/change == ViewChange::kMotion);
      } else {
        ReadChange(change, slot);
      }
    }
  }

 private:
  void ReadChange(ViewChange change, std::uint64_t slot) {
    Replica* const found = region_.Find(slot);
    if (found == nullptr) return bits_.Fail();
    Replica& replica = *found;
    switch (change) {
      case ViewChange::kFields:
        return ReadFields(replica);
      case ViewChange::kAttitude:
        replica.attitude = ReadAttitude();
        return;
      case ViewChange::kOwner:
        replica.owner = bits_.Number(kSmallOrder);
        return;
      case ViewChange::kMoved:
        return scene_.Leave(region_, slot, Scene::Parting::kMayTurnUp);
      default:
        return scene_.Leave(region_, slot, Scene::Parting::kAtOnce);
    }
  }

  void ReadEnter(std::uint64_t slot) {
    Replica replica{.id = ReadId()};
    replica.kind = Below(schema_.kinds.size(), kSmallOrder);
    replica.owner = bits_.Number(kSmallOrder);
    if (bits_.Flag()) replica.carrier = ReadId();
    Course course{.position = ReadSteps(kPositionOrder)};
    Tick tick{};
    if (bits_.Flag()) {
      course.velocity = ReadSteps(kVelocityOrder);
      tick = ReadTick();
    }
    course.yaw = ReadYaw();
    replica.motion = Motion::From(course, tick);
    if (bits_.Flag()) replica.attitude = ReadAttitude();
    if (!bits_.ok()) return;
    replica.record = ReadRecord(schema_.kinds[replica.kind].fields);
    if (!bits_.ok() || !scene_.Enter(region_, slot, std::move(replica))) bits_.Fail();
  }

  void ReadMotion(std::uint64_t slot, bool has_height) {
    Scene::Correction correction{.tick = ReadTick()};
    const bool is_coarse = bits_.Flag();
    for (std::size_t axis = 0; axis < correction.position.size(); axis += has_height ? 1 : 2) {
      correction.position[axis] = bits_.Signed(kCorrectionOrder);
      correction.velocity[axis] =
          is_coarse ? bits_.Signed(kCoarseAccelerationOrder) * internal::kCoarseSteps
                    : bits_.Signed(kAccelerationOrder);
    }
    if (bits_.Flag()) correction.yaw = ReadYaw();
    scene_.Correct(region_, slot, correction);
  }

  void ReadFields(Replica& replica) {
    char* next = replica.record.data();
    for (const FieldSchema& field : schema_.kinds[replica.kind].fields) {
      if (bits_.Flag()) bits_.Bytes(next, field.size);
      next += field.size;
    }
  }

  void ReadEvent() {
    HeardEvent event{.type = Below(schema_.events.size(), kSmallOrder)};
    event.position = region_.center + internal::ToMetres(ReadSteps(kPositionOrder));
    if (!bits_.ok() || events_.size() == kMaxEventsInSection) return bits_.Fail();
    event.record = ReadRecord(schema_.events[event.type].fields);
    events_.push_back(std::move(event));
  }

  std::string ReadRecord(const RecordSchema& fields) {
    std::size_t size = 0;
    for (const FieldSchema& field : fields) size += field.size;
    std::string record(size, '\0');
    bits_.Bytes(record.data(), size);
    return record;
  }

  EntityId ReadId() {
    constexpr std::uint64_t kPartLimit = std::uint64_t{1} << kIdPartBits;
    std::uint64_t id = Below(std::uint64_t{1} << (64 - 2 * kIdPartBits), kSmallOrder);
    id = id << kIdPartBits | Below(kPartLimit, kSmallOrder);
    id = id << kIdPartBits | Below(kPartLimit, kIdCountOrder);
    if (id == 0) bits_.Fail();
    return EntityId{id};
  }

  Tick ReadTick() { return Tick{Raw(region_.tick) - Below(Raw(region_.tick) + 1, kAgeOrder)}; }

  std::int32_t ReadYaw() {
    return bits_.Flag() ? static_cast<std::int32_t>(bits_.Bits(kYawBits)) : internal::kYawAhead;
  }

  Steps ReadSteps(int order) {
    const std::int32_t x = Checked(bits_.Signed(order));
    const std::int32_t y = bits_.Flag() ? Checked(bits_.Signed(order)) : 0;
    return {x, y, Checked(bits_.Signed(order))};
  }

  Attitude ReadAttitude() {
    Attitude attitude;
    for (float& part : attitude) {
      part = std::bit_cast<float>(static_cast<std::uint32_t>(bits_.Bits(32)));
    }
    if (!IsRotation(attitude)) bits_.Fail();
    return attitude;
  }

  std::uint64_t Below(std::uint64_t limit, int order) {
    const std::uint64_t number = bits_.Number(order);
    if (number < limit) return number;
    bits_.Fail();
    return 0;
  }

  std::int32_t Checked(std::int64_t steps) {
    if (static_cast<double>(std::abs(steps)) > internal::kMostSteps) bits_.Fail();
    return static_cast<std::int32_t>(steps);
  }

  BitReader bits_;
  const Schema& schema_;
  Scene& scene_;
  Scene::Region& region_;
  std::vector<HeardEvent>& events_;
};

}  // namespace

void ReadChunk(ByteReader& input, const Schema& schema, Scene& scene, Scene::Region& region,
               std::vector<HeardEvent>& events) {
  ChunkReader(input, schema, scene, region, events).Run();
}

}  // namespace tessera::client
