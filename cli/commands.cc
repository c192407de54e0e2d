#include "cli/commands.h"

#include "cli/about.h"
#include "cli/audit.h"
#include "cli/character.h"
#include "cli/containers.h"
#include "cli/dashboard.h"
#include "cli/diagnostics.h"
#include "cli/explain.h"
#include "cli/history.h"
#include "cli/init.h"
#include "cli/placement.h"
#include "cli/plan.h"
#include "cli/players.h"
#include "cli/record.h"
#include "cli/status.h"
#include "cli/steering.h"
#include "cli/stop.h"
#include "cli/store.h"
#include "cli/up.h"
#include "cli/world.h"

namespace tessera::cli {

std::unique_ptr<Subcommand> MakeCommands() {
  auto root = std::make_unique<Subcommand>("tessera", "Runs and operates a Tessera mesh");
  root->Example("tessera up", "Run the example world on this machine");
  root->Example("tessera status", "Look at it from another terminal");
  root->Example("tessera init my-game", "Begin a game of your own");

  root->BeginSection("Run a world");
  AddInitCommand(*root);
  AddCheckCommand(*root);
  AddUpCommand(*root);
  AddStopCommand(*root);

  root->BeginSection("Look at it");
  AddStatusCommand(*root);
  AddDashboardCommand(*root);
  AddExplainCommand(*root);
  AddHistoryCommands(*root);
  AddEventsCommand(*root);
  AddDiagnosticsCommand(*root);
  AddAuditCommand(*root);

  root->BeginSection("Steer it");
  AddPlacementCommands(*root);
  AddSteeringCommands(*root);
  AddContainerCommands(*root);

  root->BeginSection("Players");
  AddPlayerCommands(*root);

  root->BeginSection("Saves and traces");
  Subcommand& save = root->Add("save", "Read, back up or restore the saved world");
  AddSaveCommands(save);
  AddCharacterCommand(save);
  Subcommand& plan = root->Add("plan", "Record a trace, or try the planner on one");
  AddRecordCommand(plan);
  AddReplayCommand(plan);

  root->BeginSection("This command");
  AddAboutCommands(*root);
  return root;
}

}  // namespace tessera::cli
