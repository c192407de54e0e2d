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
  moving_.Read(kinds_, kMaxMirrorBytes - still_weight_, in);
  in.List([&] { ReadStill(in); });
  in.List([&] { ReadFarewell(tick, in); });
  if (in.ok() && in.at_end()) return asks_for_receipts ? std::optional(tick) : std::nullopt;

  log::Error("a peer sent malformed ghosts, and none of its entities will be seen from here",
             {{"peer", Raw(peer_)}});
  broken_ = true;
  SetPresent(false);
  still_.clear();
  return std::nullopt;
}

void Inlet::CountSilence(std::uint64_t patience_ticks) {
  if (++silent_ticks_ > patience_ticks) SetPresent(false);
}

void Inlet::SetPresent(bool present) {
  if (std::exchange(present_, present) == present) return;
  const auto set = [&](Ghost& ghost) { present ? gallery_.Add(ghost) : gallery_.Remove(ghost); };
  moving_.ForEach(set);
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
  kinds_.push_back({state_size, readable ? std::optional(layout->slot) : std::nullopt});
}

void Inlet::ReadStill(ByteReader& in) {
  const EntityId id{in.Varint()};
  if (const auto old = still_.extract(id)) {
    still_weight_ -= WeightOf(old.mapped()->state.size());
    gallery_.Remove(*old.mapped());
  }
  if (in.Varint() == 0) return;
  std::unique_ptr<Ghost> ghost = ReadGhost(Ghost::Role::kStill, peer_, in);
  if (ghost == nullptr) return;
  still_weight_ += WeightOf(ghost->state.size());
  if (still_weight_ + moving_.weight() > kMaxMirrorBytes) return in.Fail();
  gallery_.Add(*ghost);
  still_[id] = std::move(ghost);
}

void Inlet::ReadFarewell(Tick tick, ByteReader& in) {
  const WorkerId heir{in.Varint()};
  std::unique_ptr<Ghost> ghost = ReadGhost(Ghost::Role::kFarewell, heir, in);
  if (ghost != nullptr) farewells_.Add(std::move(ghost), peer_, tick);
}

std::unique_ptr<Ghost> Inlet::ReadGhost(Ghost::Role role, WorkerId worker, ByteReader& in) const {
  const Likeness likeness = ReadLikeness(kinds_, in);
  if (!in.ok()) return nullptr;
  const PeerKind& kind = kinds_[likeness.kind];
  const Sighting sighting = ReadEntity(likeness, kind.state_size, in);
  return in.ok() ? std::make_unique<Ghost>(sighting, kind.slot, role, worker) : nullptr;
}

}  // namespace tessera::worker
