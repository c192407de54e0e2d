#include "worker/saves/saver.h"

#include <algorithm>
#include <utility>

#include "common/log.h"

namespace tessera::worker {
namespace {

// Half a tick short, so that a save falls on the tick nearest to the end of the flush period.
Duration PeriodOf(const v1::WorldSpec& world) {
  const double flush = world.flush_seconds();
  return FromSeconds(flush - std::min(flush, 1 / world.tick_hz()) / 2);
}

void AddSeed(Simulation& simulation, Tick tick, v1::SaveRequest& save) {
  save.set_seeds(true);
  for (const v1::Batch& batch : simulation.Seed(tick)) {
    v1::SeedImage& image = *save.add_seed();
    image.set_container(batch.container());
    image.set_entities(EntityCount(batch));
    image.set_batch(batch.SerializeAsString());
  }
}

}  // namespace

Saver::Saver(const v1::Welcome& welcome, Options options, Instant now)
    : self_{welcome.worker()},
      options_(options),
      period_(PeriodOf(welcome.world())),
      ids_(self_, welcome.id_block()),
      counts_{.as_of = now},
      snapshot_time_(now) {}

std::optional<EntityId> Saver::MintId() {
  const std::optional<EntityId> id = has_room() ? ids_.Mint() : std::nullopt;
  if (!id && counts_.spawns_refused++ == 0) log::Warning("refusing spawns until the store is back");
  return id;
}

void Saver::OnFences(std::uint64_t fences) { urgent_ |= std::exchange(fences_, fences) < fences; }

bool Saver::IsDue(v1::Duty duty, Instant now) const {
  return urgent_ || MustSeed(duty) || MustFinish(duty) || now - snapshot_time_ >= this_period_;
}

v1::SaveRequest Saver::Snapshot(v1::Duty duty, Tick tick, Simulation& simulation,
                                Holdings& holdings, Instant now) {
  v1::SaveRequest save;
  if (MustSeed(duty)) AddSeed(simulation, tick, save);
  seeded_ |= save.seeds();
  frozen_ = MustFinish(duty);
  urgent_ = false;
  this_period_ = period_;
  snapshot_time_ = now;

  save.set_worker(Raw(self_));
  save.set_nonce(options_.nonce);
  save.set_sequence(++sequence_);
  save.set_last(frozen_);
  save.set_tick(Raw(tick));
  save.set_fences(fences_);
  save.set_last_delivery(last_delivery_);
  save.set_id_block(ids_.BlockInUse());
  holdings.Snapshot(save);
  for (v1::ContainerEdit& edit : simulation.TakeEdits()) *save.add_containers() = std::move(edit);
  *save.mutable_journal() = handovers_.Take();
  return save;
}

void Saver::OnCommitted(const v1::SaveRequest& save, const v1::SaveResponse& response) {
  ++counts_.saves;
  counts_.entities += save.entities_written();
  counts_.as_of = snapshot_time_;
  ids_.OnReserved(response.id_block());
  last_delivery_ = response.last_delivery();
}

}  // namespace tessera::worker
