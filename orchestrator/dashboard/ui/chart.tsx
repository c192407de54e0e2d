// A chart of the last minutes, with a legend that reads out the values under the pointer.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";

import { useStore } from "../../../common/web/store.ts";
import { view } from "../app/navigation.tsx";
import { theme } from "../app/theme.ts";
import { chartData, chartOptions, type ChartShape } from "./chart_options.ts";
import { clockTime } from "./format.ts";
import { Swatch } from "./names.tsx";

interface ChartProps extends ChartShape {
  readonly label: string;
  readonly unixMs: readonly number[];
}

// A young mesh's chart is not mostly blank: it spans what there is, and at least this.
const MIN_SPAN_SECONDS = 30;

function Legend({ chart, plot }: { chart: ChartProps; plot: uPlot | undefined }): JSX.Element {
  const [pointed, setPointed] = useState<number | undefined>(undefined);
  useLayoutEffect(() => {
    if (plot === undefined) return;
    plot.hooks.setCursor = [() => setPointed(plot.cursor.idx ?? undefined)];
  }, [plot]);
  const time = pointed === undefined ? undefined : plot?.data[0][pointed];
  return (
    <ul class="chart-legend">
      {chart.series.map((series, place) => {
        const value =
          pointed === undefined ? series.values.at(-1) : plot?.data[place + 1]?.[pointed];
        return (
          <li key={series.label}>
            <Swatch colour={series.colour} pattern={series.pattern} />
            {series.label} <b>{typeof value === "number" ? chart.format(value) : "–"}</b>
          </li>
        );
      })}
      {time !== undefined && <li class="chart-time">{clockTime(time * 1000)}</li>}
    </ul>
  );
}

export function Chart(props: ChartProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<uPlot | undefined>(undefined);
  const colours = useStore(theme);
  const { minutes } = useStore(view);
  const looks = props.series.map(({ label, colour, pattern }) => label + colour + pattern).join();

  useLayoutEffect(() => {
    const element = frame.current;
    if (element === null) return;
    const measure = () => ({ width: element.clientWidth, height: element.clientHeight });
    const made = new uPlot({ ...chartOptions(props, colours), ...measure() }, undefined, element);
    const observer = new ResizeObserver(() => made.setSize(measure()));
    observer.observe(element);
    setPlot(made);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [looks, colours, props.limit?.value]);

  useLayoutEffect(() => {
    if (plot?.series.length !== props.series.length + 1) return;
    const max = (props.unixMs.at(-1) ?? Date.now()) / 1000;
    const known = max - (props.unixMs[0] ?? Infinity) / 1000;
    const span = Math.min(minutes * 60, Math.max(known, MIN_SPAN_SECONDS));
    plot.batch(() => {
      plot.setData(chartData(props.unixMs, props.series), false);
      plot.setScale("x", { min: max - span, max });
    });
  }, [plot, props.unixMs, minutes]);

  return (
    <figure class="chart" aria-label={props.label}>
      <div class="chart-frame" ref={frame} />
      <Legend chart={props} plot={plot} />
    </figure>
  );
}
