#include "gateway/sessions/workers.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gateway/sessions/messages.h"

namespace tessera::gateway {

Build::Build(const Interest::Options& options, const v1::Schema& schema, std::string identity)
    : schema(schema),
      identity(std::move(identity)),
      encoded_schema(EncodeSchema(schema, options.tick_hz)),
      interest(options, schema) {}

std::vector<WorkerId> Workers::OnGuide(const v1::GuideResponse& guide) {
  options_.tick_hz = guide.tick_hz();
  std::vector<WorkerId> gone;
  for (const auto& [id, worker] : workers_) {
    if (std::ranges::count(guide.workers(), Raw(id), &v1::LivingWorker::worker) == 0) {
      gone.push_back(id);
    }
  }
  for (const WorkerId id : gone) {
    OnClosed(id);
    workers_.erase(id);
    port_.HangUp(id);
  }
  for (const v1::LivingWorker& living : guide.workers()) {
    const WorkerId id{living.worker()};
    if (workers_.try_emplace(id, Worker{living.name(), living.seam_address()}).second) {
      port_.Dial(id, living.seam_address());
    }
  }
  return gone;
}

void Workers::OnOpened(WorkerId worker) {
  if (!workers_.contains(worker)) return;
  v1::ServeRequest greeting;
  *greeting.mutable_gateway() = identity_;
  greeting.set_worker(Raw(worker));
  port_.Send(worker, greeting);
}

std::shared_ptr<Build> Workers::BuildFor(const v1::Schema& schema) {
  std::string identity = absl::StrCat(options_.tick_hz, " ", schema.SerializeAsString());
  for (const std::shared_ptr<Build>& build : Builds()) {
    if (build->identity == identity) return build;
  }
  std::erase_if(builds_, [](const std::weak_ptr<Build>& build) { return build.expired(); });
  auto build = std::make_shared<Build>(options_, schema, std::move(identity));
  builds_.push_back(build);
  return build;
}

void Workers::OnSchema(WorkerId worker, const v1::Schema& schema) {
  const auto found = workers_.find(worker);
  if (found == workers_.end() || found->second.build != nullptr) return;
  found->second.build = BuildFor(schema);
  found->second.build->interest.OnWorkerOpened(worker, found->second.name);
  reached_.insert(std::ranges::lower_bound(reached_, worker), worker);
}

void Workers::OnClosed(WorkerId worker) {
  if (std::erase(reached_, worker) == 0) return;
  Worker& closed = workers_.at(worker);
  std::exchange(closed.build, nullptr)->interest.OnWorkerLost(worker);
  closed.outgoing.reset();
}

void Workers::Redial(WorkerId worker) {
  port_.HangUp(worker);
  port_.Dial(worker, workers_.at(worker).address);
}

std::shared_ptr<Build> Workers::BuildOf(WorkerId worker) const {
  const auto found = workers_.find(worker);
  return found == workers_.end() ? nullptr : found->second.build;
}

std::vector<std::shared_ptr<Build>> Workers::Builds() const {
  std::vector<std::shared_ptr<Build>> builds;
  for (const std::weak_ptr<Build>& known : builds_) {
    if (std::shared_ptr<Build> build = known.lock()) builds.push_back(std::move(build));
  }
  return builds;
}

v1::ServeRequest& Workers::Outgoing(Worker& worker) {
  return worker.outgoing ? *worker.outgoing : worker.outgoing.emplace();
}

v1::SessionOrders& Workers::OrdersFor(WorkerId worker) {
  return *Outgoing(workers_.at(worker)).mutable_sessions();
}

void Workers::GatherSubscriptions() {
  for (auto& [id, worker] : workers_) {
    if (worker.build == nullptr) continue;
    if (std::optional<v1::Subscriptions> news = worker.build->interest.TakeSubscriptions(id)) {
      *Outgoing(worker).mutable_subscriptions() = *std::move(news);
    }
  }
}

void Workers::Flush() {
  for (auto& [id, worker] : workers_) {
    if (const auto outgoing = std::exchange(worker.outgoing, std::nullopt)) {
      port_.Send(id, *outgoing);
    }
  }
}

}  // namespace tessera::gateway
