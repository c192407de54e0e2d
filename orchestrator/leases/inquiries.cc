#include "orchestrator/leases/inquiries.h"

#include <algorithm>
#include <utility>

namespace tessera::orchestrator {
namespace {

using diagnostics::Role;

void AddProcess(Role role, const std::string& name, std::optional<v1::DiagnosticSnapshot> snapshot,
                v1::GetDiagnosticsResponse& response) {
  v1::ProcessDiagnostics& process = *response.add_processes();
  process.set_name(name);
  process.set_role(std::string(NameOf(role)));
  if (snapshot) *process.mutable_snapshot() = *std::move(snapshot);
}

}  // namespace

void Inquiries::Start(bool verbose, Instant now, Done done) {
  if (open_.size() == kMaxOpen) {
    done(absl::ResourceExhaustedError("too many calls are waiting for diagnostics"));
    return;
  }
  mesh_.diagnostics().set_verbose(verbose);
  Inquiry& inquiry = open_.emplace_back(Inquiry{++last_number_, now + kPatience, std::move(done)});
  v1::AttendResponse message;
  message.mutable_diagnostics()->set_verbose(verbose);
  message.mutable_diagnostics()->set_inquiry(inquiry.number);
  for (const auto& [worker, record] : mesh_.ledger().workers()) {
    if (record.fenced()) continue;
    inquiry.workers.try_emplace(record.name());
    mesh_.roster().Send(worker, message);
  }
  for (const Guide::Gateway* gateway : guide_.Gateways()) {
    inquiry.gateways.try_emplace(gateway->heartbeat.gateway().name());
  }
  guide_.Order(message.diagnostics());
}

void Inquiries::OnAnswer(WorkerId worker, const v1::DiagnosticsAnswer& answer) {
  Take(&Inquiry::workers, mesh_.NameOf(worker), answer);
}

void Inquiries::Take(Snapshots Inquiry::* group, const std::string& name,
                     const v1::DiagnosticsAnswer& answer) {
  for (Inquiry& inquiry : open_) {
    const auto asked = (inquiry.*group).find(name);
    if (asked == (inquiry.*group).end() || answer.inquiry() < inquiry.number) continue;
    asked->second = answer.snapshot();
  }
}

void Inquiries::Review(Instant now) {
  for (const auto& [name, answer] : guide_.TakeAnswers()) Take(&Inquiry::gateways, name, answer);
  const auto has_answered = [](const auto& entry) { return entry.second.has_value(); };
  for (auto inquiry = open_.begin(); inquiry != open_.end();) {
    const bool is_complete = std::ranges::all_of(inquiry->workers, has_answered) &&
                             std::ranges::all_of(inquiry->gateways, has_answered);
    if (!is_complete && now < inquiry->deadline) {
      ++inquiry;
      continue;
    }
    inquiry->done(Conclude(*inquiry));
    inquiry = open_.erase(inquiry);
  }
}

v1::GetDiagnosticsResponse Inquiries::Conclude(Inquiry& inquiry) const {
  v1::GetDiagnosticsResponse response;
  response.set_verbose(mesh_.diagnostics().verbose());
  AddProcess(Role::kOrchestrator, "orchestrator", mesh_.diagnostics().Snapshot(), response);
  for (auto& [name, snapshot] : inquiry.workers) {
    AddProcess(Role::kWorker, name, std::move(snapshot), response);
  }
  for (auto& [name, snapshot] : inquiry.gateways) {
    AddProcess(Role::kGateway, name, std::move(snapshot), response);
  }
  return response;
}

}  // namespace tessera::orchestrator
