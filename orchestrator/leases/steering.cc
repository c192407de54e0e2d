#include "orchestrator/leases/steering.h"

#include <algorithm>

#include "common/log.h"

namespace tessera::orchestrator {

Steering::Steering(const v1::WorldConfig& config, const store::Ledger& ledger,
                   const Geometry& geometry)
    : config_(config), ledger_(ledger), geometry_(geometry) {
  absl::btree_map<std::string, std::uint32_t> affinities = {{"", 0}};
  for (const v1::PlacementRule& rule : config.placements()) {
    const std::uint32_t affinity =
        affinities.try_emplace(rule.affinity(), affinities.size()).first->second;
    for (const std::string& name : rule.containers()) {
      if (const auto container = geometry.Find(name)) ruled_[*container] = {&rule, affinity};
    }
  }
}

bool Steering::IsPolicyOverruled() const {
  return !choices().policy().empty() && choices().replaced_policy() != file_policy();
}

const std::string& Steering::Policy() const {
  return choices().policy().empty() || IsPolicyOverruled() ? file_policy() : choices().policy();
}

void Steering::AddCommands(Commands& commands) const {
  if (!IsPolicyOverruled()) return;
  log::Info("planner.policy has changed, and replaces the policy that an operator chose",
            {{"policy", file_policy()}, {"chosen", choices().policy()}});
  commands.emplace_back(store::command::ChoosePolicy{});
}

const v1::PlacementRule& Steering::RuleOn(ContainerKey container) const {
  const auto found = ruled_.find(container);
  return found == ruled_.end() ? v1::PlacementRule::default_instance() : *found->second.rule;
}

const v1::OperatorPin* Steering::FindOperatorPin(const std::string& container) const {
  const auto& pins = choices().pins();
  const auto found = std::ranges::lower_bound(pins, container, {}, &v1::OperatorPin::container);
  return found != pins.end() && found->container() == container ? &*found : nullptr;
}

Steering::Pin Steering::PinOf(ContainerKey container) const {
  const std::string id = geometry_.IdOf(container);
  if (const v1::OperatorPin* pin = FindOperatorPin(id)) return {id, pin->worker()};
  return {id, RuleOn(container).pin(), /*from_file=*/true};
}

std::vector<Steering::Pin> Steering::Pins() const {
  std::vector<Pin> pins;
  for (const v1::OperatorPin& pin : choices().pins()) {
    pins.push_back({pin.container(), pin.worker()});
  }
  for (const auto& [container, ruled] : ruled_) {
    if (ruled.rule->pin().empty()) continue;
    if (const Pin pin = PinOf(container); pin.from_file) pins.push_back(pin);
  }
  return pins;
}

WorkerId Steering::WorkerNamed(const std::string& name) const {
  const v1::WorkerRecord* worker = ledger_.FindLiving(name);
  return worker == nullptr ? kNoWorker : WorkerId{worker->id()};
}

WorkerId Steering::PinnedTo(ContainerKey container) const {
  return WorkerNamed(PinOf(container).worker);
}

void Steering::Apply(planner::Fleet& fleet) const {
  for (const auto& [container, ruled] : ruled_) {
    const planner::Index index = fleet.IndexOf(container);
    if (index == planner::kNoIndex) continue;
    planner::Placement& placement = fleet.placements[index];
    placement.dedicated = ruled.rule->dedicated();
    placement.affinity = ruled.affinity;
    placement.pinned_to = WorkerNamed(ruled.rule->pin());
  }
  for (const v1::OperatorPin& pin : choices().pins()) {
    const planner::Index index = fleet.IndexOf(pin.container(), geometry_);
    if (index != planner::kNoIndex) fleet.placements[index].pinned_to = WorkerNamed(pin.worker());
  }
}

}  // namespace tessera::orchestrator
