#include "worker/mail/desk.h"

#include "worker/mail/placeless.h"

namespace tessera::worker {

void Reminders::Set(EntityId id, Tick tick) {
  const auto [entry, is_new] = first_.try_emplace(id, tick);
  if (!is_new && entry->second <= tick) return;
  entry->second = tick;
  by_tick_[tick].push_back(id);
}

std::vector<EntityId> Reminders::TakeDue(Tick tick) {
  std::vector<EntityId> due;
  for (; !by_tick_.empty() && by_tick_.begin()->first <= tick; by_tick_.erase(by_tick_.begin())) {
    for (const EntityId id : by_tick_.begin()->second) {
      const auto entry = first_.find(id);
      if (entry == first_.end() || entry->second > tick) continue;
      first_.erase(entry);
      due.push_back(id);
    }
  }
  return due;
}

v1::Post& Desk::AddPost(EntityId from, Correspondent to, v1::Post::Content content) {
  v1::Post& post = *posts.emplace_back(spare_posts.Take());
  post.set_content(content);
  post.set_from(Raw(from));
  post.set_to(Raw(to.id));
  post.set_durable(to.durable);
  return post;
}

void Desk::ReportMissing(EntityId id) {
  if (IsPlaceless(id) || residents.Find(id)) return;
  if (IsCharacter(id) && !game.players.kinds.empty()) {
    missing_characters.push_back(id);
  } else if (missing.size() < kMaxMissing) {
    missing.insert(id);
  }
}

}  // namespace tessera::worker
