// The holds, pins and quarantines that are in force, each with the way to end it.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";

import { useAction } from "../api/action.ts";
import { release, unpin } from "../api/deeds.ts";
import { nameIn } from "../api/methods.ts";
import { duration } from "../ui/format.ts";
import { ContainerName } from "../ui/names.tsx";
import { Card, Refusal } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";

interface Rule {
  readonly container: string;
  /** Tells it from the container's other rules. */
  readonly maker: string;
  readonly text: string;
  /** Absent if an operator cannot end it. */
  readonly undo?: "Release" | "Unpin";
}

function rulesOf({ quarantined, pins, holds }: GetStateResponse): Rule[] {
  const rules = [
    ...quarantined.map((container): Rule => ({
      container,
      maker: "quarantine",
      text: "Quarantined",
      undo: "Release",
    })),
    ...pins.map(({ container, worker, fromFile }): Rule => ({
      container,
      maker: `pin ${worker}`,
      text: `Pinned to ${worker}${fromFile ? " by the world file" : ""}`,
      undo: fromFile ? undefined : "Unpin",
    })),
    ...holds.map(({ container, worker, seconds }): Rule => ({
      container,
      maker: `hold ${worker}`,
      text: `Held by ${worker === "" ? "an operator" : worker} for ${duration(seconds)}`,
      undo: worker === "" ? "Release" : undefined,
    })),
  ];
  return rules.sort(
    (first, second) => Number(first.undo === undefined) - Number(second.undo === undefined),
  );
}

export function Rules({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  const action = useAction();
  const undoButton = ({ container, undo }: Rule) => {
    const name = nameIn(mesh.names, container);
    const run = (): void => action.run(() => (undo === "Unpin" ? unpin : release)(name));
    return (
      undo !== undefined && (
        <button type="button" aria-label={`${undo} ${name}`} onClick={run}>
          {undo}
        </button>
      )
    );
  };
  return (
    <Card title="Holds and pins" span={6}>
      <Refusal text={action.refusal} />
      <Table
        label="Table of holds and pins"
        columns={[
          {
            title: "Container",
            cell: ({ container }) => <ContainerName name={nameIn(mesh.names, container)} />,
          },
          { title: "Rule", class: "prose", cell: ({ text }) => text },
          { title: "Actions", class: "number", cell: undoButton },
        ]}
        rows={rulesOf(mesh)}
        keyOf={({ container, maker }) => `${maker} ${container}`}
        empty="Nothing is held or pinned. Choose a container on the map to do that."
      />
    </Card>
  );
}
