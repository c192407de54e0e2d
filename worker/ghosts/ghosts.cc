#include "worker/ghosts/ghosts.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "worker/ghosts/inlet.h"
#include "worker/ghosts/mirror.h"

namespace tessera::worker {

struct Ghosts::State final : GhostSource {
  static constexpr std::uint64_t kLeastPatienceTicks = 8;
  static constexpr std::uint64_t kHeartbeatsInPatience = 4;

  State(WorkerId self, World& world, Routes& routes, Links& links)
      : self(self),
        world(world),
        links(links),
        mirror(self, world, routes, links, farewells, patience_ticks / kHeartbeatsInPatience) {}

  std::span<const Sighting> moving() const override { return moving_ghosts; }

  std::optional<Sighting> FindStill(EntityId id) const override {
    const Ghost* ghost = gallery.Find(id);
    if (ghost == nullptr || ghost->role != Ghost::Role::kStill) return std::nullopt;
    return ghost->sighting();
  }

  // Counts the time until the result is destroyed.
  auto Meter() {
    return absl::Cleanup(
        [this, start = world.host.cpu_clock()] { cpu_time += world.host.cpu_clock() - start; });
  }

  const WorkerId self;
  World& world;
  Links& links;
  const std::uint64_t patience_ticks =
      std::max(kLeastPatienceTicks, static_cast<std::uint64_t>(kPatienceSeconds* world.tick_hz));

  Gallery gallery{world.residents.directory()};
  Farewells farewells{self, gallery, patience_ticks};
  std::map<WorkerId, Inlet> inlets;
  Mirror mirror;
  std::vector<Sighting> moving_ghosts;
  Duration cpu_time{};
};

Ghosts::Ghosts(WorkerId self, World& world, Routes& routes, Links& links)
    : state_(std::make_unique<State>(self, world, routes, links)) {
  world.sight.SetGhostSource(state_.get());
}

Ghosts::~Ghosts() { state_->world.sight.SetGhostSource(nullptr); }

void Ghosts::OnUpdate(const v1::Update& update) {
  std::erase_if(state_->inlets,
                [&](const auto& inlet) { return !state_->links.HasPeer(inlet.first); });
  state_->mirror.OnUpdate(update);
}

void Ghosts::Receive(WorkerId from, std::string_view frame) {
  if (frame.empty()) return;
  State& state = *state_;
  const auto meter = state.Meter();
  const Layouts& layouts = state.world.residents.layouts();
  Inlet& inlet =
      state.inlets.try_emplace(from, from, layouts, state.gallery, state.farewells).first->second;
  if (const std::optional<Tick> tick = inlet.Read(frame)) state.mirror.OnHandedOver(from, *tick);
}

void Ghosts::BeginTick() {
  State& state = *state_;
  const auto meter = state.Meter();
  state.farewells.Expire(
      [&](WorkerId worker) { return worker == state.self || state.links.HasPeer(worker); });
  for (auto& [peer, inlet] : state.inlets) inlet.CountSilence(state.patience_ticks);

  state.moving_ghosts.clear();
  for (const auto& [peer, inlet] : state.inlets) inlet.ListShown(state.moving_ghosts);
  state.farewells.ForEach([&](const Ghost& ghost) {
    if (ghost.shown) state.moving_ghosts.push_back(ghost.sighting());
  });
  std::erase_if(state.moving_ghosts,
                [&](const Sighting& ghost) { return state.gallery.IsHidden(ghost.id); });
}

void Ghosts::Send(std::span<const v1::Route> transfers, Surroundings& surroundings, Instant now) {
  const auto meter = state_->Meter();
  state_->mirror.Send(state_->moving_ghosts, transfers, surroundings, now);
}

WorkerId Ghosts::WorkerOf(EntityId id) const {
  const Ghost* ghost = state_->gallery.Find(id);
  return ghost != nullptr ? ghost->worker : kNoWorker;
}

GhostStats Ghosts::stats() const {
  return {.held = state_->gallery.size(),
          .updates = state_->mirror.counts().updates,
          .bytes = state_->mirror.counts().bytes,
          .cpu_time = state_->cpu_time};
}

absl::btree_map<ContainerKey, std::size_t> Ghosts::CountByContainer() const {
  absl::btree_map<ContainerKey, std::size_t> counts;
  state_->gallery.ForEach(
      [&](const Ghost& ghost) { ++counts[ghost.replica.sighting().container]; });
  return counts;
}

absl::flat_hash_map<ContainerKey, std::uint64_t> Ghosts::TakeBytes() {
  return state_->mirror.TakeBytes();
}

}  // namespace tessera::worker
