#include "cli/outcomes.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cli/progress.h"
#include "cli/wait.h"
#include "common/geometry/container_id.h"
#include "common/status.h"

namespace tessera::cli {
namespace {

// The element of `rows` whose `field` is `value`, or null.
template <typename Rows, typename Value, typename Field>
const typename Rows::value_type* Find(const Rows& rows, const Value& value, Field field) {
  const auto found = std::ranges::find(rows, value, field);
  return found == rows.end() ? nullptr : &*found;
}

absl::StatusOr<bool> HasArrived(const v1::GetStateResponse& state, const v1::MoveState& move,
                                const std::string& name) {
  const std::string& container = move.container();
  if (Find(state.moves(), container, &v1::MoveState::container) != nullptr) return false;
  const v1::LeaseState* lease = Find(state.leases(), container, &v1::LeaseState::container);
  if (lease == nullptr && KeyFromId(container)) {
    return absl::AbortedError(name + " has no owner any more: it went idle, or was removed");
  }
  if (lease == nullptr || lease->state() != "active") return false;
  if (lease->worker() == move.to()) return true;
  return absl::AbortedError(absl::StrCat("the move was called off, and ", name, " is on ",
                                         lease->worker(), "; the orchestrator's log says why"));
}

// What a drain that does not get on is waiting for, if that is plain.
std::string HindranceOf(const v1::GetStateResponse& state) {
  if (std::ranges::count(state.workers(), "ready", &v1::WorkerState::state) == 0) {
    return ", with no other worker ready";
  }
  return state.store_error().empty() ? "" : ", while the store is failing";
}

}  // namespace

absl::Status AwaitMoves(MeshClient& mesh, const Moves& moves, const ContainerNames& names,
                        Duration timeout) {
  if (moves.empty()) return absl::OkStatus();
  v1::GetStateRequest request;
  for (const v1::MoveState& move : moves) request.add_containers(move.container());
  Progress progress;
  const auto all_arrived = [&]() -> absl::StatusOr<bool> {
    TESSERA_ASSIGN_OR_RETURN(const auto state, mesh.Call<v1::GetStateResponse>(request));
    for (const v1::MoveState& move : moves) {
      const std::string name = NameOf(move.container(), names);
      progress.Show(absl::StrCat("Moving ", name, " to ", move.to()));
      absl::StatusOr<bool> arrived = HasArrived(state, move, name);
      if (!arrived.ok() || !*arrived) return arrived;
    }
    return true;
  };
  return WaitUntil(all_arrived, timeout,
                   absl::DeadlineExceededError(
                       "the move is still under way; follow it with `tessera status --watch`"));
}

absl::Status AwaitDrain(MeshClient& mesh, const std::string& worker, std::uint64_t incarnation,
                        Duration timeout) {
  Progress progress;
  std::uint32_t at_most = 0;
  const auto has_left = [&]() -> absl::StatusOr<bool> {
    TESSERA_ASSIGN_OR_RETURN(const v1::GetStateResponse state, mesh.GetSummary());
    const auto* leaving = Find(state.workers(), incarnation, &v1::WorkerState::incarnation);
    if (leaving == nullptr) return true;
    if (leaving->state() == "fenced") {
      return absl::AbortedError(
          worker + " was lost before it had drained; what it held is restored from its last save");
    }
    at_most = std::max(at_most, leaving->containers());
    progress.Show("Draining " + worker, at_most - leaving->containers(), at_most,
                  "containers" + HindranceOf(state));
    return false;
  };
  return WaitUntil(has_left, timeout,
                   absl::DeadlineExceededError(
                       worker + " is still draining; follow it with `tessera status --watch`"));
}

}  // namespace tessera::cli
