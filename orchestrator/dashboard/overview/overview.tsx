// The overview: the mesh's health, and what the planner makes of it.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";

import { Alerts } from "./alerts.tsx";
import { Charts } from "./charts.tsx";
import { Diagnostics } from "./diagnostics.tsx";
import { OperatorActions } from "./operator_actions.tsx";
import { Planner } from "./planner.tsx";
import { Gateways, Workers } from "./processes.tsx";
import { Rules } from "./rules.tsx";
import { Leader, Saves, Scaling } from "./summaries.tsx";
import { Tiles } from "./tiles.tsx";

export function Overview({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  return (
    <div class="cards">
      <h1 class="unseen">Overview of {mesh.world}</h1>
      <Alerts mesh={mesh} />
      <Tiles mesh={mesh} />
      <Charts mesh={mesh} />
      <Workers mesh={mesh} />
      <Planner mesh={mesh} />
      <div class="stack span-4">
        <Scaling mesh={mesh} />
        <Saves mesh={mesh} />
      </div>
      <Gateways mesh={mesh} />
      <Leader mesh={mesh} />
      <Rules mesh={mesh} />
      <OperatorActions />
      <Diagnostics />
    </div>
  );
}
