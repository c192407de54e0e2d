#include "worker/ghosts/gallery.h"

#include <algorithm>

namespace tessera::worker {
namespace {

bool Outranks(const Ghost* a, const Ghost* b) {
  const Hops a_hops = a->replica.sighting().hops;
  const Hops b_hops = b->replica.sighting().hops;
  return a_hops != b_hops ? a_hops > b_hops : a->role < b->role;
}

}  // namespace

void Gallery::Add(Ghost& ghost) {
  if (!ghost.kind) return;
  auto& copies = copies_[ghost.replica.sighting().id];
  copies.insert(std::ranges::upper_bound(copies, &ghost, Outranks), &ghost);
  if (copies.front() != &ghost) return;
  SetShown(ghost, true);
  if (copies.size() > 1) SetShown(*copies[1], false);
}

void Gallery::Remove(Ghost& ghost) {
  const auto found = copies_.find(ghost.replica.sighting().id);
  if (found == copies_.end()) return;
  auto& copies = found->second;
  copies.erase(std::remove(copies.begin(), copies.end(), &ghost), copies.end());
  SetShown(ghost, false);
  if (copies.empty()) {
    copies_.erase(found);
  } else {
    SetShown(*copies.front(), true);
  }
}

const Ghost* Gallery::Find(EntityId id) const {
  const auto found = copies_.find(id);
  return found == copies_.end() ? nullptr : found->second.front();
}

void Gallery::SetShown(Ghost& ghost, bool shown) {
  if (ghost.shown != shown && ghost.role == Ghost::Role::kStill) {
    directory_.stirred.push_back(ghost.replica.sighting().id);
  }
  ghost.shown = shown;
}

}  // namespace tessera::worker
