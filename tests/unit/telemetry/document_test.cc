// What ParseDocument reads, and what it refuses.

#include "orchestrator/telemetry/document.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>

#include "common/status.h"

namespace tessera::telemetry {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string With(const std::string& members) { return R"({"worker":"w1",)" + members + "}"; }

std::string RefusalOf(const std::string& text) {
  const auto document = ParseDocument(text);
  if (document.ok()) return "accepted";
  EXPECT_EQ(document.status().code(), absl::StatusCode::kInvalidArgument);
  return MessageOf(document.status());
}

std::string Repeat(const std::string& text, std::size_t times) {
  std::string repeated;
  for (std::size_t count = 0; count < times; ++count) repeated += text;
  return repeated;
}

TEST(DocumentTest, NeedsOnlyTheWorkerAndKeepsTheTextAsPosted) {
  const std::string text = " {\n\"worker\" : \"eu-1:a.b_c\", \"note\":\"a\\nb\" }\n";
  const Document document = ParseDocument(text).value();
  EXPECT_EQ(document.worker, "eu-1:a.b_c");
  EXPECT_EQ(document.text, text);
  EXPECT_FALSE(document.interest);
}

TEST(DocumentTest, ReadsKeysInAnyOrderAndDecodesEscapes) {
  const Document document = ParseDocument(With(R"("containersTruncated":true,"containers":[
      {"tickNs":1500,"bots":2.9,"tickMs":2.5e-1,"\u0069d":"caf\u00e9 \ud83d\ude00"}])"))
                                .value();
  EXPECT_TRUE(document.containers_truncated);
  ASSERT_EQ(document.containers.size(), 1);
  EXPECT_EQ(document.containers[0].id, "café 😀");
  EXPECT_EQ(document.containers[0].bots, 2);
  EXPECT_EQ(document.containers[0].tick_ms, 0.25F);
  EXPECT_EQ(document.containers[0].tick_ns, 1500.0F);
}

TEST(DocumentTest, ReadsSeamsThatHaveTrafficAndWhatEnclosesACarriedContainer) {
  const Document document = ParseDocument(With(R"("containers":[{"id":"deck#7","enclosing":"a"}],
      "seams":[{"from":"a","perSecond":1},{"from":"a","to":"c"},{"from":"a","to":"b","perSecond":2.5}])"))
                                .value();
  EXPECT_EQ(document.containers.at(0).enclosing, "a");
  ASSERT_EQ(document.seams.size(), 1);
  EXPECT_EQ(document.seams[0].to, "b");
  EXPECT_EQ(document.seams[0].per_second, 2.5F);
  EXPECT_THAT(RefusalOf(With(R"("seams":[{"perSecond":-1}])")), HasSubstr("seams[0].perSecond"));
}

TEST(DocumentTest, KnownKeysInsideUnknownOnesMeanNothing) {
  const Document document = ParseDocument(With(R"("note":"holds",
      "extra":{"worker":"w2","holds":[{"id":"a","seconds":9}],"containers":7},
      "containers":[{"id":"a","extra":{"id":"b","bots":[true,null]},"bots":1}])"))
                                .value();
  EXPECT_EQ(document.worker, "w1");
  EXPECT_TRUE(document.holds.empty());
  ASSERT_EQ(document.containers.size(), 1);
  EXPECT_EQ(document.containers[0].id, "a");
  EXPECT_EQ(document.containers[0].bots, 1);
}

TEST(DocumentTest, DiscardsRowsThatSayNothingWithoutLeakingTheirValues) {
  const Document document = ParseDocument(With(R"(
      "holds":[{"id":"","seconds":1},{"id":"a"},{"id":"b","seconds":-1},{"id":"c","seconds":null}],
      "cohesion":[{"group":0,"in":["x"]},{"members":3},{"group":4,"in":["","a"]}],
      "portalLinks":[{"portal":"door","split":1},{"id":"f"}],
      "containers":[{"bots":5},{"id":""},{"id":"a","owned":0,"cost":3},{"id":"b","cost":null}])"))
                                .value();
  EXPECT_TRUE(document.holds.empty());
  ASSERT_EQ(document.cohesion.size(), 1);
  EXPECT_THAT(document.cohesion[0].containers, ElementsAre("a"));
  ASSERT_EQ(document.portal_links.size(), 1);
  EXPECT_FALSE(document.portal_links[0].split);
  ASSERT_EQ(document.containers.size(), 1);
  EXPECT_EQ(document.containers[0].entities(), 0);
  EXPECT_FALSE(document.containers[0].cost);
}

TEST(DocumentTest, NamesThePathAndOffsetOfAFault) {
  EXPECT_EQ(RefusalOf(R"({"worker":"w1","containers":[{},{"bots":-1}]})"),
            "containers[1].bots is out of range: expected 0 to 4294967295 (at byte 40)");
}

TEST(DocumentTest, RefusesMalformedDocumentsWithTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "is empty"},
      {"  ", "not valid JSON"},
      {"[]", "the document must be an object"},
      {"null", "the document must be an object"},
      {"{}", "first key"},
      {R"({"tick":1,"worker":"w1"})", "first key"},
      {R"({"extra":1,"worker":"w1"})", "first key"},
      {R"({"worker":null})", "worker must be a string"},
      {R"({"worker":""})", "worker must be 1 to 64"},
      {R"({"worker":"a\u0000"})", "worker must be 1 to 64"},
      {R"({"worker":")" + std::string(65, 'w') + "\"}", "worker must be 1 to 64"},
      {R"({"worker":"w1")", "not valid JSON"},
      {R"({"worker":"w1",})", "not valid JSON"},
      {R"({"worker":"w1"}{})", "must not be followed"},
      {std::string(R"({"worker":"w1"})") + '\0' + "junk", "NUL byte (at byte 15)"},
      {With(R"("\u0077orker":"w2")"), "worker appears twice"},
      {With(R"("holds":[],"extra":1,"holds":[])"), "holds appears twice"},
      {With(R"("holds":[{"id":"a","id":"b"}])"), "holds[0].id appears twice"},
      {With(R"("holds":{})"), "holds must be an array"},
      {With(R"("holds":[[]])"), "holds[0] must be an object"},
      {With(R"("detail":1)"), "detail must be true or false"},
      {With(R"("containers":[{"tickMs":"3"}])"), "containers[0].tickMs must be a number"},
      {With(R"("cohesion":[{"in":["a",2]}])"), "cohesion[0].in[1] must be a string"},
      {With(R"("entities":[["1","p",0,"0",0,0,0]])"), "entities[0][3] must be a number"},
      {With(R"("entities":[["1","p"]])"), "entities[0] must have at least 7 elements"},
      {With(R"("tick":NaN)"), "not valid JSON"},
      {With(R"("tick":01)"), "not valid JSON"},
      {With("\"note\":\"\xC0\xAF\""), "not valid UTF-8"},
      {With("\"note\":\"\xED\xA0\x80\""), "not valid UTF-8"},
      {"{\"worker\":\"w1\",\"note\":\"\xF0", "not valid UTF-8"},
      {With(R"("note":"\ud800")"), "surrogate"},
      {With(R"("holds":[{"id":"\udc00"}])"), "unpaired surrogate"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(RefusalOf(text), HasSubstr(cause)) << text;
}

TEST(DocumentTest, RefusesNumbersThatDoNotFit) {
  EXPECT_THAT(RefusalOf(With(R"("cohesion":[{"group":4294967296}])")), HasSubstr("out of range"));
  EXPECT_THAT(RefusalOf(With(R"("containers":[{"tickMs":1e39}])")), HasSubstr("out of range"));
  EXPECT_THAT(RefusalOf(With(R"("origin":[9e308,0,0])")), HasSubstr("origin[0] is out of range"));
  EXPECT_THAT(RefusalOf(With(R"("extra":[1e999])")), HasSubstr("too big"));
  EXPECT_THAT(RefusalOf(With("\"extra\":" + std::string(400, '9'))), HasSubstr("too big"));
}

// RapidJSON 1.1.0's own conversion crashes on this number.
TEST(DocumentTest, RefusesAnExponentThatWouldOverflowTheParser) {
  const std::string number = "0." + std::string(100, '0') + "1e-2147483639";
  EXPECT_THAT(RefusalOf(With("\"extra\":" + number)), HasSubstr("out of range"));
}

TEST(DocumentTest, BoundsNesting) {
  const auto nested = [](std::size_t depth) {
    return With("\"extra\":" + std::string(depth, '[') + std::string(depth, ']'));
  };
  EXPECT_EQ(RefusalOf(nested(kMaxDepth - 1)), "accepted");
  EXPECT_THAT(RefusalOf(nested(kMaxDepth)), HasSubstr("nested more than 32 deep"));
  EXPECT_THAT(RefusalOf(nested(1'000'000)), HasSubstr("nested more than 32 deep"));
  EXPECT_THAT(RefusalOf(With(Repeat(R"("a":{)", 100'000))), HasSubstr("nested more than 32 deep"));
}

TEST(DocumentTest, CountsLengthInUtf16Units) {
  const std::size_t room = kMaxDocumentLength - With(R"("pad":"")").size();
  const auto padded = [](const std::string& pad) { return With(R"("pad":")" + pad + "\""); };
  const std::string letters(room - 3, 'a');
  EXPECT_EQ(RefusalOf(padded(letters + "€😀")), "accepted");
  EXPECT_THAT(RefusalOf(padded(letters + "😀😀")), HasSubstr("over 4194304 characters"));
  EXPECT_THAT(RefusalOf(padded(letters + "abcd")), HasSubstr("over 4194304 characters"));
  EXPECT_THAT(RefusalOf(padded(Repeat(Repeat("€", 1000), 3000))), HasSubstr("over 8388608 bytes"));
}

TEST(DocumentTest, DamagedDocumentsAreRefusedWithAnOffsetOrReadWhole) {
  const std::string intact = With(R"("interest":{"gateways":[{"id":"g"}],"global":true},
      "holds":[{"id":"a","seconds":1.5}],"cohesion":[{"group":1,"in":["a","\u00e9"]}],
      "containers":[{"id":"a","tickMs":1e-2}],"entities":[["1","p",0,0,0,0,-1,"é"]])");
  const std::string damage = "{}[]\",:\\-.e019tn\x80\xF0";
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text = intact;
    for (int edit = 0; edit <= round % 3; ++edit) {
      text.replace(random() % text.size(), random() % 3, 1, damage[random() % damage.size()]);
    }
    const auto document = ParseDocument(text);
    if (document.ok()) {
      ASSERT_EQ(document->text, text);
    } else {
      ASSERT_THAT(MessageOf(document.status()), HasSubstr("(at byte ")) << text;
    }
  }
}

}  // namespace
}  // namespace tessera::telemetry
