// Times each read of the admin API on a mesh of 100,000 containers and 20,000 entities, beside the
// routes of the telemetry format that answer the same questions.

#include <iostream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/process/clock.h"
#include "tests/bench/mesh/figures.h"
#include "tests/bench/mesh/measure.h"
#include "tests/e2e/harness/must.h"

namespace tessera::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kWorkers = 5;
constexpr int kTravellers = 20'000;
constexpr int kColumns = 400;
constexpr int kCalls = 7;
// Longer than a drawing of the map is shared, so that each call makes its own.
constexpr Duration kPause = 550ms;
constexpr const char* kCoreHistogram = "tessera_core_visit_duration_seconds";

class Reads {
 public:
  explicit Reads(e2e::Mesh& mesh)
      : address_(mesh.file().http_address), token_(mesh.token()), client_(mesh.client()) {}

  std::string Post(const std::string& method, const std::string& body) const {
    return BodyOf(e2e::Post(address_, "/api/v1/" + method, body, token_));
  }

  void TimePost(const std::string& title, const std::string& method, const std::string& body) {
    Time(title, [&] { return Post(method, body).size(); });
  }

  void TimeGet(const std::string& path) {
    Time("GET " + path, [&] { return BodyOf(e2e::Get(address_, path, token_)).size(); });
  }

  template <typename Response>
  void TimeGrpc(const std::string& title, const google::protobuf::Message& request) {
    Time(title + ", gRPC",
         [&] { return e2e::Must(client_.Call<Response>(request)).ByteSizeLong(); });
  }

  std::string Text() const { return table_.Text(); }

 private:
  static std::string BodyOf(e2e::HttpReply reply) {
    if (reply.status != 200) throw std::runtime_error(reply.body);
    return std::move(reply.body);
  }

  // `call` returns the size of the response.
  void Time(const std::string& title, absl::FunctionRef<std::size_t()> call) {
    std::vector<double> milliseconds;
    std::size_t bytes = 0;
    const e2e::Metrics before = e2e::Scrape(address_);
    for (int turn = 0; turn < kCalls; ++turn) {
      std::this_thread::sleep_for(kPause);
      const Instant start = Now();
      bytes = call();
      milliseconds.push_back(ToMilliseconds(Now() - start));
    }
    const double core_seconds =
        Interval(before, e2e::Scrape(address_)).Increase(absl::StrCat(kCoreHistogram, "_sum"));
    table_.AddRow({title, absl::StrFormat("%.1f", Quantile(milliseconds, 0.5)),
                   absl::StrFormat("%.2f", 1000 * core_seconds / kCalls),
                   absl::StrFormat("%.1f", static_cast<double>(bytes) / 1000)});
  }

  static constexpr auto kRight = cli::Table::Align::kRight;

  const std::string address_;
  const std::string token_;
  cli::MeshClient client_;
  cli::Table table_{{{"READ"}, {"MEDIAN MS", kRight}, {"CORE MS", kRight}, {"KB", kRight}}};
};

void TimeMap(Reads& reads) {
  reads.TimePost("GetMap, first", "GetMap", "");
  const e2e::Json first(reads.Post("GetMap", ""));
  v1::GetMapRequest request;
  request.set_authored_version(first["authoredVersion"].Text());
  request.set_layout_version(first["layoutVersion"].Text());
  const std::string versions =
      absl::StrFormat(R"("authoredVersion":"%s","layoutVersion":"%s")", request.authored_version(),
                      request.layout_version());
  reads.TimePost("GetMap", "GetMap", "{" + versions + "}");
  const std::string with_entities = "{" + versions + R"(,"entities":true})";
  e2e::Await("every worker to list its entities", [&] {
    return !e2e::Json(reads.Post("GetMap", with_entities))["frame"]["entities"]["pending"].Flag();
  });
  reads.TimePost("GetMap with entities", "GetMap", with_entities);
  request.set_entities(true);
  reads.TimeGrpc<v1::GetMapResponse>("GetMap with entities", request);
  reads.TimeGet("/api/map");
  reads.TimeGet("/api/map/geometry");
}

void TimeTheRest(Reads& reads) {
  const std::string container = R"({"container":"cell_7_0_7"})";
  reads.TimePost("GetState without leases", "GetState", R"({"withoutLeases":true})");
  reads.TimePost("GetState", "GetState", "");
  reads.TimeGrpc<v1::GetStateResponse>("GetState", v1::GetStateRequest());
  reads.TimeGet("/api/state");
  reads.TimePost("GetHistory", "GetHistory", "");
  reads.TimePost("GetContainerHistory", "GetContainerHistory", container);
  reads.TimePost("ListDecisions", "ListDecisions", "");
  reads.TimePost("Explain", "Explain", container);
  reads.TimePost("Rebalance, dry run", "Rebalance", R"({"dryRun":true,"policy":"cost"})");
}

void Run(int containers, e2e::Mesh& mesh) {
  // Caravans' map is 16,384 by 8,192 metres.
  const int rows = (containers + kColumns - 1) / kColumns;
  mesh.Set("grid.cells", absl::StrFormat("[%d, 1, %d]", kColumns, rows));
  mesh.Set("grid.cell_size", absl::StrFormat("[%f, 512, %f]", 16384.0 / kColumns, 8192.0 / rows));
  mesh.Set("game.travellers", absl::StrCat(kTravellers));
  mesh.Set("game.avoidance", "false");
  mesh.Set("world.tick_hz", "5");
  mesh.Set("mesh.worker_timeout_seconds", "20");
  mesh.Up(kWorkers);
  mesh.AwaitSaves(3);
  Reads reads(mesh);
  TimeMap(reads);
  TimeTheRest(reads);
  std::cout << mesh.GetState().containers() << " containers and " << kTravellers
            << " travellers on " << kWorkers << " workers\n\n"
            << reads.Text();
}

}  // namespace
}  // namespace tessera::bench

int main(int argc, char** argv) {
  namespace bench = tessera::bench;
  int containers = 100'000;
  return bench::Main(argc, argv, {{"containers", containers}}, [&] {
    bench::WithMesh([&](tessera::e2e::Mesh& mesh) { bench::Run(containers, mesh); });
  });
}
