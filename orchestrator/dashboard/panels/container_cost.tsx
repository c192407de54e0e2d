// What a container costs now, and what it has cost.

import type { JSX } from "preact";

import { call } from "../api/client.ts";
import { usePoll } from "../api/polling.ts";
import { componentColour } from "../map/draw/scales.ts";
import { COMPONENTS, type Frame } from "../map/model/frame.ts";
import { silentWorkers } from "../map/model/silence.ts";
import { Chart } from "../ui/chart.tsx";
import type { Series } from "../ui/chart_options.ts";
import { bytesPerSecond, capitalised, count, milliseconds, percent } from "../ui/format.ts";
import { Fact } from "../ui/parts.tsx";

export function ContainerCost({
  frame,
  container,
}: {
  frame: Frame;
  container: number;
}): JSX.Element {
  const cost = frame.costOf(container);
  const owner = frame.ownerOf(container);
  if (cost === undefined && (owner === undefined || silentWorkers(frame).includes(owner))) {
    return <p class="muted">Unknown: no worker has reported on it lately.</p>;
  }
  if (cost === undefined) return <p class="muted">Its owner reports no entities and no cost.</p>;
  return (
    <dl class="figures">
      <Fact label="Saturation">{percent(cost.saturation)}</Fact>
      <Fact label="Tick time">{milliseconds(cost.tickMs)}</Fact>
      <Fact label="Entities">{count(cost.entities)}</Fact>
      <Fact label="Players">{count(cost.players)}</Fact>
      <Fact label="Replication">{bytesPerSecond(cost.bytesOut)}</Fact>
      <Fact label="Gateway">{bytesPerSecond(cost.gatewayBytes)}</Fact>
    </dl>
  );
}

async function getLoads(container: string): Promise<{ unixMs: number[]; series: Series[] }> {
  const past = await call("GetContainerHistory", { container });
  const series = COMPONENTS.map((name, component): Series => ({
    label: capitalised(name),
    colour: componentColour(component),
    pattern: "plain",
    values: past[`${name}Load`],
  }));
  return { unixMs: past.unixMs.map(Number), series };
}

export function ContainerHistory({ name }: { name: string }): JSX.Element | null {
  const { value } = usePoll(() => getLoads(name), 2000);
  if (value === undefined) return null;
  return <Chart label="Load over time" {...value} format={percent} range={[0, 0.001]} />;
}
