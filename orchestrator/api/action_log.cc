#include "orchestrator/api/action_log.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <ranges>
#include <utility>
#include <vector>

#include "common/ids.h"
#include "common/log.h"
#include "common/status.h"

namespace tessera::orchestrator {
namespace {

constexpr std::size_t kMaxTextBytes = 512;
constexpr std::uint32_t kDefaultActions = 100;
// Calls without a credential take at most one place in this many from real actions.
constexpr std::size_t kStrangersShare = 5;
constexpr Duration kWarningPause = std::chrono::seconds(1);
constexpr std::array kCredentialNames = {"none", "session", "token"};

// It ends between two characters of UTF-8.
std::string CutShort(const std::string& text) {
  if (text.size() <= kMaxTextBytes) return text;
  std::size_t end = kMaxTextBytes;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0) == 0x80) --end;
  return text.substr(0, end);
}

const char* HeadlineOf(const absl::Status& outcome) {
  if (absl::IsCancelled(outcome)) return "an operator acted, and the outcome is unknown";
  return outcome.ok() ? "an operator acted" : "an operator's action failed";
}

void Keep(v1::OperatorAction action, std::size_t most, std::deque<v1::OperatorAction>& actions) {
  if (actions.size() == most) actions.pop_front();
  actions.push_back(std::move(action));
}

}  // namespace

void ActionLog::Record(const Caller& caller, const std::string& method, const std::string& request,
                       const absl::Status& outcome, WallTime now) {
  v1::OperatorAction action;
  action.set_unix_ms(ToUnixMs(now));
  action.set_method(method);
  action.set_request(CutShort(request));
  action.set_credential(kCredentialNames[Raw(caller.credential)]);
  action.set_peer(caller.peer);
  action.set_stated_name(caller.stated_name);
  // The core sees an action through after its caller has gone.
  const bool abandoned = absl::IsCancelled(outcome);
  action.set_outcome(abandoned ? "UNKNOWN" : absl::StatusCodeToString(outcome.code()));
  action.set_error(abandoned ? "the call ended early, and the action may yet have taken effect"
                             : CutShort(MessageOf(outcome)));

  const absl::MutexLock lock(&mutex_);
  action.set_sequence(++last_sequence_);
  if (caller.credential == Credential::kNone && !outcome.ok()) {
    Warn(action, now);
    return Keep(std::move(action), kMaxStrangersActions, strangers_actions_);
  }
  log::Info(HeadlineOf(outcome), {{"method", action.method()},
                                  {"request", action.request()},
                                  {"credential", action.credential()},
                                  {"peer", action.peer()},
                                  {"stated_name", action.stated_name()},
                                  {"outcome", action.outcome()},
                                  {"error", action.error()}});
  Keep(std::move(action), kMaxActions, actions_);
}

void ActionLog::Warn(const v1::OperatorAction& action, WallTime now) {
  if (std::chrono::abs(now - last_warning_) < kWarningPause) {
    ++unwarned_;
    return;
  }
  last_warning_ = now;
  log::Warning("an action without a credential was refused",
               {{"method", action.method()},
                {"peer", action.peer()},
                {"stated_name", action.stated_name()},
                {"others_not_logged", std::exchange(unwarned_, 0)}});
}

v1::ListActionsResponse ActionLog::List(const v1::ListActionsRequest& request) const {
  const absl::MutexLock lock(&mutex_);
  const std::size_t limit = request.limit() > 0 ? request.limit() : kDefaultActions;
  const std::size_t reserved = std::min(limit / kStrangersShare, strangers_actions_.size());
  std::vector<const v1::OperatorAction*> chosen;
  const auto fill_to = [&](std::size_t size, const std::deque<v1::OperatorAction>& actions) {
    for (const v1::OperatorAction& action : std::views::reverse(actions)) {
      if (chosen.size() < size) chosen.push_back(&action);
    }
  };
  fill_to(limit - reserved, actions_);
  fill_to(limit, strangers_actions_);
  std::ranges::sort(chosen, std::greater(), &v1::OperatorAction::sequence);
  v1::ListActionsResponse response;
  for (const v1::OperatorAction* action : chosen) *response.add_actions() = *action;
  return response;
}

}  // namespace tessera::orchestrator
