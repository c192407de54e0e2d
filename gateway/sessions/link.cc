#include "gateway/sessions/link.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/vectors.h"
#include "gateway/sessions/screen.h"

namespace tessera::gateway {
namespace {

constexpr Duration kLongestWaitForView = std::chrono::seconds(1);

}  // namespace

Link::Link(std::uint64_t number, const Ticket& ticket, const Hello& hello, std::string new_ticket,
           Workers& workers, CoreStats& stats, Trail& trail, Instant now)
    : number_(number),
      role_(ticket.role),
      new_ticket_(std::move(new_ticket)),
      workers_(workers),
      stats_(stats),
      trail_(trail),
      search_(number, ticket, hello, workers, now),
      commands_(hello.settled, hello.sent),
      generation_(hello.generation),
      generation_told_(hello.generation),
      settled_told_(hello.settled) {}

Link::~Link() {
  if (is_attached()) build_->interest.RemoveViewer(viewer_);
}

std::optional<Closure> Link::OnCommands(std::span<const SentCommand> commands, Instant now) {
  if (!is_attached()) return Closure{CloseReason::kMalformed, "a command came before the welcome"};
  for (const SentCommand& sent : commands) {
    if (sent.sequence != commands_.received() + unscreened_.size() + 1 || is_logging_out()) {
      return Closure{CloseReason::kMalformed, "a command is out of sequence"};
    }
    if (sent.sequence > settled_told_ + kMaxUnsettledCommands) {
      return Closure{CloseReason::kFlood,
                     absl::StrCat("more than ", kMaxUnsettledCommands, " commands are unsettled")};
    }
    unscreened_.push_back({sent.type, std::string(sent.record)});
    is_logging_out_ = !sent.type;
    ++stats_.commands;
    if (sent.sequence > commands_.settled()) trail_.OnCommand(sent.sequence, TypeNameOf(sent), now);
  }
  return std::nullopt;
}

void Link::ScreenCommands(Instant now) {
  Screen screen(*build_, {character_, role_, viewer_}, now);
  for (; !unscreened_.empty(); unscreened_.pop_front()) {
    auto& [type, record] = unscreened_.front();
    const SentCommand sent{commands_.received() + 1, type, record};
    v1::Command command;
    command.set_logout(!type);
    // One that is settled already goes no further, and costs nothing.
    if (type && sent.sequence > commands_.settled()) {
      Rejection reason = screen.Check(sent);
      const bool may_come_into_view = reason == Rejection::kNotInView &&
                                      now < view_awaited_until_ &&
                                      !build_->interest.IsFilled(viewer_);
      if (may_come_into_view) return;
      if (reason == Rejection::kNone) reason = screen.Charge(sent);
      command.set_rejection(Raw(reason));
      if (reason == Rejection::kNone) {
        command.set_type(*type);
        command.set_record(std::move(record));
      }
    }
    commands_.Add(std::move(command));
  }
}

std::string_view Link::TypeNameOf(const SentCommand& command) const {
  if (!command.type) return "logout";
  const auto& types = build_->schema.commands();
  if (std::cmp_greater_equal(*command.type, types.size())) return "";
  return types[static_cast<int>(*command.type)].name();
}

// An older generation is believed only when no worker is known to have the character.
bool Link::IsLater(const v1::Stay& stay) const {
  const std::uint64_t generation = stay.lineage().generation();
  if (generation == generation_) return stay.hops() >= hops_.value_or(0);
  return generation > generation_ || worker_ == kNoWorker;
}

void Link::Attach(std::shared_ptr<Build> build, const v1::Stay& stay, Instant now) {
  build_ = std::move(build);
  viewer_ = build_->interest.AddViewer();
  character_ = EntityId{stay.character()};
  if (search_.is_login()) generation_ = generation_told_ = stay.lineage().generation();
  ++(search_.is_login() ? stats_.logins : stats_.resumes);
  if (!search_.is_login()) view_awaited_until_ = now + kLongestWaitForView;
  trail_.OnAttached(now);
  welcome_ = Encode(Welcome{search_.session(), generation_told_, character_, new_ticket_,
                            build_->encoded_schema});
}

void Link::MoveTo(WorkerId worker, const v1::Stay& stay, Instant now) {
  const v1::Lineage& lineage = stay.lineage();
  if (lineage.generation() != generation_) {
    const bool is_whole = lineage.previous() == generation_ &&
                          (hops_ ? *hops_ < lineage.whole_below_hops() : lineage.sealed());
    // Of a resumed session, another gateway may have sent commands to a generation since lost.
    if (!is_whole || !hops_) commands_.Doubt();
    if (!is_whole) {
      news_.RollBack();
      ++stats_.rollbacks;
      trail_.OnRolledBack(now);
    }
  }
  worker_ = worker;
  generation_ = lineage.generation();
  hops_ = stay.hops();
  commands_.Rewind();
  search_.End();
}

void Link::Settle(const v1::SessionReport& report, Instant now) {
  const std::uint64_t before = commands_.settled();
  commands_.Settle(report.last_sequence());
  for (const v1::RejectedCommand& rejected : report.rejected()) {
    if (rejected.sequence() <= before || rejected.sequence() > commands_.settled()) continue;
    const auto reason = static_cast<Rejection>(rejected.reason());
    news_.Reject(rejected.sequence(), reason);
    ++stats_.rejections[std::min(reason, GameRejection(0))];
    trail_.OnRejected(rejected.sequence(), reason, now);
  }
  trail_.OnSettled(commands_.settled(), now);
  if (commands_.settled() > before) news_.Settle(commands_.settled());
  // Until then, a client that resumes elsewhere must have its commands doubted there too.
  if (generation_told_ != generation_ && !commands_.is_in_doubt()) {
    news_.SetGeneration(generation_told_ = generation_);
  }
}

void Link::Look(const v1::Outlook& outlook) {
  ViewSettings settings{.scope = ScopeKey{outlook.scope()},
                        .radius = outlook.view_radius(),
                        .budget = outlook.budget()};
  if (outlook.has_position()) settings.viewpoint = ToVec3(outlook.position());
  build_->interest.Configure(viewer_, settings);
  passage_tick_ = outlook.passage_tick();
}

void Link::ReportIfWarmed() {
  if (passage_tick_ == 0 || worker_ == kNoWorker || !build_->interest.IsFilled(viewer_)) return;
  v1::Warmed& warmed = *workers_.OrdersFor(worker_).add_warmed();
  warmed.set_link(number_);
  warmed.set_character(Raw(character_));
  warmed.set_passage_tick(std::exchange(passage_tick_, 0));
}

std::optional<Closure> Link::OnReport(WorkerId worker, const v1::SessionReport& report,
                                      Instant now) {
  if (report.has_stay() && IsLater(report.stay())) {
    if (!is_attached()) Attach(workers_.BuildOf(worker), report.stay(), now);
    MoveTo(worker, report.stay(), now);
    if (workers_.BuildOf(worker) != build_) return Closure{CloseReason::kSchemaChanged};
  }
  if (!report.events().empty() && workers_.BuildOf(worker) == build_) {
    for (const v1::SessionEvent& event : report.events()) {
      if (!news_.Tell(event)) ++stats_.events_dropped;
    }
  }
  if (worker == worker_) {
    Settle(report, now);
    if (report.has_outlook()) Look(report.outlook());
    if (report.has_possession()) news_.Possess(report.possession());
    if (report.departed()) {
      worker_ = kNoWorker;
      search_.Begin(now, /*handed_over=*/true);
    }
  }
  if (!report.has_ending()) return std::nullopt;
  Closure closure{static_cast<CloseReason>(report.ending().reason())};
  closure.code = report.ending().code();
  return closure;
}

void Link::OnWorkerLost(WorkerId worker, Instant now) {
  if (worker != worker_) return;
  worker_ = kNoWorker;
  search_.Begin(now, /*handed_over=*/false);
}

void Link::Advance(Instant now) {
  if (!unscreened_.empty()) ScreenCommands(now);
  if (worker_ == kNoWorker) return search_.Advance(now);
  if (!commands_.has_more()) return;
  v1::Commands& commands = *workers_.OrdersFor(worker_).add_commands();
  commands.set_link(number_);
  commands.set_character(Raw(character_));
  commands.set_hops(hops_.value_or(0));
  stats_.commands_resent += commands_.Forward(commands);
  for (const v1::Command& command : commands.commands())
    trail_.OnForwarded(command.sequence(), now);
}

void Link::Release(CloseReason reason) {
  search_.End();
  if (worker_ == kNoWorker) return;
  v1::Disowning& disowning = *workers_.OrdersFor(worker_).add_disowned();
  disowning.set_link(number_);
  disowning.set_character(Raw(character_));
  disowning.set_patient(reason >= CloseReason::kGatewayDraining);
}

bool Link::WriteFrame(std::string& frame, bool with_view) {
  if (!is_attached()) return false;
  const bool has_news = !news_.empty();
  news_.BeginFrame(frame);
  settled_told_ = commands_.settled();
  const std::size_t head_size = frame.size();
  if (with_view) {
    build_->interest.AppendView(viewer_, frame);
    ReportIfWarmed();
  }
  return has_news || frame.size() > head_size;
}

}  // namespace tessera::gateway
