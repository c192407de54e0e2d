// All about one worker.

import type { GetStateResponse, WorkerState } from "@proto/state";
import type { JSX } from "preact";

import { useHistory } from "../api/use_history.ts";
import type { Scene } from "../map/draw/scene.ts";
import type { Cost } from "../map/model/frame.ts";
import { TickChart } from "../overview/charts.tsx";
import { Decisions } from "../overview/decisions.tsx";
import { capitalised, count, duration, percent, tickTime } from "../ui/format.ts";
import { ContainerName } from "../ui/names.tsx";
import { Badge, Empty, Fact } from "../ui/parts.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { toneOfState } from "../ui/tone.ts";
import { DrainButton } from "./drain_button.tsx";
import { Panel, Section } from "./panel.tsx";

const MAX_HEAVIEST = 6;

function Heaviest({ name, scene: { layout, frame } }: { name: string; scene: Scene }): JSX.Element {
  const rows = frame.costs
    .filter(({ container }) => frame.ownerOf(container) === name)
    .sort((first, second) => second.saturation - first.saturation)
    .slice(0, MAX_HEAVIEST);
  const columns: Column<Cost>[] = [
    { title: "Container", cell: (cost) => <ContainerName name={layout.nameOf(cost.container)} /> },
    { title: "Entities", class: "number", cell: (cost) => count(cost.entities) },
    { title: "Saturation", class: "number", cell: (cost) => percent(cost.saturation) },
  ];
  return (
    <Table
      label="Containers"
      columns={columns}
      rows={rows}
      keyOf={(cost) => String(cost.container)}
      empty="None of its containers costs anything."
    />
  );
}

function Figures({ worker }: { worker: WorkerState }): JSX.Element {
  return (
    <dl class="figures">
      <Fact label="Load">{percent(worker.load)}</Fact>
      <Fact label="Tick time">{tickTime(worker.tickMs)}</Fact>
      <Fact label="Containers">{count(worker.containers)}</Fact>
      <Fact label="Entities">{count(Number(worker.entities))}</Fact>
      <Fact label="Players">{count(worker.players)}</Fact>
      <Fact label="Last save">{duration(worker.saveAgeSeconds)} ago</Fact>
    </dl>
  );
}

export function WorkerPanel({
  name,
  mesh,
  scene,
}: {
  name: string;
  mesh: GetStateResponse;
  scene: Scene;
}): JSX.Element {
  const history = useHistory();
  const worker = mesh.workers.find(({ id }) => id === name);
  if (worker === undefined) {
    return (
      <Panel kind="Worker" name={name}>
        <Empty>It is not in the mesh.</Empty>
      </Panel>
    );
  }
  return (
    <Panel kind="Worker" name={name}>
      <section aria-label="State">
        <div class="standing">
          <Badge tone={toneOfState(worker.state)}>{capitalised(worker.state)}</Badge>
          {worker.atCapacity && <Badge tone="danger">At capacity</Badge>}
          <p class="muted">
            Process {worker.pid}, {worker.httpAddress}
          </p>
        </div>
        <div class="buttons">
          <DrainButton mesh={mesh} worker={worker} />
        </div>
      </section>
      <Section title="Cost">
        <Figures worker={worker} />
        <TickChart history={history} workers={[name]} budgetMs={mesh.tickPeriodMs} />
      </Section>
      <Section title="Heaviest containers">
        <Heaviest name={name} scene={scene} />
      </Section>
      <Section title="Decisions">
        <Decisions worker={name} />
      </Section>
    </Panel>
  );
}
