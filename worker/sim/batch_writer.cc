#include "worker/sim/batch_writer.h"

#include <array>
#include <utility>

#include "common/vectors.h"
#include "google/protobuf/io/coded_stream.h"

namespace tessera::worker {
namespace {

using google::protobuf::io::CodedOutputStream;

// Every field written here is length-delimited, and has a number that fits a one-byte tag.
constexpr int kLengthDelimited = 2;
constexpr std::size_t kMaxVarintBytes = 10;

struct Column {
  int field;
  std::span<const std::byte> bytes;
  std::size_t width;
};

std::array<Column, 4> ColumnsOf(const Table& table) {
  using Block = v1::EntityBlock;
  return {{{Block::kIdsFieldNumber, std::as_bytes(table.ids()), sizeof(EntityId)},
           {Block::kHopsFieldNumber, std::as_bytes(table.hops()), sizeof(Hops)},
           {Block::kPositionsFieldNumber, std::as_bytes(table.positions()), sizeof(Vec3)},
           {Block::kStatesFieldNumber, table.states(), table.state_size()}}};
}

// A block without the four columns.
v1::EntityBlock HeadOf(const Selection& selection) {
  const Table& table = *selection.table;
  v1::EntityBlock head = table.layout().header;
  head.set_presence(table.presence());
  if (const Floor& floor = table.floor(); !floor.is_ground()) {
    v1::Ride& ride = *head.mutable_ride();
    ride.set_carrier(Raw(floor.key().carrier));
    ride.set_room(floor.key().room);
    Assign(floor.frame.position, *ride.mutable_origin());
    Assign(floor.frame.rotation, *ride.mutable_rotation());
  }
  std::string bytes;
  for (std::size_t index = 0; index < selection.size(); ++index) {
    const v1::Traits* traits = table.TraitsAt(selection.all ? index : selection.rows[index]);
    if (traits == nullptr && head.traits().empty()) continue;
    bytes.clear();
    if (traits != nullptr) traits->AppendToString(&bytes);
    AppendTraits(bytes, index + 1, head);
  }
  return head;
}

template <typename T>
std::string BytesOf(std::span<const T> column) {
  return {reinterpret_cast<const char*>(column.data()), column.size_bytes()};
}

std::size_t FieldSize(std::size_t length) {
  return 1 + CodedOutputStream::VarintSize64(length) + length;
}

std::size_t BlockSize(const Selection& selection, const v1::EntityBlock& head) {
  std::size_t size = head.ByteSizeLong();
  for (const Column& column : ColumnsOf(*selection.table)) {
    size += FieldSize(selection.size() * column.width);
  }
  return size;
}

void Append(const void* data, std::size_t size, std::string& output) {
  output.append(static_cast<const char*>(data), size);
}

void BeginField(int field, std::size_t length, std::string& output) {
  output.push_back(static_cast<char>(field << 3 | kLengthDelimited));
  std::array<std::uint8_t, kMaxVarintBytes> varint{};
  const std::uint8_t* end = CodedOutputStream::WriteVarint64ToArray(length, varint.data());
  Append(varint.data(), end - varint.data(), output);
}

void AppendBlock(const Selection& selection, const v1::EntityBlock& head, std::string& output) {
  BeginField(v1::Batch::kBlocksFieldNumber, BlockSize(selection, head), output);
  head.AppendToString(&output);
  for (const Column& column : ColumnsOf(*selection.table)) {
    BeginField(column.field, selection.size() * column.width, output);
    if (selection.all) {
      Append(column.bytes.data(), column.bytes.size(), output);
      continue;
    }
    for (const std::uint32_t row : selection.rows) {
      Append(column.bytes.data() + row * column.width, column.width, output);
    }
  }
}

}  // namespace

v1::Batch ToBatch(const Contents& contents, RowOrder order) {
  v1::Batch batch;
  batch.set_container(Raw(contents.container()));
  contents.ForEachTable([&](const Table& table) {
    if (table.empty()) return;
    v1::EntityBlock& block = *batch.add_blocks() = HeadOf({.table = &table, .all = true});
    block.set_ids(BytesOf(table.ids()));
    block.set_hops(BytesOf(table.hops()));
    block.set_positions(BytesOf(table.positions()));
    block.set_states(BytesOf(table.states()));
    if (order == RowOrder::kKept) block.set_settled(table.settled());
  });
  return batch;
}

std::string SerialiseBatch(const v1::Batch& head, std::span<const Selection> selections) {
  std::vector<std::pair<const Selection*, v1::EntityBlock>> blocks;
  std::size_t size = head.ByteSizeLong();
  for (const Selection& selection : selections) {
    if (selection.size() == 0) continue;
    blocks.emplace_back(&selection, HeadOf(selection));
    size += FieldSize(BlockSize(selection, blocks.back().second));
  }
  std::string output;
  output.reserve(size);
  head.AppendToString(&output);
  for (const auto& [selection, block_head] : blocks) AppendBlock(*selection, block_head, output);
  return output;
}

}  // namespace tessera::worker
