// Sets the mesh's verbose switch, and gathers every process's diagnostics.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "orchestrator/leases/guide.h"
#include "orchestrator/leases/mesh.h"

namespace tessera::orchestrator {

// Inquiries are numbered, and an answer to one serves all those before it.
class Inquiries {
 public:
  static constexpr Duration kPatience = std::chrono::seconds(2);
  static constexpr std::size_t kMaxOpen = 16;

  using Done = std::function<void(absl::StatusOr<v1::GetDiagnosticsResponse>)>;

  Inquiries(Mesh& mesh, Guide& guide) : mesh_(mesh), guide_(guide) {}

  // Sets the switch, and asks the processes that there are now. `done` is called when all have
  // answered, or kPatience has run out.
  void Start(bool verbose, Instant now, Done done);
  void OnAnswer(WorkerId worker, const v1::DiagnosticsAnswer& answer);
  void Review(Instant now);

 private:
  using Snapshots = std::map<std::string, std::optional<v1::DiagnosticSnapshot>>;

  struct Inquiry {
    std::uint64_t number = 0;
    Instant deadline;
    Done done;
    // By name.
    Snapshots workers;
    Snapshots gateways;
  };

  void Take(Snapshots Inquiry::* group, const std::string& name,
            const v1::DiagnosticsAnswer& answer);
  v1::GetDiagnosticsResponse Conclude(Inquiry& inquiry) const;

  Mesh& mesh_;
  Guide& guide_;
  std::uint64_t last_number_ = 0;
  std::deque<Inquiry> open_;
};

}  // namespace tessera::orchestrator
