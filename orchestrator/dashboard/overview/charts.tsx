// Tick time and imbalance over the last minutes.

import type { GetStateResponse } from "@proto/state";
import type { JSX } from "preact";

import { useStore } from "../../../common/web/store.ts";
import { workerLooks } from "../../../common/web/worker_looks.ts";
import type { History } from "../api/history.ts";
import { useHistory } from "../api/use_history.ts";
import { adjust, view } from "../app/navigation.tsx";
import { CHART_MINUTES } from "../app/view.ts";
import { Chart } from "../ui/chart.tsx";
import { Choice } from "../ui/choice.tsx";
import { compareNames, milliseconds, ratio } from "../ui/format.ts";
import { Card } from "../ui/parts.tsx";

// More lines than this would show nothing, so a large fleet has only its slowest.
const MAX_LINES = 32;
// Not one of the workers'.
const NEUTRAL_COLOUR = "#7d8aa3";

export function TickChart(props: {
  history: History;
  workers: string[];
  budgetMs: number;
}): JSX.Element {
  const { history, budgetMs } = props;
  const series = props.workers.map((name) => ({
    label: name,
    ...workerLooks.of(name),
    // A tick time of 0 stands for no report.
    values: history.unixMs
      .map((_, at) => history.workers.get(name)?.tickMs[at] ?? 0)
      .map((ms) => (ms === 0 ? null : ms)),
  }));
  return (
    <Chart
      label="Tick time over time"
      unixMs={history.unixMs}
      series={series}
      format={milliseconds}
      range={[0, 0.1]}
      limit={{ value: budgetMs, label: "Budget" }}
    />
  );
}

function slowestWorkers({ workers }: History): string[] {
  const peaks = [...workers].map(([name, { tickMs }]) => ({
    name,
    peak: Math.max(...tickMs.map(Number)),
  }));
  peaks.sort((first, second) => second.peak - first.peak);
  return peaks
    .slice(0, MAX_LINES)
    .map(({ name }) => name)
    .sort(compareNames);
}

export function Charts({ mesh }: { mesh: GetStateResponse }): JSX.Element {
  const history = useHistory();
  const span = (
    <Choice<number>
      label="Time shown"
      options={CHART_MINUTES}
      value={useStore(view).minutes}
      describe={(minutes) => `${minutes} min`}
      onChange={(minutes) => adjust({ minutes })}
    />
  );
  // The ratio is at least 1, and 0 stands for a mesh with no load.
  const values = history.imbalance.map((value) => (value < 1 ? null : value));
  const title =
    history.workers.size > MAX_LINES ? `Tick time of the slowest ${MAX_LINES}` : "Tick time";
  return (
    <>
      <Card title={title} span={8} aside={span}>
        <TickChart
          history={history}
          workers={slowestWorkers(history)}
          budgetMs={mesh.tickPeriodMs}
        />
      </Card>
      <Card title="Imbalance" span={4}>
        <Chart
          label="Imbalance over time"
          unixMs={history.unixMs}
          series={[
            {
              label: "Busiest worker over the mean",
              colour: NEUTRAL_COLOUR,
              pattern: "plain",
              values,
            },
          ]}
          format={ratio}
          range={[1, 1.25]}
        />
      </Card>
    </>
  );
}
