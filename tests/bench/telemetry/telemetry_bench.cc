// Compares taking in a 4 MiB telemetry document with RapidJSON's default DOM parse of it.

#include <rapidjson/document.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "orchestrator/telemetry/board.h"
#include "tessera/v1/world.pb.h"
#include "tests/bench/telemetry/cpu_time.h"

namespace tessera::telemetry {
namespace {

constexpr int kRounds = 21;

std::string EntityTuple(int number) {
  return absl::StrFormat(R"(["%d","n",%.2f,0,%.2f,%d,%d])", 562'949'953'421'313 + number,
                         number * 0.37, number * -0.11, number % 360, number % 200);
}

std::string FullRow(int number) {
  return absl::StrFormat(
      R"({"id":"cell_%d_0_%d","owned":1,"players":%d,"bots":0,"serverDriven":%d,"other":0,)"
      R"("ghosts":%d,"scope":"","cost":%d,"tickMs":%.3f,"bytesOut":%d,"gatewayBytes":0,)"
      R"("tickNs":%d})",
      number % 300, number / 300, number % 5, number % 900, number % 7, number % 920,
      (number % 900) * 0.001, number * 3, number * 11);
}

// The longest document that is allowed, made of one list.
std::string LargestDocument(const char* list, std::string (*element)(int)) {
  std::string text = absl::StrCat(R"({"worker":"w1",")", list, "\":[", element(0));
  for (int number = 1;; ++number) {
    const std::string next = "," + element(number);
    if (text.size() + next.size() + 2 > kMaxDocumentLength) return text + "]}";
    text += next;
  }
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Both sides pay for freeing what they built: each document replaces the one before.
bool Compare(const char* name, const std::string& text) {
  Board board{v1::WorldConfig()};
  const auto owner_of = [](std::string_view /*container*/) { return std::string_view("w1"); };
  bool ok = true;
  std::vector<double> dom_ms;
  std::vector<double> intake_ms;
  for (int round = 0; round < kRounds; ++round) {
    dom_ms.push_back(CpuMillisecondsOf([&] {
      if (rapidjson::Document().Parse(text.c_str()).HasParseError()) ok = false;
    }));
    std::string body = text;
    intake_ms.push_back(CpuMillisecondsOf([&] {
      absl::StatusOr<Document> document = ParseDocument(std::move(body));
      ok = ok && document.ok() &&
           board.Accept(*std::move(document), Instant{}, owner_of, Standing::kRegistered).ok();
    }));
  }
  absl::PrintF("%-15s DOM parse %6.2f ms, validated and taken in %6.2f ms, ratio %.2f%s\n", name,
               Median(dom_ms), Median(intake_ms), Median(intake_ms) / Median(dom_ms),
               ok ? "" : " (REFUSED)");
  return ok;
}

int Run() {
  absl::PrintF("A 4 MiB telemetry document, median CPU time of %d rounds (target ratio: 1.5)\n",
               kRounds);
  const bool ok = Compare("entity tuples", LargestDocument("entities", EntityTuple)) &&
                  Compare("container rows", LargestDocument("containers", FullRow));
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace tessera::telemetry

int main() { return tessera::telemetry::Run(); }
