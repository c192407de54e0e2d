#include "worker/ghosts/gallery.h"

#include <algorithm>

namespace tessera::worker {
namespace {

bool Outranks(const Ghost* a, const Ghost* b) {
  const Hops a_hops = a->sighting.hops;
  const Hops b_hops = b->sighting.hops;
  return a_hops != b_hops ? a_hops > b_hops : a->role < b->role;
}

}  // namespace

Ghost::Ghost(const Sighting& original, std::optional<std::size_t> kind, Role role, WorkerId worker)
    : state(original.state.begin(), original.state.end()),
      sighting(original),
      readable(kind.has_value()),
      role(role),
      worker(worker) {
  sighting.kind = kind.value_or(0);
  sighting.state = state;
}

void Gallery::Add(Ghost& ghost) {
  if (!ghost.readable) return;
  auto& copies = copies_[ghost.sighting.id];
  copies.insert(std::ranges::upper_bound(copies, &ghost, Outranks), &ghost);
  if (copies.size() > 1 || IsHidden(ghost.sighting.id)) contested_.insert(ghost.sighting.id);
  if (copies.front() != &ghost) return;
  SetShown(ghost, true);
  if (copies.size() > 1) SetShown(*copies[1], false);
}

void Gallery::Remove(Ghost& ghost) {
  const auto found = copies_.find(ghost.sighting.id);
  if (found == copies_.end()) return;
  auto& copies = found->second;
  copies.erase(std::remove(copies.begin(), copies.end(), &ghost), copies.end());
  SetShown(ghost, false);
  if (copies.empty()) {
    contested_.erase(ghost.sighting.id);
    copies_.erase(found);
  } else {
    SetShown(*copies.front(), true);
  }
}

// A resident that has a ghost can only have come from outside, and so between two ticks.
void Gallery::NoteResidents() {
  if (copies_.empty()) return;
  for (const EntityId id : directory_.stirred) {
    if (copies_.contains(id)) contested_.insert(id);
  }
  absl::erase_if(contested_,
                 [&](EntityId id) { return copies_.at(id).size() == 1 && !IsHidden(id); });
  contested_hashes_.reset();
  for (const EntityId id : contested_) contested_hashes_.set(HashOf(id));
}

const Ghost* Gallery::Find(EntityId id) const {
  const auto found = copies_.find(id);
  return found == copies_.end() ? nullptr : found->second.front();
}

void Gallery::SetShown(Ghost& ghost, bool shown) {
  if (ghost.shown != shown && ghost.role == Ghost::Role::kStill) {
    directory_.stirred.push_back(ghost.sighting.id);
  }
  ghost.shown = shown;
}

}  // namespace tessera::worker
