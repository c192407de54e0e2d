// The mesh's headline figures.

import type { GetStateResponse, WorkerState } from "@proto/state";
import type { JSX } from "preact";

import { count, duration, milliseconds, percent, plural, ratio, tickTime } from "../ui/format.ts";
import { type Tone, toneOfLoad } from "../ui/tone.ts";
import { oldestSave, toneOfSaveAge } from "./saves.ts";

function Tile(props: { label: string; value: string; note: string; tone?: Tone }): JSX.Element {
  const alarming = props.tone === "warning" || props.tone === "danger";
  return (
    <div class={`card tile ${alarming ? props.tone : "plain"}`}>
      <dt>{props.label}</dt>
      <dd class="tile-value">{props.value}</dd>
      <dd class="muted">{props.note}</dd>
    </div>
  );
}

export function Tiles({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  const { workers, gateways } = mesh;
  const sum = (figure: (worker: WorkerState) => number): number =>
    workers.reduce((total, worker) => total + figure(worker), 0);
  const ready = sum(({ state }) => Number(state === "ready"));
  const slowestMs = Math.max(0, ...workers.map(({ tickMs }) => tickMs));
  const budgetShare = slowestMs / mesh.tickPeriodMs;
  const clients = gateways.reduce((total, gateway) => total + gateway.clients, 0);
  const saveAge = oldestSave(mesh)?.saveAgeSeconds;
  const orDash = (value: string): string => (workers.length === 0 ? "–" : value);
  return (
    <dl class="tiles span-12">
      <Tile
        label="Workers ready"
        value={ready === workers.length ? count(ready) : `${ready} of ${workers.length}`}
        note={`for ${plural(mesh.containers, "container")}`}
        tone={ready === 0 || ready < workers.length ? "warning" : "plain"}
      />
      <Tile
        label="Slowest tick"
        value={tickTime(slowestMs)}
        note={`${percent(budgetShare)} of ${milliseconds(mesh.tickPeriodMs)}`}
        tone={toneOfLoad(budgetShare)}
      />
      <Tile label="Imbalance" value={orDash(ratio(mesh.imbalance))} note="busiest over mean" />
      <Tile
        label="Entities"
        value={count(sum(({ entities }) => Number(entities)))}
        note={`${plural(
          sum(({ players }) => players),
          "player",
        )}, ${plural(
          sum(({ bots }) => bots),
          "bot",
        )}`}
      />
      <Tile
        label="Clients"
        value={count(clients)}
        note={`on ${plural(gateways.length, "gateway")}`}
      />
      <Tile
        label="Oldest save"
        value={orDash(duration(saveAge ?? 0))}
        note="what a crash would undo"
        tone={toneOfSaveAge(mesh, saveAge ?? 0)}
      />
    </dl>
  );
}
