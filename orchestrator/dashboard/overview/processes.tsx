// The tables of workers and gateways.

import type { GatewayState, GetStateResponse, WorkerState } from "@proto/state";
import type { JSX } from "preact";

import { DrainButton } from "../panels/drain_button.tsx";
import { capitalised, count, duration, milliseconds, percent, tickTime } from "../ui/format.ts";
import { WorkerName } from "../ui/names.tsx";
import { Badge, Card, Meter } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { toneOfState } from "../ui/tone.ts";
import { toneOfSaveAge } from "./saves.ts";

function State({
  state,
  atCapacity = false,
}: {
  state: string;
  atCapacity?: boolean;
}): JSX.Element {
  if (state === "ready" && atCapacity) return <Badge tone="danger">At capacity</Badge>;
  return <Badge tone={toneOfState(state)}>{capitalised(state)}</Badge>;
}

function workerColumns(mesh: GetStateResponse): Column<WorkerState>[] {
  const budgetUsed = ({ id, tickMs }: WorkerState) => (
    <span class="metered">
      <span>{tickTime(tickMs)}</span>
      <Meter share={tickMs / mesh.tickPeriodMs} label={`Share of its budget that ${id} uses`} />
    </span>
  );
  const saved = ({ saveAgeSeconds }: WorkerState) => (
    <span class={`toned ${toneOfSaveAge(mesh, saveAgeSeconds)}`}>
      {duration(saveAgeSeconds)} ago
    </span>
  );
  return [
    { title: "Worker", cell: ({ id }) => <WorkerName name={id} /> },
    {
      title: "State",
      cell: ({ state, atCapacity }) => <State state={state} atCapacity={atCapacity} />,
    },
    { title: `Tick time, of ${milliseconds(mesh.tickPeriodMs)}`, class: "wide", cell: budgetUsed },
    { title: "Load", class: "number minor", cell: ({ load }) => percent(load) },
    { title: "Containers", class: "number minor", cell: ({ containers }) => count(containers) },
    { title: "Entities", class: "number minor", cell: ({ entities }) => count(Number(entities)) },
    { title: "Players", class: "number minor", cell: ({ players }) => count(players) },
    { title: "Saved", class: "number minor", cell: saved },
    {
      title: "Actions",
      class: "number minor",
      cell: (worker) => <DrainButton mesh={mesh} worker={worker} />,
    },
  ];
}

export function Workers({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  return (
    <Card title="Workers" span={12}>
      <Table
        label="Table of workers"
        columns={workerColumns(mesh)}
        rows={mesh.workers}
        keyOf={({ id }) => id}
        empty="No worker has joined, so nothing is simulated."
      />
    </Card>
  );
}

const GATEWAY_COLUMNS: Column<GatewayState>[] = [
  { title: "Gateway", cell: ({ id }) => id },
  { title: "State", cell: ({ state }) => <State state={state} /> },
  {
    title: "Clients connect to",
    class: "minor",
    cell: ({ clientUrl }) => <code>{clientUrl}</code>,
  },
  { title: "Clients", class: "number", cell: ({ clients }) => count(clients) },
  { title: "Up for", class: "number", cell: ({ uptimeSeconds }) => duration(uptimeSeconds) },
];

export function Gateways({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  return (
    <Card
      title="Gateways"
      span={8}
      aside={mesh.gateways.length > 0 && <a href="/play">Play in the browser</a>}
    >
      <Table
        label="Table of gateways"
        columns={GATEWAY_COLUMNS}
        rows={mesh.gateways}
        keyOf={({ id }) => id}
        empty="No gateway has joined, so players cannot connect."
      />
    </Card>
  );
}
