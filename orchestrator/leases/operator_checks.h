// What operators' actions have in common: finding what a request names, and answering it.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "common/status.h"
#include "orchestrator/leases/operator_actions.h"

namespace tessera::orchestrator {

// Their errors are worded for the operator.
absl::StatusOr<ContainerKey> FindContainer(const Core& core, const std::string& id);
absl::StatusOr<WorkerId> FindWorker(const Core& core, const std::string& name);
absl::Status CheckRunning(const Core& core);

// Commits the commands, and then replies with what `respond` makes.
template <typename Response>
void CommitAndReply(Core& core, Commands commands, Reply<Response> reply,
                    std::function<absl::StatusOr<Response>()> respond) {
  const auto done = [reply = std::move(reply),
                     respond = std::move(respond)](const absl::Status& status) {
    if (status.ok()) return reply(respond());
    reply(absl::UnavailableError("the store failed: " + MessageOf(status)));
  };
  core.Commit(std::move(commands), done);
}

}  // namespace tessera::orchestrator
