#include "worker/players/line.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/vectors.h"
#include "worker/players/characters.h"

namespace tessera::worker {
namespace {

std::uint64_t PassageTickOf(const Resident& character) {
  return character.traits().has_teleport() ? 0 : SessionOf(character).passage().tick();
}

bool IsCurrent(const v1::Outlook& outlook, const Resident& character, double view_radius) {
  const v1::Session& session = SessionOf(character);
  return outlook.has_position() == session.has_viewpoint() &&
         ToVec3(outlook.position()) == ToVec3(session.viewpoint()) &&
         outlook.scope() == Raw(ScopeOf(character.container())) &&
         outlook.view_radius() == view_radius && outlook.budget() == session.settings().budget() &&
         outlook.passage_tick() == PassageTickOf(character);
}

v1::Outlook OutlookOf(const Resident& character, double view_radius) {
  const v1::Session& session = SessionOf(character);
  v1::Outlook outlook;
  if (session.has_viewpoint()) *outlook.mutable_position() = session.viewpoint();
  outlook.set_scope(Raw(ScopeOf(character.container())));
  outlook.set_view_radius(view_radius);
  outlook.set_budget(session.settings().budget());
  outlook.set_passage_tick(PassageTickOf(character));
  return outlook;
}

}  // namespace

bool Line::Take(v1::SessionOrders& orders) {
  for (v1::Offer& offer : *orders.mutable_offers()) {
    // A gateway that asks has lost track, so it is told everything again.
    told_.erase(offer.link());
    offers[offer.link()] = std::move(offer);
  }
  for (const std::uint64_t link : orders.withdrawn()) offers.erase(link);
  std::ranges::move(*orders.mutable_commands(), std::back_inserter(commands));
  std::ranges::move(*orders.mutable_disowned(), std::back_inserter(disowned));
  std::ranges::move(*orders.mutable_warmed(), std::back_inserter(warmed));
  return offers.size() <= kMaxOffers;
}

v1::SessionReport& Line::ReportOn(std::uint64_t link) {
  v1::SessionReport*& report = report_of_[link];
  if (report == nullptr) {
    report = reports_.add_reports();
    report->set_link(link);
  }
  return *report;
}

void Line::Update(const Resident& character, double view_radius, const v1::Possession& possession,
                  Tick tick) {
  const v1::Session& session = SessionOf(character);
  const std::uint64_t link = session.link();
  const Hops hops = character.table->hops()[character.row];
  Told& told = told_[link];
  const bool is_new = told.hops != hops || told.generation != session.lineage().generation();
  if (is_new) {
    told = {.hops = hops, .generation = session.lineage().generation()};
    v1::Stay& stay = *ReportOn(link).mutable_stay();
    stay.set_character(Raw(character.id()));
    stay.set_hops(hops);
    *stay.mutable_lineage() = session.lineage();
  }
  told.tick = tick;
  told.container = character.container();
  if (told.last_sequence != session.last_sequence()) {
    v1::SessionReport& report = ReportOn(link);
    for (const v1::RejectedCommand& rejected : session.rejected()) {
      if (rejected.sequence() > told.last_sequence) *report.add_rejected() = rejected;
    }
    report.set_last_sequence(told.last_sequence = session.last_sequence());
  }
  if (is_new || !IsCurrent(told.outlook, character, view_radius)) {
    *ReportOn(link).mutable_outlook() = told.outlook = OutlookOf(character, view_radius);
  }
  if (is_new || told.possession.entity() != possession.entity() ||
      told.possession.record() != possession.record()) {
    *ReportOn(link).mutable_possession() = told.possession = possession;
  }
}

std::optional<ContainerKey> Line::ContainerOf(std::uint64_t link) const {
  const auto found = told_.find(link);
  return found == told_.end() ? std::nullopt : std::optional(found->second.container);
}

void Line::End(std::uint64_t link, const v1::Ending& ending) {
  *ReportOn(link).mutable_ending() = ending;
  told_.erase(link);
}

void Line::Counter(const v1::Offer& offer, std::uint64_t ordinal) {
  v1::Counteroffer& counteroffer = *reports_.add_counteroffers();
  counteroffer.set_link(offer.link());
  counteroffer.set_offered(offer.ordinal());
  counteroffer.set_ordinal(ordinal);
}

v1::SessionReports Line::TakeReports(Tick tick) {
  std::vector<std::uint64_t> departed;
  for (const auto& [link, told] : told_) {
    if (told.tick != tick) departed.push_back(link);
  }
  std::ranges::sort(departed);
  for (const std::uint64_t link : departed) {
    told_.erase(link);
    ReportOn(link).set_departed(true);
  }
  report_of_.clear();
  return std::exchange(reports_, {});
}

}  // namespace tessera::worker
