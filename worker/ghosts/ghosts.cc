#include "worker/ghosts/ghosts.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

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

  std::span<const GhostColumns> moving() const override { return moving_ghosts; }

  std::optional<Sighting> FindStill(EntityId id) const override {
    const Ghost* ghost = gallery.Find(id);
    if (ghost == nullptr || ghost->role != Ghost::Role::kStill) return std::nullopt;
    return ghost->sighting;
  }

  Duration OnContainerRun(const OpenContainer& container) override {
    if (!mirror.rims().IsNext(container.key)) return {};
    const Duration start = world.host.clock();
    mirror.rims().ChooseEarly();
    const Duration elapsed = world.host.clock() - start;
    elapsed_choosing += elapsed;
    return elapsed;
  }

  struct Reading {
    Duration cpu;
    Duration cheap;
  };
  Reading ReadClocks() const { return {world.host.cpu_clock(), world.host.clock()}; }

  // The cheap clock also runs while the thread is preempted, so it only says what share of the
  // tick's CPU time went on choosing.
  void CountChoosing(const Reading& tick_end) {
    const Duration elapsed = tick_end.cheap - tick_start.cheap;
    const Duration choosing = std::exchange(elapsed_choosing, {});
    if (elapsed <= Duration{}) return;
    const double share = ToSeconds(choosing) / ToSeconds(elapsed);
    cpu_time += std::chrono::duration_cast<Duration>((tick_end.cpu - tick_start.cpu) * share);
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
  std::vector<GhostColumns> moving_ghosts;
  Duration cpu_time{};
  Reading tick_start{};
  Duration elapsed_choosing{};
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
  const Duration start = state.world.host.cpu_clock();
  const Layouts& layouts = state.world.residents.layouts();
  Inlet& inlet =
      state.inlets.try_emplace(from, from, layouts, state.gallery, state.farewells).first->second;
  if (const std::optional<Tick> tick = inlet.Read(frame)) state.mirror.OnHandedOver(from, *tick);
  state.cpu_time += state.world.host.cpu_clock() - start;
}

void Ghosts::BeginTick() {
  State& state = *state_;
  const Duration start = state.world.host.cpu_clock();
  state.farewells.Expire(
      [&](WorkerId worker) { return worker == state.self || state.links.HasPeer(worker); });
  for (auto& [peer, inlet] : state.inlets) inlet.CountSilence(state.patience_ticks);

  state.gallery.NoteResidents();
  state.moving_ghosts.clear();
  for (auto& [peer, inlet] : state.inlets) inlet.ListSeen(state.moving_ghosts);
  state.farewells.ForEach([&](const Ghost& ghost) {
    if (!state.gallery.IsSeen(ghost)) return;
    const Sighting& last = ghost.sighting;
    state.moving_ghosts.push_back({last, {&last.id, 1}, {&last.position, 1}, last.state});
  });

  state.mirror.BeginTick();
  state.tick_start = state.ReadClocks();
  state.cpu_time += state.tick_start.cpu - start;
}

void Ghosts::Send(std::span<const v1::Route> transfers, Surroundings& surroundings, Instant now) {
  State& state = *state_;
  const State::Reading start = state.ReadClocks();
  state.CountChoosing(start);
  state.mirror.Send(state.moving_ghosts, transfers, surroundings, now);
  state.cpu_time += state.world.host.cpu_clock() - start.cpu;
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
  state_->gallery.ForEach([&](const Ghost& ghost) { ++counts[ghost.sighting.container]; });
  return counts;
}

absl::flat_hash_map<ContainerKey, std::uint64_t> Ghosts::TakeBytes() {
  return state_->mirror.TakeBytes();
}

}  // namespace tessera::worker
