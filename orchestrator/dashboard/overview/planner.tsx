// The planner's verdict and decisions, and the ways to steer it.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { sentence } from "../ui/format.ts";
import { Badge, Card } from "../ui/parts.tsx";
import { Decisions } from "./decisions.tsx";
import { PolicyDialog, RebalanceDialog } from "./planner_dialogs.tsx";

export function Planner({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  const [dialog, setDialog] = useState<"policy" | "rebalance" | undefined>(undefined);
  const onClose = (): void => setDialog(undefined);
  const buttons = (
    <>
      <Badge tone="accent">Policy: {mesh.policy}</Badge>
      <div class="buttons">
        <button type="button" onClick={() => setDialog("rebalance")}>
          Rebalance…
        </button>
        <button type="button" onClick={() => setDialog("policy")}>
          Change policy…
        </button>
      </div>
    </>
  );
  return (
    <Card title="Planner" span={8} aside={buttons}>
      <p class="verdict">{sentence(mesh.plannerVerdict)}</p>
      <Decisions />
      {dialog === "policy" && <PolicyDialog mesh={mesh} onClose={onClose} />}
      {dialog === "rebalance" && <RebalanceDialog mesh={mesh} onClose={onClose} />}
    </Card>
  );
}
