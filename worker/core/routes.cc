#include "worker/core/routes.h"

#include <algorithm>
#include <utility>

#include "common/geometry/keys.h"
#include "common/log.h"

namespace tessera::worker {
namespace {

// About a minute.
constexpr std::uint64_t kSweepsOfAWatch = 240;

}  // namespace

const v1::Route& Routes::Watch(ContainerKey container) {
  const auto [entry, is_new] = routes_.try_emplace(container);
  if (is_new) report_.add_watch(Raw(container));
  entry->second.used_in = sweeps_;
  return entry->second.route;
}

const v1::Route* Routes::Find(ContainerKey container) const {
  const auto found = routes_.find(container);
  return found == routes_.end() ? nullptr : &found->second.route;
}

void Routes::OnRoute(const v1::Route& route) {
  const auto found = routes_.find(ContainerKey{route.container()});
  if (found != routes_.end()) found->second.route = route;
}

void Routes::Want(ContainerKey container, bool here) {
  if (!IsOnDemand(container)) return;
  Watch(container);
  Wish& wish = wants_[container];
  wish.used_in = sweeps_;
  const bool has_become_here = here && !std::exchange(wish.here, true);
  if (wish.reported) {
    if (has_become_here) ReportWant(container, here);
  } else if (reported_wants_ < max_wants_) {
    ++reported_wants_;
    wish.reported = true;
    ReportWant(container, wish.here);
  } else if (!std::exchange(warned_, true)) {
    log::Warning("this worker wants too many containers; the rest stay idle until there is room",
                 {{"most", max_wants_}});
  }
}

void Routes::ReportWant(ContainerKey container, bool here) {
  v1::Want& want = *report_.add_wanted();
  want.set_container(Raw(container));
  want.set_here(here);
}

void Routes::Sweep() {
  absl::erase_if(wants_, [&](const auto& entry) {
    if (entry.second.used_in == sweeps_) return false;
    if (entry.second.reported) report_.add_unwanted(Raw(entry.first));
    return true;
  });
  if (++sweeps_ % kSweepsOfAWatch != 0) return;
  // The authored containers are too few to matter.
  absl::erase_if(routes_, [&](const auto& entry) {
    const bool lapsed = sweeps_ - entry.second.used_in > kSweepsOfAWatch &&
                        TypeOf(entry.first) != ContainerType::kAuthored;
    if (lapsed) report_.add_unwatch(Raw(entry.first));
    return lapsed;
  });
  std::ranges::sort(*report_.mutable_unwatch());
}

void Routes::Report(v1::Report& report) {
  reported_wants_ -= report_.unwanted_size();
  report.MergeFrom(report_);
  report_.Clear();
}

void Routes::RepeatReports() {
  reported_wants_ -= report_.unwanted_size();
  report_.Clear();
  for (const auto& [container, watched] : routes_) report_.add_watch(Raw(container));
  std::ranges::sort(*report_.mutable_watch());
  for (const auto& [container, wish] : wants_) {
    if (wish.reported) ReportWant(container, wish.here);
  }
}

}  // namespace tessera::worker
