#include "worker/mail/courier.h"

#include <utility>

#include "common/log.h"
#include "worker/ghosts/ghosts.h"
#include "worker/mail/placeless.h"
#include "worker/mail/post_bag.h"
#include "worker/mail/post_office.h"

namespace tessera::worker {
namespace {

// A trail longer than this is stale, or goes round.
constexpr std::uint32_t kMostPasses = 3;
constexpr std::size_t kMostBytesToAPeerInATick = std::size_t{16} << 20;

bool Continues(const v1::Post& earlier, const v1::Post& later) {
  const auto& letters = earlier.letters();
  return !letters.empty() && letters.rbegin()->number() == later.after();
}

}  // namespace

Courier::Courier(WorkerId self, PostOffice& office, Lookout& lookout, const Ghosts& ghosts,
                 Routes& routes, Links& links, std::size_t max_unsaved_posts)
    : self_(self),
      office_(office),
      lookout_(lookout),
      ghosts_(ghosts),
      routes_(routes),
      links_(links),
      max_unsaved_posts_(max_unsaved_posts) {}

void Courier::Dispatch(Instant now) {
  bytes_passed_.clear();
  SetOutParked(/*all=*/false, now);
  for (PostPointer& post : office_.TakePosts()) {
    if (post->durable()) {
      HoldUntilSaved(std::move(post));
    } else {
      SetOut(std::move(post), now);
    }
  }
}

void Courier::HoldUntilSaved(PostPointer post) {
  const Subject subject{post->from(), post->to(), post->content()};
  if (!has_room() && !places_in_unsaved_.contains(subject)) return;
  const auto [place, is_new] = places_in_unsaved_.try_emplace(subject, unsaved_.size());
  if (is_new) return unsaved_.push_back(std::move(post));
  PostPointer& held = unsaved_[place->second];
  if (Continues(*held, *post)) {
    held->mutable_letters()->MergeFrom(post->letters());
  } else {
    held.swap(post);
  }
  office_.spare_posts().Give(std::move(post));
}

void Courier::OnSnapshot(v1::SaveRequest& save) {
  being_saved_ = std::exchange(unsaved_, {});
  places_in_unsaved_.clear();
  places_in_unsaved_.reserve(being_saved_.size());
  for (const EntityId id : office_.TakeMissing()) save.add_missing(Raw(id));
}

void Courier::OnCommitted(const v1::SaveResponse& response, Instant now) {
  for (const std::uint64_t id : response.vanished()) office_.OnVanished(EntityId{id});
  for (const v1::RestingPlace& place : response.resting()) {
    office_.OnResting(EntityId{place.entity()}, ContainerKey{place.container()});
  }
  SetOutParked(/*all=*/true, now);
  for (PostPointer& post : std::exchange(being_saved_, {})) Release(std::move(post), now);
}

void Courier::Release(PostPointer post, Instant now) {
  const EntityId to{post->to()};
  const std::optional<ContainerKey> container = office_.RestingPlaceOf(to);
  if (!container || IsActive(*container) || office_.AnswersFor(to)) {
    return SetOut(std::move(post), now);
  }
  routes_.Want(*container, /*here=*/false);
  parked_[*container].push_back(std::move(post));
}

void Courier::SetOutParked(bool all, Instant now) {
  for (auto entry = parked_.begin(); entry != parked_.end();) {
    if (!all && !IsActive(entry->first)) {
      ++entry;
      continue;
    }
    for (PostPointer& post : entry->second) SetOut(std::move(post), now);
    entry = parked_.erase(entry);
  }
}

bool Courier::IsActive(ContainerKey container) const {
  const v1::Route* route = routes_.Find(container);
  return route != nullptr && route->active();
}

void Courier::TakeIn(const v1::Parcel& parcel) {
  for (std::string_view bag = parcel.posts(); !bag.empty();) {
    PostPointer post = office_.spare_posts().Take();
    if (!Unpack(bag, *post)) return log::Error("a peer sent malformed posts");
    const WorkerId origin{post->origin()};
    if (origin != self_) whereabouts_.Put(EntityId{post->from()}, origin);
    taken_in_.push_back(std::move(post));
  }
}

void Courier::Forward(Instant now) {
  for (PostPointer& post : taken_in_) Route(std::move(post), now);
  taken_in_.clear();
}

void Courier::OnDeparture(WorkerId to, const v1::Batch& batch) {
  lookout_.See(batch);
  if (!office_.is_in_use()) return;
  ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
    whereabouts_.Put(IdAt(block, row), to);
  });
}

void Courier::SetOut(PostPointer post, Instant now) {
  const EntityId to{post->to()};
  if (IsPlaceless(to)) routes_.Want(PlacelessContainerOf(to), /*here=*/false);
  post->set_origin(Raw(self_));
  Route(std::move(post), now);
}

void Courier::Route(PostPointer post, Instant now) {
  const EntityId to{post->to()};
  if (!post->broadcast() && !office_.AnswersFor(to)) {
    post->set_passes(post->passes() + 1);
    const WorkerId next = WhereaboutsOf(to);
    if (post->passes() <= kMostPasses && links_.IsClear(next, now)) {
      PassTo(next, *post, now);
    } else {
      post->set_broadcast(true);
      for (const WorkerId peer : links_.Peers()) PassTo(peer, *post, now);
    }
  }
  office_.Accept(std::move(post));
}

WorkerId Courier::WhereaboutsOf(EntityId id) const {
  if (IsPlaceless(id)) {
    const v1::Route* route = routes_.Find(PlacelessContainerOf(id));
    return route == nullptr ? kNoWorker : WorkerId{route->worker()};
  }
  const WorkerId seen_on = ghosts_.WorkerOf(id);
  if (seen_on != kNoWorker && seen_on != self_) return seen_on;
  const std::optional<ContainerKey> container = office_.RestingPlaceOf(id);
  if (container && IsActive(*container)) return WorkerId{routes_.Find(*container)->worker()};
  return whereabouts_.Find(id).value_or(kNoWorker);
}

void Courier::PassTo(WorkerId peer, const v1::Post& post, Instant now) {
  std::size_t& bytes = bytes_passed_[peer];
  if (bytes >= kMostBytesToAPeerInATick || !links_.IsClear(peer, now)) return;
  bytes += Pack(post, *links_.Outgoing(peer).mutable_posts());
}

}  // namespace tessera::worker
