#include "worker/sim/batch_writer.h"

#include <array>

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

std::size_t FieldSize(std::size_t length) {
  return 1 + CodedOutputStream::VarintSize64(length) + length;
}

std::size_t BlockSize(const Selection& selection) {
  std::size_t size = selection.table->layout().header.ByteSizeLong();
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

void AppendBlock(const Selection& selection, std::string& output) {
  BeginField(v1::Batch::kBlocksFieldNumber, BlockSize(selection), output);
  selection.table->layout().header.AppendToString(&output);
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

std::string SerialiseBatch(const v1::Batch& head, std::span<const Selection> selections) {
  std::size_t size = head.ByteSizeLong();
  for (const Selection& selection : selections) {
    if (selection.size() > 0) size += FieldSize(BlockSize(selection));
  }
  std::string output;
  output.reserve(size);
  head.AppendToString(&output);
  for (const Selection& selection : selections) {
    if (selection.size() > 0) AppendBlock(selection, output);
  }
  return output;
}

}  // namespace tessera::worker
