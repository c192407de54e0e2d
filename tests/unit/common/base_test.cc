// Tests the JSON writer, suggestions for mistyped names, and packed entity blocks.
#include <gtest/gtest.h>

#include <limits>
#include <string>
#include <vector>

#include "common/entity_block.h"
#include "common/json.h"
#include "common/suggest.h"

namespace tessera {
namespace {

std::string Number(double value, int decimals = 3) {
  return JsonWriter().Number(value, decimals).Take();
}

TEST(JsonWriter, RoundsNumbersAndDropsTrailingZeros) {
  EXPECT_EQ(Number(4), "4");
  EXPECT_EQ(Number(4.25), "4.25");
  EXPECT_EQ(Number(1000.0 / 60), "16.667");
  EXPECT_EQ(Number(100), "100");
  EXPECT_EQ(Number(100, 0), "100");
  EXPECT_EQ(Number(-0.0001), "0");
}

TEST(JsonWriter, NeverWritesAnExponent) {
  EXPECT_EQ(Number(1e21), "1000000000000000000000");
  EXPECT_EQ(Number(1e-9), "0");
  EXPECT_EQ(Number(std::numeric_limits<double>::lowest()).size(), 310);
}

TEST(JsonWriter, WritesNullForWhatIsNotFinite) {
  EXPECT_EQ(Number(std::numeric_limits<double>::infinity()), "null");
  EXPECT_EQ(Number(std::numeric_limits<double>::quiet_NaN()), "null");
}

TEST(JsonWriter, EscapesText) {
  EXPECT_EQ(JsonWriter().String(std::string("\"\\\n\0é", 6)).Take(), R"("\"\\\n\u0000é")");
  EXPECT_EQ(JsonWriter().String({}).Take(), R"("")");
}

TEST(JsonWriter, NestsValuesAndStartsAfreshAfterEachLine) {
  JsonWriter json;
  json.BeginObject().Key("at").Vector({1.239, 0, -2}).Key("doc").Verbatim("{ }");
  json.Key("in").Strings(std::vector{"a", "b"}).EndObject().EndLine();
  json.BeginArray().Integer(std::numeric_limits<std::uint64_t>::max()).Integer(-1).EndArray();
  EXPECT_EQ(json.Take(), R"({"at":[1.24,0,-2],"doc":{ },"in":["a","b"]})"
                         "\n[18446744073709551615,-1]");
  EXPECT_EQ(json.Bool(true).Take(), "true");
}

TEST(DidYouMean, NamesTheNearestOrNothing) {
  const std::vector<std::string> known = {"tick_ms", "tick_hz", "name"};
  EXPECT_EQ(DidYouMean("tickhz", known), R"(; did you mean "tick_hz"?)");
  EXPECT_EQ(DidYouMean("nmae", known), R"(; did you mean "name"?)");
  EXPECT_EQ(DidYouMean("policy", known), "");
  EXPECT_EQ(DidYouMean("name", {}), "");
  EXPECT_EQ(DidYouMean(std::string(100'000, 'n'), known), "");
}

template <typename T>
void Append(std::string* column, const T& value) {
  column->append(reinterpret_cast<const char*>(&value), sizeof(value));
}

// Each entity's hops, x and state follow from its id.
v1::EntityBlock Block(const std::string& kind, const std::vector<std::uint16_t>& ids) {
  v1::EntityBlock block;
  block.set_kind(kind);
  block.set_state_size(sizeof(std::uint16_t));
  for (const std::uint16_t id : ids) {
    Append(block.mutable_ids(), EntityId{id});
    Append(block.mutable_hops(), Hops{id} * 10);
    Append(block.mutable_positions(), Vec3{id + 0.5, 0, 0});
    Append(block.mutable_states(), id);
  }
  return block;
}

TEST(EntityBlock, AppendedRowsJoinTheBlockOfTheirKindAndVersion) {
  v1::EntityBlock newer_carts = Block("cart", {9});
  newer_carts.set_version(2);
  v1::Batch batch;
  AppendRow(Block("cart", {1, 2, 3}), 2, batch);
  AppendRow(Block("horse", {7}), 0, batch);
  AppendRow(newer_carts, 0, batch);
  AppendRow(Block("cart", {1, 2, 3}), 0, batch);

  EXPECT_TRUE(Validate(batch).ok());
  EXPECT_EQ(EntityCount(batch), 4);
  ASSERT_EQ(batch.blocks_size(), 3);
  EXPECT_EQ(batch.blocks(0).SerializeAsString(), Block("cart", {3, 1}).SerializeAsString());
  EXPECT_EQ(IdAt(batch.blocks(1), 0), EntityId{7});
  EXPECT_EQ(PositionAt(batch.blocks(2), 0).x, 9.5);
}

TEST(EntityBlock, CountHopReachesEveryRow) {
  v1::Batch batch;
  *batch.add_blocks() = Block("cart", {1, 2});
  *batch.add_blocks() = Block("horse", {3});
  CountHop(batch);
  EXPECT_EQ(HopsAt(batch.blocks(0), 0), 11);
  EXPECT_EQ(HopsAt(batch.blocks(0), 1), 21);
  EXPECT_EQ(HopsAt(batch.blocks(1), 0), 31);
}

TEST(EntityBlock, AnyColumnOfTheWrongLengthIsRefused) {
  for (const auto column :
       {&v1::EntityBlock::mutable_ids, &v1::EntityBlock::mutable_hops,
        &v1::EntityBlock::mutable_positions, &v1::EntityBlock::mutable_states}) {
    v1::Batch batch;
    v1::EntityBlock& block = *batch.add_blocks() = Block("cart", {1, 2});
    (block.*column)()->push_back('x');
    EXPECT_EQ(Validate(batch),
              absl::DataLossError(R"(the columns of kind "cart" differ in length)"));
  }
}

}  // namespace
}  // namespace tessera
