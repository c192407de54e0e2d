#include "worker/mail/courier.h"

#include <utility>

#include "worker/ghosts/ghosts.h"
#include "worker/mail/placeless.h"
#include "worker/mail/post_office.h"

namespace tessera::worker {
namespace {

// A trail longer than this is stale, or goes round.
constexpr std::uint32_t kMostPasses = 3;
constexpr std::size_t kMostBytesToAPeerInATick = std::size_t{16} << 20;

bool Continues(const v1::Post& earlier, const v1::Post& later) {
  const auto& letters = earlier.letters().letters();
  return !letters.empty() && letters.rbegin()->number() == later.letters().after();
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
  for (v1::Post& post : office_.TakePosts()) {
    if (post.durable()) {
      HoldUntilSaved(std::move(post));
    } else {
      SetOut(std::move(post), now);
    }
  }
}

void Courier::HoldUntilSaved(v1::Post post) {
  const Subject subject{post.from(), post.to(), post.content_case()};
  if (!has_room() && !unsaved_.contains(subject)) return;
  v1::Post& held = unsaved_[subject];
  if (Continues(held, post)) {
    held.mutable_letters()->mutable_letters()->MergeFrom(post.letters().letters());
  } else {
    held = std::move(post);
  }
}

void Courier::OnSnapshot(v1::SaveRequest& save) {
  being_saved_ = std::exchange(unsaved_, {});
  for (const EntityId id : office_.TakeMissing()) save.add_missing(Raw(id));
}

void Courier::OnCommitted(const v1::SaveResponse& response, Instant now) {
  for (const std::uint64_t id : response.vanished()) office_.OnVanished(EntityId{id});
  for (auto& [subject, post] : std::exchange(being_saved_, {})) SetOut(std::move(post), now);
}

void Courier::TakeIn(v1::Parcel& parcel) {
  for (v1::Post& post : *parcel.mutable_posts()) {
    const WorkerId origin{post.origin()};
    if (origin != self_) whereabouts_.Put(EntityId{post.from()}, origin);
    taken_in_.push_back(std::move(post));
  }
}

void Courier::Forward(Instant now) {
  for (v1::Post& post : taken_in_) Route(std::move(post), now);
  taken_in_.clear();
}

void Courier::OnDeparture(WorkerId to, const v1::Batch& batch) {
  lookout_.See(batch);
  if (!office_.is_in_use()) return;
  ForEachRow(batch, [&](const v1::EntityBlock& block, std::size_t row) {
    whereabouts_.Put(IdAt(block, row), to);
  });
}

void Courier::SetOut(v1::Post post, Instant now) {
  const EntityId to{post.to()};
  if (IsPlaceless(to)) routes_.Want(PlacelessContainerOf(to), /*here=*/false);
  post.set_origin(Raw(self_));
  Route(std::move(post), now);
}

void Courier::Route(v1::Post post, Instant now) {
  const EntityId to{post.to()};
  if (!post.broadcast() && !office_.AnswersFor(to)) {
    post.set_passes(post.passes() + 1);
    const WorkerId next = WhereaboutsOf(to);
    if (post.passes() <= kMostPasses && links_.IsClear(next, now)) {
      PassTo(next, post, now);
    } else {
      post.set_broadcast(true);
      for (const WorkerId peer : links_.Peers()) PassTo(peer, post, now);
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
  return whereabouts_.Find(id).value_or(kNoWorker);
}

void Courier::PassTo(WorkerId peer, const v1::Post& post, Instant now) {
  std::size_t& bytes = bytes_passed_[peer];
  if (bytes >= kMostBytesToAPeerInATick || !links_.IsClear(peer, now)) return;
  bytes += post.ByteSizeLong();
  *links_.Outgoing(peer).add_posts() = post;
}

}  // namespace tessera::worker
