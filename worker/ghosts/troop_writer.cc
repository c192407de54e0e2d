#include "worker/ghosts/troop_writer.h"

#include <algorithm>
#include <utility>

#include "worker/ghosts/prefetch.h"

namespace tessera::worker {

void TroopWriter::BeginOffer(const Table& table) {
  const Source source{table.floor().contents().container(), table.floor().key(), table.key()};
  offers_.push_back({source, &table, offered_rows_.size(), 0});
}

bool TroopWriter::Write(std::size_t max_weight, ByteWriter& out) {
  if (!std::ranges::is_sorted(offers_, {}, &Offered::source)) {
    std::ranges::sort(offers_, {}, &Offered::source);
  }
  const std::span<const Troop> last = last_.troops.all();
  std::size_t room = max_weight - last_.troops.weight();
  bool all_fit = true;
  std::size_t found = 0;
  std::size_t expected = 0;
  for (std::span<const Offered> rest = offers_; !rest.empty();) {
    const auto& [source, table, first, size] = rest.front();
    rest = Muster(rest);
    if (!rest.empty()) PrefetchRows(rest.front());
    while (found < last.size() && last_.tallies[found].source < source) ++found;
    const bool goes_on = found < last.size() && last_.tallies[found].source == source;
    if (goes_on) MatchMembers(*table, last[found]);
    all_fit &= AdmitNewMembers(table->state_size(), room);
    if (members_.empty()) continue;

    out.Varint(members_.size());
    out.Varint(goes_on ? 1 + found - std::exchange(expected, found + 1) : 0);
    if (!goes_on) WriteLikeness(LikenessOf(*table), out);
    const std::size_t start = out.size();
    WriteMembers(*table, goes_on ? last[found] : Troop(), out);
    const std::uint64_t earlier = goes_on ? std::exchange(last_.tallies[found].bytes, 0) : 0;
    next_.tallies.push_back({source, earlier + out.size() - start});
  }
  out.Varint(0);

  for (const auto& [source, bytes] : last_.tallies) {
    if (bytes != 0) bytes_[source.container] += bytes;
  }
  std::swap(last_, next_);
  next_.troops.Clear();
  next_.tallies.clear();
  offers_.clear();
  offered_rows_.clear();
  return all_fit;
}

// Much of the tick has run since these were in the cache.
void TroopWriter::PrefetchRows(const Offered& offer) const {
  constexpr std::size_t kMostRows = 512;
  const Table& table = *offer.table;
  for (const std::uint32_t row :
       std::span(offered_rows_).subspan(offer.first, std::min(offer.size, kMostRows))) {
    Prefetch(&table.ids()[row]);
    Prefetch(&table.hops()[row]);
    Prefetch(&table.positions()[row]);
    Prefetch(&table.positions()[row].z);
    Prefetch(table.StateAt(row));
    Prefetch(table.StateAt(row + 1));
  }
}

std::span<const TroopWriter::Offered> TroopWriter::Muster(std::span<const Offered> offers) {
  members_.clear();
  const Table* table = offers.front().table;
  for (; !offers.empty() && offers.front().table == table; offers = offers.subspan(1)) {
    const auto rows = std::span(offered_rows_).subspan(offers.front().first, offers.front().size);
    for (const std::uint32_t row : rows) members_.emplace_back().row = row;
  }
  if (std::ranges::adjacent_find(members_, std::greater_equal(), &Member::row) != members_.end()) {
    std::ranges::sort(members_, {}, &Member::row);
    members_.erase(std::ranges::unique(members_, {}, &Member::row).begin(), members_.end());
  }
  new_member_count_ = members_.size();
  return offers;
}

// Nearly all are in the same row as they were. Only the rest are looked up by id.
void TroopWriter::MatchMembers(const Table& table, const Troop& last) {
  const EntityId* last_ids = last_.troops.ColumnsOf(last).ids;
  const Frame::Original* originals = &last_.originals[last.first];
  const auto match = [&](Member& member, std::uint32_t origin) {
    if (last_ids[origin] != table.ids()[member.row]) return false;
    if (originals[origin].hops != table.hops()[member.row]) return false;
    member.origin = origin;
    --new_member_count_;
    return true;
  };
  unmatched_.clear();
  auto next = members_.begin();
  for (std::uint32_t origin = 0; origin < last.size; ++origin) {
    const std::uint32_t row = originals[origin].row;
    while (next != members_.end() && next->row < row) ++next;
    if (next != members_.end() && next->row == row && match(*next, origin)) {
      ++next;
    } else {
      unmatched_.emplace(last_ids[origin], origin);
    }
  }
  if (unmatched_.empty() || new_member_count_ == 0) return;
  for (Member& member : members_) {
    if (member.origin != Member::kNew) continue;
    const auto origin = unmatched_.extract(table.ids()[member.row]);
    if (origin) match(member, origin.mapped());
  }
}

bool TroopWriter::AdmitNewMembers(std::size_t state_size, std::size_t& room) {
  std::size_t places = std::min(new_member_count_, room / WeightOf(state_size));
  room -= places * WeightOf(state_size);
  if (places == new_member_count_) return true;
  std::vector<Member> admitted;
  for (const Member& member : members_) {
    if (member.origin == Member::kNew && places == 0) continue;
    if (member.origin == Member::kNew) --places;
    admitted.push_back(member);
  }
  members_ = std::move(admitted);
  return false;
}

// Flattened, so that the cursor stays in a register.
[[gnu::flatten]] void TroopWriter::WriteMembers(const Table& table, const Troop& last,
                                                ByteWriter& out) {
  const std::size_t state_size = table.state_size();
  const Troop& troop = next_.troops.Add(LikenessOf(table), state_size, members_.size());
  next_.originals.resize(std::max(next_.originals.size(), next_.troops.ghost_count()));
  const Troops::Columns from = last_.troops.ColumnsOf(last);
  const Troops::Columns to = next_.troops.ColumnsOf(troop);
  Frame::Original* originals = &next_.originals[troop.first];
  const std::size_t most_bytes =
      std::max(step::MostBytes(state_size), step::kHeaderBytes + MostEntityBytes(state_size));
  ByteCursor cursor = out.Open(troop.size * most_bytes);
  std::uint64_t expected = 0;
  for (std::size_t index = 0; const auto [row, origin] : members_) {
    const std::span<const std::byte> state(table.StateAt(row), state_size);
    originals[index] = {row, table.hops()[row]};
    to.ids[index] = table.ids()[row];
    to.positions[index] = table.floor().ToWorld(table.positions()[row]);
    CopyBytes(state, to.StateAt(index).data());
    ByteCursor header_out = cursor.Skip(step::kHeaderBytes);
    std::uint64_t header = 0;
    if (origin == Member::kNew) {
      header = step::kNew;
      to.strides[index] = {};
      WriteEntity(SightingOf(table, row), cursor);
    } else {
      if (origin != expected) {
        header = step::kJump;
        cursor.Varint(ZigZag(origin - expected));
      }
      expected = origin + 1;
      header |= step::WriteMove(from.positions[origin], from.strides[origin], to.positions[index],
                                to.strides[index], cursor);
      header |= step::WriteState(from.StateAt(origin), state, cursor);
    }
    header_out.Exact(static_cast<std::uint16_t>(header));
    ++index;
  }
  out.Close(cursor);
}

void TroopWriter::TakeBytes(BytesByContainer& bytes) {
  for (const auto& [container, sent] : std::exchange(bytes_, {})) bytes[container] += sent;
  for (auto& [source, sent] : last_.tallies) bytes[source.container] += std::exchange(sent, 0);
}

}  // namespace tessera::worker
