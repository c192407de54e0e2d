// Runs the core while this orchestrator leads, joined to the store and to the mesh's streams.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "common/http/metrics.h"
#include "common/process/event_loop.h"
#include "common/rpc/streams.h"
#include "orchestrator/api/store_lane.h"
#include "orchestrator/leases/core.h"

namespace tessera::orchestrator {

// Thread-safe. It is created once, stands by until Lead, and leads until the process ends.
class Leader final : private Port {
 public:
  struct Callbacks {
    // From the store's thread.
    std::function<void()> on_event;
    // The world has stopped (OK), or the store holds another world. It may be called again.
    std::function<void(absl::Status)> on_ended;
  };

  Leader(CoreOptions options, Geometry geometry, Callbacks callbacks);
  ~Leader() override;

  absl::Status Lead(std::unique_ptr<store::Database> database);

  rpc::StreamRoute ControlRoute();
  rpc::StreamRoute SaveRoute();
  rpc::StreamRoute GuideRoute();

  // UNAVAILABLE while standing by.
  absl::Status CheckLeading() const;

  // Runs `use` on the core's thread and waits for it. UNAVAILABLE while standing by.
  absl::Status WithCore(absl::FunctionRef<void(Core&, Instant now)> use);

  // The same for a `use` that returns a Result, or a StatusOr of one.
  template <typename Result, typename Use>
  absl::StatusOr<Result> Ask(const Use& use) {
    absl::StatusOr<Result> result;
    absl::Status status = WithCore([&](Core& core, Instant now) { result = use(core, now); });
    if (!status.ok()) return status;
    return result;
  }

  // The one way in for a telemetry document. It is parsed on the caller's thread. Returns whether
  // the poster's next document should list its entities.
  absl::StatusOr<bool> PostTelemetry(std::string text);

  const Histogram& ledger_write_seconds() const { return ledger_write_seconds_; }
  // How long each WithCore has kept the core.
  const Histogram& visit_seconds() const { return visit_seconds_; }
  const Histogram& save_seconds() const { return save_seconds_; }

 private:
  using ControlStream = rpc::Stream<v1::AttendResponse>;
  using GuideStream = rpc::Stream<v1::GuideResponse>;
  using SaveStream = rpc::Stream<v1::PersistResponse>;

  void RequestAdvance() override;
  void Send(Connection connection, const v1::AttendResponse& message) override;
  void Close(Connection connection) override;
  void Apply(std::vector<store::Command> commands) override;
  void Probe(WorkerId worker, const std::string& address) override;

  void Advance();
  void Post(std::function<void(Instant now)> task);
  rpc::StreamHandlers<v1::AttendRequest> AcceptControl(const ControlStream& stream);
  void QueueTelemetry(const ControlStream& stream, std::string text,
                      const std::shared_ptr<std::atomic<bool>>& queued);
  rpc::StreamHandlers<v1::PersistRequest> AcceptSaves(const SaveStream& stream);
  void QueueSave(const SaveStream& stream, v1::SaveRequest save);
  rpc::StreamHandlers<v1::GuideRequest> AcceptGateway(const GuideStream& stream);
  void RunGuideErrands(Instant now);

  CoreOptions options_;
  const Geometry geometry_;
  const Callbacks callbacks_;
  Histogram ledger_write_seconds_;
  Histogram save_seconds_;
  Histogram visit_seconds_{{0.0001, 0.001, 0.01, 0.1, 1}};
  std::atomic<bool> leading_ = false;
  std::atomic<std::uint64_t> last_connection_ = 0;

  // These three belong to core_loop_.
  std::unique_ptr<Core> core_;
  absl::flat_hash_map<Connection, ControlStream> streams_;
  absl::flat_hash_map<Connection, GuideStream> guide_streams_;

  EventLoop core_loop_;
  EventLoop telemetry_loop_;
  std::array<EventLoop, 4> probe_loops_;
  std::unique_ptr<store::Database> database_;
  std::unique_ptr<StoreLane> lane_;
};

}  // namespace tessera::orchestrator
