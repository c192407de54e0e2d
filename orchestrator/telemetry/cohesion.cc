#include "orchestrator/telemetry/cohesion.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

namespace tessera::telemetry {
namespace {

std::vector<std::string> WithoutRepeats(const std::vector<std::string>& texts) {
  absl::flat_hash_set<std::string_view> seen;
  std::vector<std::string> distinct;
  for (const std::string& text : texts) {
    if (seen.insert(text).second) distinct.push_back(text);
  }
  return distinct;
}

std::vector<CohesionEntry> MergeGroups(std::span<const Document* const> documents) {
  std::map<std::uint32_t, CohesionEntry> by_group;
  for (const Document* document : documents) {
    for (const CohesionRow& row : document->cohesion) {
      CohesionEntry& entry = by_group[row.group];
      entry.group = row.group;
      entry.members += row.members;
      std::ranges::copy(row.containers, std::back_inserter(entry.containers));
      entry.workers.push_back(document->worker);
    }
  }
  std::vector<CohesionEntry> groups;
  for (auto& [group, entry] : by_group) {
    entry.containers = WithoutRepeats(entry.containers);
    entry.workers = WithoutRepeats(entry.workers);
    entry.split = entry.workers.size() > 1;
    groups.push_back(std::move(entry));
  }
  return groups;
}

CohesionEntry EntryOf(const PortalLinkRow& link, const std::string& worker) {
  const bool waiting = !link.wait.empty() && link.wait != "None";
  return {
      .label = absl::StrCat("portal ", link.portal, " ", link.id),
      .detail = waiting ? absl::StrCat(link.state, ", waiting: ", link.wait) : link.state,
      .containers = WithoutRepeats(link.containers),
      .workers = {worker},
      .split = link.split,
  };
}

}  // namespace

std::vector<CohesionEntry> MergeCohesion(std::span<const Document* const> documents) {
  std::vector<CohesionEntry> links;
  for (const Document* document : documents) {
    for (const PortalLinkRow& link : document->portal_links) {
      links.push_back(EntryOf(link, document->worker));
    }
  }
  std::ranges::sort(links, {},
                    [](const CohesionEntry& link) { return std::tie(link.label, link.workers); });

  std::vector<CohesionEntry> entries = MergeGroups(documents);
  std::ranges::move(links, std::back_inserter(entries));
  return entries;
}

}  // namespace tessera::telemetry
