#include "worker/sim/contents.h"

#include <string_view>

#include "common/log.h"

namespace tessera::worker {
namespace {

std::span<const std::byte> StateAt(const v1::EntityBlock& block, std::size_t row) {
  const std::size_t size = block.state_size();
  return std::as_bytes(std::span(block.states())).subspan(row * size, size);
}

std::unique_ptr<v1::Traits> ParseTraits(const v1::EntityBlock& block, std::size_t row) {
  const std::string_view bytes = TraitsAt(block, row);
  if (bytes.empty()) return nullptr;
  auto traits = std::make_unique<v1::Traits>();
  if (!traits->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    log::Error("an entity's traits are damaged", {{"entity", Raw(IdAt(block, row))}});
  }
  return traits;
}

}  // namespace

Floor& Contents::FloorAt(const FloorKey& key, const Pose& frame) {
  if (key.carrier == EntityId{}) return ground_;
  const auto [entry, is_new] = carried_.try_emplace(key, *this, key);
  if (is_new) entry->second.frame = frame;
  return entry->second;
}

std::size_t Contents::row_count() const {
  std::size_t count = 0;
  ForEachTable([&](const Table& table) { count += table.size(); });
  return count;
}

std::size_t Contents::bytes() const {
  std::size_t total = mail_bytes_ + other_traits_bytes_;
  ForEachTable([&](const Table& table) { total += table.size() * table.row_bytes(); });
  return total;
}

void Contents::CountMail(std::ptrdiff_t bytes) {
  mail_bytes_ += bytes;
  if (directory_ != nullptr) directory_->mail_bytes += bytes;
}

bool Contents::Add(const v1::EntityBlock& block) {
  if (RowCount(block) == 0) return false;
  Floor& floor = FloorAt({EntityId{block.ride().carrier()}, block.ride().room()}, FrameOf(block));
  const Layout* layout = layouts_.FindKind(block.kind());
  if (layout != nullptr && block.version() < layout->kind->version && layout->kind->migrate) {
    return Migrate(block, *layout, floor);
  }
  const bool readable = layout != nullptr && block.version() == layout->kind->version &&
                        block.state_size() == layout->kind->state_size;
  if (!readable) layout = &layouts_.DormantLike(block);
  for (std::size_t row = 0; row < RowCount(block); ++row) {
    AddRow(block, row, *layout, StateAt(block, row).data(), floor);
  }
  return block.transient() != layout->header.transient();
}

bool Contents::Migrate(const v1::EntityBlock& block, const Layout& layout, Floor& floor) {
  bool migrated_any = false;
  std::vector<std::byte> migrated(layout.kind->state_size);
  for (std::size_t row = 0; row < RowCount(block); ++row) {
    const OldState old{.version = block.version(), .bytes = StateAt(block, row)};
    if (layout.kind->migrate(old, migrated.data())) {
      AddRow(block, row, layout, migrated.data(), floor);
      migrated_any = true;
    } else {
      AddRow(block, row, layouts_.DormantLike(block), old.bytes.data(), floor);
    }
  }
  return migrated_any;
}

void Contents::AddRow(const v1::EntityBlock& block, std::size_t row, const Layout& layout,
                      const void* state, Floor& floor) {
  const EntityId id = IdAt(block, row);
  std::unique_ptr<v1::Traits> traits = ParseTraits(block, row);
  if (traits != nullptr && directory_ != nullptr) directory_->newcomers.push_back(id);
  Table& table = floor.TableFor(layout, block.presence(), id);
  const bool keeps_its_place = row < block.settled() && table.settled() == table.size();
  table.Add(id, HopsAt(block, row), PositionAt(block, row), state, std::move(traits));
  if (keeps_its_place) table.SettleArrivals();
}

}  // namespace tessera::worker
