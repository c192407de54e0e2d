#include "cli/arguments/subcommand.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "orchestrator/store/sql/store_record.h"

namespace tessera::cli {

std::string Parameter::Usage() const {
  return placeholder.empty() ? name : absl::StrCat(name, " ", placeholder);
}

Parameter& Parameter::Required() {
  required = true;
  return *this;
}

Parameter& Parameter::Optional() {
  required = false;
  return *this;
}

Parameter& Parameter::Offers(Offer what) {
  offer = what;
  return *this;
}

Parameter& Parameter::Offers(std::vector<std::string> fixed_words) {
  words = std::move(fixed_words);
  return *this;
}

Parameter& Parameter::Short(std::string letter) {
  short_name = std::move(letter);
  return *this;
}

Subcommand::Subcommand(std::string name, std::string summary, const Subcommand* parent)
    : name_(std::move(name)), summary_(std::move(summary)), parent_(parent) {}

Subcommand& Subcommand::Add(std::string name, std::string summary) {
  Subcommand& child = children_.emplace_back(std::move(name), std::move(summary), this);
  child.section_ = next_section_;
  return child;
}

void Subcommand::BeginSection(std::string heading) { next_section_ = std::move(heading); }

Parameter& Subcommand::Option(const std::string& usage, Reader reader, std::string help) {
  const std::pair<std::string, std::string> words = absl::StrSplit(usage, ' ');
  return parameters_.emplace_back(Parameter{.name = words.first,
                                            .placeholder = words.second,
                                            .help = std::move(help),
                                            .reader = std::move(reader)});
}

Parameter& Subcommand::Flag(std::string name, bool& target, std::string help) {
  return parameters_.emplace_back(
      Parameter{.name = std::move(name), .help = std::move(help), .flag = &target});
}

Parameter& Subcommand::Positional(std::string name, Reader reader, std::string help) {
  return parameters_.emplace_back(Parameter{.name = std::move(name),
                                            .help = std::move(help),
                                            .reader = std::move(reader),
                                            .required = true});
}

Subcommand& Subcommand::TakesDataFolder() {
  Option("--data DIR", Text(context_.mesh.data_folder),
         absl::StrCat("The mesh's data folder; ", kDefaultDataFolder, " by default"))
      .Offers(Offer::kFolders);
  return *this;
}

Subcommand& Subcommand::TakesMesh() {
  TakesDataFolder();
  Option("--orchestrator HOST:PORT,...", List(context_.mesh.orchestrators),
         "A mesh elsewhere, whose token is in TESSERA_TOKEN");
  return *this;
}

Subcommand& Subcommand::TakesStore() {
  if (const char* url = std::getenv(store::kStoreVariable)) context_.store_url = url;
  Option("--store URL", Text(context_.store_url),
         "The store; by default TESSERA_STORE, or else world.db in the data folder")
      .Offers(Offer::kFiles);
  return *this;
}

Subcommand& Subcommand::TakesTimeout() {
  Option("--timeout SECONDS", Seconds(context_.timeout_seconds),
         absl::StrCat("How long to wait for the outcome; ", Context::kDefaultTimeoutSeconds,
                      " by default"));
  return *this;
}

Subcommand& Subcommand::Example(std::string line, std::string effect) {
  examples_.push_back({std::move(line), std::move(effect)});
  return *this;
}

void Subcommand::Runs(Action action) {
  Flag("--json", context_.console.json, "Print JSON, for scripts");
  action_ = std::move(action);
}

std::string Subcommand::Path() const {
  return parent_ == nullptr ? name_ : absl::StrCat(parent_->Path(), " ", name_);
}

Subcommand* Subcommand::FindChild(const std::string& name) {
  const auto found = std::ranges::find(children_, name, &Subcommand::name);
  return found == children_.end() ? nullptr : &*found;
}

const Parameter* Subcommand::FindOption(const std::string& name) const {
  const auto found = std::ranges::find_if(parameters_, [&](const Parameter& parameter) {
    return name.starts_with('-') && (parameter.name == name || parameter.short_name == name);
  });
  return found == parameters_.end() ? nullptr : &*found;
}

}  // namespace tessera::cli
