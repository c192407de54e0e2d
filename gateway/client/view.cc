#include "tessera/client/view.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "gateway/client/chunk_reader.h"

namespace tessera::client {
namespace {

// How long an entity that has left one region may take to turn up in another.
constexpr double kPatienceSeconds = 2;
// It ends a chain of carriers that ride on each other.
constexpr std::size_t kMaxDepth = 64;
constexpr double kMaxCenterMetres = 1e12;

}  // namespace

class View::Decoder {
 public:
  explicit Decoder(Schema schema) : schema(std::move(schema)) {}

  bool Apply(std::string_view section);
  Pose PoseOf(const Scene::Seat& seat, double at) const;

  const Schema schema;
  Scene scene{schema.tick_hz};
  Tick tick{};
  bool is_complete = true;
  std::map<std::uint64_t, std::string> workers;
  std::vector<SeenEvent> events;

 private:
  void ReadSection(ByteReader& input);
  // Of the kinds that can also come in parts.
  void ReadWholeItem(std::uint64_t item, ByteReader& input);
  void ReadSnapshot(ByteReader& input);
  void ReadReplay(ByteReader& input);
  void ReadWorkers(ByteReader& input);
  void ReadPart(ByteReader& input);
  void ReadChanges(std::uint64_t handle, Tick as_of, ByteReader& input);

  bool has_failed_ = false;
  std::vector<HeardEvent> heard_;
  std::string parts_;
  std::uint64_t missing_bytes_ = 0;
};

bool View::Decoder::Apply(std::string_view section) {
  events.clear();
  heard_.clear();
  ByteReader input(section);
  if (has_failed_ || !std::isfinite(schema.tick_hz) || schema.tick_hz <= 0) input.Fail();
  if (input.remaining() > 0) ReadSection(input);
  has_failed_ = !scene.ApplyCorrections() || !input.ok();
  if (has_failed_) {
    scene.CloseAll();
    heard_.clear();
  }
  scene.Settle(tick, is_complete, kPatienceSeconds * schema.tick_hz);
  for (const HeardEvent& event : heard_) {
    events.push_back(
        {event.type, {schema.events[event.type].fields, event.record}, event.position});
  }
  return !has_failed_;
}

void View::Decoder::ReadSection(ByteReader& input) {
  const std::uint64_t header = input.Varint();
  if (header / 2 > kMaxViewTick - Raw(tick)) return input.Fail();
  tick = Tick{Raw(tick) + header / 2};
  is_complete = header % 2 == 1;
  while (input.remaining() > 0) {
    const std::uint64_t item = input.Varint();
    if (item >= Raw(ViewItem::kChanges)) {
      ReadChanges(item - Raw(ViewItem::kChanges), tick, input);
    } else if (item == Raw(ViewItem::kClose)) {
      scene.Close(input.Varint());
    } else if (item == Raw(ViewItem::kCloseAll)) {
      scene.CloseAll();
    } else if (item == Raw(ViewItem::kFirstPart)) {
      parts_.clear();
      missing_bytes_ = input.Varint();
      ReadPart(input);
    } else if (item == Raw(ViewItem::kNextPart)) {
      ReadPart(input);
    } else {
      ReadWholeItem(item, input);
    }
  }
}

void View::Decoder::ReadWholeItem(std::uint64_t item, ByteReader& input) {
  if (item == Raw(ViewItem::kSnapshot)) return ReadSnapshot(input);
  if (item == Raw(ViewItem::kReplay)) return ReadReplay(input);
  if (item == Raw(ViewItem::kWorkers)) return ReadWorkers(input);
  input.Fail();
}

void View::Decoder::ReadSnapshot(ByteReader& input) {
  const std::uint64_t handle = input.Varint();
  const Vec3 center{input.Fixed<double>(), input.Fixed<double>(), input.Fixed<double>()};
  const Tick as_of{input.Varint()};
  const bool is_sound = handle < kMaxHandles && Length(center) < kMaxCenterMetres;
  if (!input.ok() || !is_sound) return input.Fail();
  scene.Open(handle, center, as_of);
  ReadChanges(handle, as_of, input);
}

void View::Decoder::ReadReplay(ByteReader& input) {
  const std::uint64_t handle = input.Varint();
  const Scene::Region* region = scene.FindRegion(handle);
  if (region == nullptr) return input.Fail();
  for (std::uint64_t count = input.Varint(); count > 0 && input.ok(); --count) {
    ReadChanges(handle, Tick{Raw(region->tick) + input.Varint()}, input);
  }
}

void View::Decoder::ReadChanges(std::uint64_t handle, Tick as_of, ByteReader& input) {
  Scene::Region* region = scene.FindRegion(handle);
  if (region == nullptr || as_of > tick) return input.Fail();
  region->tick = as_of;
  ReadChunk(input, schema, scene, *region, heard_);
}

void View::Decoder::ReadWorkers(ByteReader& input) {
  workers.clear();
  for (std::uint64_t count = input.Varint(); count > 0 && input.ok(); --count) {
    const std::uint64_t number = input.Varint();
    workers[number] = input.String();
  }
}

void View::Decoder::ReadPart(ByteReader& input) {
  if (missing_bytes_ == 0 || missing_bytes_ > kMaxPartedBytes) return input.Fail();
  const std::string_view part =
      input.Bytes(std::min<std::uint64_t>(missing_bytes_, input.remaining()));
  parts_.append(part);
  missing_bytes_ -= part.size();
  if (missing_bytes_ > 0) return;
  const std::string whole = std::exchange(parts_, {});
  ByteReader items(whole);
  while (items.remaining() > 0) ReadWholeItem(items.Varint(), items);
  if (!items.ok()) input.Fail();
}

Pose View::Decoder::PoseOf(const Scene::Seat& seat, double at) const {
  Pose pose;
  const Scene::Seat* next = &seat;
  for (std::size_t depth = 1;; ++depth) {
    const Replica& replica = next->replica;
    const Pose mount{internal::PositionAt(replica.motion, at, schema.tick_hz),
                     replica.attitude ? internal::ToQuaternion(*replica.attitude)
                                      : Quaternion::FromYawDegrees(
                                            internal::YawDegreesOf(replica.motion.course))};
    pose = {mount.ToWorld(pose.position), mount.rotation * pose.rotation};
    const Scene::Seat* carrier = depth < kMaxDepth ? scene.Find(replica.carrier) : nullptr;
    if (carrier == nullptr) return {next->center + pose.position, pose.rotation};
    next = carrier;
  }
}

View::View(Schema schema) : decoder_(std::make_unique<Decoder>(std::move(schema))) {}
View::View(View&&) noexcept = default;
View& View::operator=(View&&) noexcept = default;
View::~View() = default;

const Schema& View::schema() const { return decoder_->schema; }
bool View::Apply(std::string_view section) { return decoder_->Apply(section); }

std::span<const EntityId> View::entered() const { return decoder_->scene.entered(); }
std::span<const EntityId> View::left() const { return decoder_->scene.left(); }
std::span<const SeenEvent> View::events() const { return decoder_->events; }

Tick View::tick() const { return decoder_->tick; }
bool View::is_complete() const { return decoder_->is_complete; }
std::size_t View::size() const { return decoder_->scene.size(); }
bool View::Contains(EntityId id) const { return decoder_->scene.Find(id) != nullptr; }

std::optional<SeenEntity> View::Find(EntityId id, double tick) const {
  const Scene::Seat* seat = decoder_->scene.Find(id);
  if (seat == nullptr) return std::nullopt;
  const Replica& replica = seat->replica;
  const Pose pose = decoder_->PoseOf(*seat, tick);
  SeenEntity entity{.id = id,
                    .kind = replica.kind,
                    .fields = {schema().kinds[replica.kind].fields, replica.record},
                    .position = pose.position,
                    .yaw_degrees = internal::YawDegreesOf(pose.rotation)};
  if (replica.carrier != EntityId{}) entity.carrier = replica.carrier;
  const auto worker = decoder_->workers.find(replica.owner);
  if (worker != decoder_->workers.end()) entity.worker = worker->second;
  return entity;
}

std::vector<SeenEntity> View::Entities(double tick) const {
  std::vector<SeenEntity> entities;
  entities.reserve(size());
  for (const EntityId id : decoder_->scene.Ids()) {
    if (const std::optional<SeenEntity> entity = Find(id, tick)) entities.push_back(*entity);
  }
  return entities;
}

}  // namespace tessera::client
