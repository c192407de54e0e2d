#include "worker/ghosts/inlet.h"

#include <string>
#include <utility>

#include "common/log.h"

namespace tessera::worker {
namespace {

constexpr std::size_t kMaxKinds = 65'536;

}  // namespace

std::optional<Tick> Inlet::Read(std::string_view frame) {
  if (broken_) return std::nullopt;
  silent_ticks_ = 0;
  SetPresent(true);
  ByteReader in(frame);
  if (in.Varint() != kFrameFormat) in.Fail();
  const Tick tick{in.Varint()};
  const bool asks_for_receipts = in.Varint() != 0;
  in.List([&] { ReadKind(in); });
  in.List([&] {
    const WorkerId from{in.Varint()};
    farewells_.OnReceipt(peer_, from, Tick{in.Varint()});
  });
  ReadSteps(in);
  in.List([&] {
    if (auto ghost = Admit(Ghost::Role::kMoving, in)) moving_.push_back(std::move(ghost));
  });
  in.List([&] { ReadStill(in); });
  in.List([&] { ReadFarewell(tick, in); });
  if (in.ok() && in.at_end()) return asks_for_receipts ? std::optional(tick) : std::nullopt;

  log::Error("a peer sent malformed ghosts, and none of its entities will be seen from here",
             {{"peer", Raw(peer_)}});
  broken_ = true;
  SetPresent(false);
  moving_.clear();
  still_.clear();
  return std::nullopt;
}

void Inlet::CountSilence(std::uint64_t patience_ticks) {
  if (++silent_ticks_ > patience_ticks) SetPresent(false);
}

void Inlet::PrefetchAfter(std::size_t index) const {
  if (index + 2 * kPrefetchDistance >= moving_.size()) return;
  const Ghost& later = *moving_[index + 2 * kPrefetchDistance];
  __builtin_prefetch(&later.replica.sighting().id);
  __builtin_prefetch(&later.replica.sighting().state);
  __builtin_prefetch(&later.shown);
  __builtin_prefetch(moving_[index + kPrefetchDistance]->replica.sighting().state.data());
}

void Inlet::ListShown(std::vector<Sighting>& sightings) const {
  for (std::size_t index = 0; index < moving_.size(); ++index) {
    PrefetchAfter(index);
    if (moving_[index]->shown) sightings.push_back(moving_[index]->sighting());
  }
}

void Inlet::SetPresent(bool present) {
  if (std::exchange(present_, present) == present) return;
  const auto set = [&](Ghost& ghost) { present ? gallery_.Add(ghost) : gallery_.Remove(ghost); };
  for (const std::unique_ptr<Ghost>& ghost : moving_) set(*ghost);
  for (const auto& [id, ghost] : still_) set(*ghost);
}

void Inlet::ReadKind(ByteReader& in) {
  const std::span<const std::byte> name = in.Bytes(in.Varint());
  const std::uint64_t version = in.Varint();
  const std::uint64_t state_size = in.Varint();
  if (!in.ok() || state_size > kMaxStateBytes || kinds_.size() == kMaxKinds) return in.Fail();
  const Layout* layout =
      layouts_.FindKind(std::string(reinterpret_cast<const char*>(name.data()), name.size()));
  const bool readable = layout != nullptr && layout->kind->version == version &&
                        layout->kind->state_size == state_size;
  state_sizes_.push_back(state_size);
  kinds_.push_back(readable ? std::optional(layout->slot) : std::nullopt);
}

void Inlet::ReadSteps(ByteReader& in) {
  for (std::size_t index = 0; index < moving_.size() && in.ok();) {
    PrefetchAfter(index);
    std::unique_ptr<Ghost>& ghost = moving_[index];
    const Step step = ghost->replica.ReadStep(in);
    if (step != Step::kMoved) {
      Dismiss(*ghost);
      ghost = step == Step::kReplaced ? Admit(Ghost::Role::kMoving, in) : nullptr;
    }
    if (ghost != nullptr) {
      ++index;
    } else {
      std::swap(ghost, moving_.back());
      moving_.pop_back();
    }
  }
}

void Inlet::ReadStill(ByteReader& in) {
  const EntityId id{in.Varint()};
  if (const auto old = still_.extract(id)) Dismiss(*old.mapped());
  if (in.Varint() == 0) return;
  if (auto ghost = Admit(Ghost::Role::kStill, in)) still_[id] = std::move(ghost);
}

void Inlet::ReadFarewell(Tick tick, ByteReader& in) {
  const WorkerId heir{in.Varint()};
  std::unique_ptr<Ghost> ghost = ReadGhost(Ghost::Role::kFarewell, in);
  if (ghost == nullptr) return;
  ghost->worker = heir;
  farewells_.Add(std::move(ghost), peer_, tick);
}

std::unique_ptr<Ghost> Inlet::ReadGhost(Ghost::Role role, ByteReader& in) const {
  const std::optional<Sighting> sighting = ReadSighting(state_sizes_, in);
  if (!sighting) return nullptr;
  return std::make_unique<Ghost>(Ghost{Replica(*sighting), kinds_[sighting->kind], role, peer_});
}

std::unique_ptr<Ghost> Inlet::Admit(Ghost::Role role, ByteReader& in) {
  std::unique_ptr<Ghost> ghost = ReadGhost(role, in);
  if (ghost == nullptr || weight_ + ghost->replica.weight() > kMaxMirrorBytes) {
    in.Fail();
    return nullptr;
  }
  weight_ += ghost->replica.weight();
  gallery_.Add(*ghost);
  return ghost;
}

void Inlet::Dismiss(Ghost& ghost) {
  weight_ -= ghost.replica.weight();
  gallery_.Remove(ghost);
}

}  // namespace tessera::worker
