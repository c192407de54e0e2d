#include "worker/core/holdings.h"

#include <algorithm>
#include <iterator>

#include "common/log.h"

namespace tessera::worker {
namespace {

constexpr int kMaxImagesPerLoad = 4096;

}  // namespace

Holdings::Holdings(WorkerId self, const Geometry& geometry, Routes& routes, Simulation& simulation)
    : self_(self), geometry_(geometry), routes_(routes), simulation_(simulation) {}

void Holdings::OnUpdate(const v1::Update& update) {
  if (update.whole()) {
    absl::btree_set<ContainerKey> unlisted = opening_;
    for (const v1::Route& route : update.routes()) unlisted.erase(ContainerKey{route.container()});
    for (const ContainerKey container : unlisted) Drop(container);
  }
  for (const v1::Route& route : update.routes()) OnRoute(route);
}

void Holdings::OnRoute(const v1::Route& route) {
  const ContainerKey container{route.container()};
  if (route.worker() == Raw(self_) || route.next_worker() == Raw(self_)) routes_.Watch(container);
  routes_.OnRoute(route);
  transfers_due_.erase(container);
  retiring_.erase(container);
  if (route.retire() && route.worker() == Raw(self_) && route.next_worker() == 0) {
    retiring_.insert(container);
  }
  if (IsOpen(container)) {
    if (route.transfer() && Epoch{route.epoch()} == holdings_[container].epoch) {
      transfers_due_.insert(container);
    }
  } else if (route.next_worker() == Raw(self_)) {
    Begin(container, Epoch{route.next_epoch()}, /*reserved=*/true);
  } else if (route.worker() == Raw(self_) && !HasGivenUp(route)) {
    Begin(container, Epoch{route.epoch()}, /*reserved=*/false);
  } else {
    Drop(container);
  }
}

bool Holdings::HasGivenUp(const v1::Route& route) const {
  const auto found = given_up_.find(ContainerKey{route.container()});
  return Epoch{route.epoch()} <= (found == given_up_.end() ? kNoEpoch : found->second);
}

void Holdings::Begin(ContainerKey container, Epoch epoch, bool reserved) {
  Holding& holding = holdings_[container];
  if (std::exchange(holding.epoch, epoch) == epoch) return;
  holding.reserved = reserved;
  opening_.insert(container);
  Report(holding);
  for (const ContainerKey neighbour : geometry_.NeighboursOf(container)) routes_.Watch(neighbour);
}

void Holdings::Drop(ContainerKey container) {
  const auto dropped = holdings_.extract(container);
  if (dropped && dropped.mapped().preparing) simulation_.Release(container);
  opening_.erase(container);
  transfers_due_.erase(container);
  retiring_.erase(container);
}

void Holdings::RenewWatches() {
  // Authored keys come first, and their watches never lapse.
  const ContainerKey first = KeyOf(ContainerType::kRuntime, 0);
  for (auto entry = holdings_.lower_bound(first); entry != holdings_.end(); ++entry) {
    routes_.Watch(entry->first);
  }
  // Routes only move on, so one that names another owner will not name the old lease again.
  for (auto entry = given_up_.lower_bound(first); entry != given_up_.end();) {
    const bool is_over = routes_.Watch(entry->first).worker() != Raw(self_);
    entry = is_over ? given_up_.erase(entry) : std::next(entry);
  }
}

v1::LoadRequest Holdings::WantedImages() const {
  v1::LoadRequest request;
  request.set_worker(Raw(self_));
  for (const ContainerKey container : opening_) {
    if (request.epochs_size() == kMaxImagesPerLoad) break;
    const Holding& holding = holdings_.at(container);
    if (!holding.reserved && !holding.image) request.add_epochs(Raw(holding.epoch));
  }
  return request;
}

void Holdings::OnLoaded(v1::LoadResponse response) {
  absl::flat_hash_map<Epoch, v1::Image*> images;
  for (v1::Image& image : *response.mutable_images()) images[Epoch{image.epoch()}] = &image;
  for (const ContainerKey container : opening_) {
    Holding& holding = holdings_.at(container);
    if (const auto found = images.find(holding.epoch); found != images.end()) {
      std::ranges::move(*found->second->mutable_batches(),
                        std::back_inserter(holding.image.emplace()));
    }
  }
}

bool Holdings::Advance(absl::FunctionRef<bool()> has_time) {
  for (auto next = opening_.begin(); next != opening_.end();) {
    const ContainerKey container = *next;
    if (!Advance(container, holdings_.at(container))) {
      ++next;
      continue;
    }
    if (!has_time()) return true;
    next = opening_.upper_bound(container);
  }
  return false;
}

bool Holdings::Advance(ContainerKey container, Holding& holding) {
  const bool began = !std::exchange(holding.preparing, true);
  if (began) simulation_.Prepare(container);
  if (!holding.prepared && simulation_.IsPrepared(container)) {
    holding.prepared = true;
    progressed_ = true;
    Report(holding);
  }
  if (!holding.prepared || !holding.image) return began;

  if (const absl::Status opened = simulation_.Open(container, *holding.image); !opened.ok()) {
    Decline(container, opened);
    return true;
  }
  holding.image.reset();
  holding.open = true;
  opening_.erase(container);
  Report(holding);
  return true;
}

void Holdings::DeclineIfStuck(Duration timeout, Instant now) {
  // Only once its image is here: the store would refuse a load that the decline had overtaken.
  const auto is_waiting = [&](ContainerKey container) {
    const Holding& holding = holdings_.at(container);
    return holding.preparing && !holding.prepared && holding.image;
  };
  if (std::exchange(progressed_, false) || std::ranges::none_of(opening_, is_waiting)) {
    last_progress_ = now;
  }
  if (now - last_progress_ <= timeout) return;
  for (const ContainerKey container : std::vector(opening_.begin(), opening_.end())) {
    if (!is_waiting(container)) continue;
    Decline(container, absl::DeadlineExceededError("the game's prepare hook has not signalled"));
  }
}

void Holdings::Decline(ContainerKey container, const absl::Status& cause) {
  log::Error("giving a container back",
             {{"container", geometry_.IdOf(container)}, {"cause", cause}});
  given_up_[container] = holdings_.at(container).epoch;
  declined_.push_back(given_up_[container]);
  Drop(container);
}

void Holdings::Report(const Holding& holding) {
  if (holding.open) {
    report_.add_active(Raw(holding.epoch));
  } else if (holding.prepared) {
    report_.add_prepared(Raw(holding.epoch));
  }
}

void Holdings::RepeatReports() {
  report_.Clear();
  for (const auto& [container, holding] : holdings_) Report(holding);
}

WorkerId Holdings::OwnerOf(ContainerKey container) {
  const v1::Route& route = routes_.Watch(container);
  if (route.worker() == Raw(self_) && route.transfer()) return WorkerId{route.next_worker()};
  return route.active() ? WorkerId{route.worker()} : kNoWorker;
}

bool Holdings::IsOpen(ContainerKey container) const {
  const auto found = holdings_.find(container);
  return found != holdings_.end() && found->second.open;
}

std::vector<v1::Route> Holdings::TransfersDue() const {
  std::vector<v1::Route> routes;
  for (const ContainerKey container : transfers_due_) routes.push_back(*routes_.Find(container));
  return routes;
}

v1::Batch Holdings::GiveUp(ContainerKey container) {
  given_up_[container] = holdings_.at(container).epoch;
  released_.push_back(given_up_[container]);
  v1::Batch entities = simulation_.HandOver(container);
  Drop(container);
  return entities;
}

void Holdings::Activate(ContainerKey container, Epoch epoch) {
  const auto found = holdings_.find(container);
  if (found == holdings_.end()) return;
  Holding& holding = found->second;
  if (holding.epoch != epoch || !holding.reserved || !holding.prepared || holding.open) return;
  holding.image.emplace();
  holding.unannounced = true;
  Advance(container, holding);
}

void Holdings::Snapshot(ContainerKey container, Holding& holding, bool everything,
                        v1::SaveRequest& save) {
  std::optional<ContainerChanges> changes = simulation_.Snapshot(container, everything);
  if (std::exchange(holding.unannounced, false) && !changes) changes = {.whole = true};
  if (!changes) return;
  v1::ImageUpdate& image = *save.add_images();
  image.set_epoch(Raw(holding.epoch));
  image.set_whole(changes->whole);
  image.set_batch(std::move(changes->batch));
  for (const auto& [id, hops] : changes->new_characters) {
    v1::CharacterCopy& copy = *image.add_characters();
    copy.set_id(Raw(id));
    copy.set_hops(hops);
  }
  save.set_entities_written(save.entities_written() + changes->entities_written);
  save.set_players_written(save.players_written() + changes->players_written);
}

void Holdings::Retire(v1::SaveRequest& save) {
  for (const ContainerKey container : std::vector(retiring_.begin(), retiring_.end())) {
    if (!IsOpen(container) || routes_.IsWanted(container)) continue;
    const std::optional<Remains> remains = simulation_.TryToRest(container);
    if (!remains) continue;
    Holding& holding = holdings_.at(container);
    Snapshot(container, holding, /*everything=*/true, save);
    v1::Retirement& retirement = *save.add_retired();
    retirement.set_epoch(Raw(holding.epoch));
    retirement.set_wake_tick(Raw(remains->wake_tick));
    for (const EntityId id : remains->ids) retirement.add_ids(Raw(id));
    given_up_[container] = holding.epoch;
    simulation_.Close(container);
    Drop(container);
  }
}

void Holdings::Snapshot(v1::SaveRequest& save) {
  Retire(save);
  for (auto& [container, holding] : holdings_) {
    if (holding.open) Snapshot(container, holding, save.last(), save);
  }
  for (const Epoch epoch : std::exchange(released_, {})) save.add_released(Raw(epoch));
  for (const Epoch epoch : std::exchange(declined_, {})) save.add_declined(Raw(epoch));
}

void Holdings::ReleaseAll() {
  while (!holdings_.empty()) {
    const auto& [container, holding] = *holdings_.begin();
    if (holding.open) simulation_.Close(container);
    Drop(container);
  }
}

}  // namespace tessera::worker
