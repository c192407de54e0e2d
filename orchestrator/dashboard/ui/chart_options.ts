// How a chart of time looks, as uPlot's options.

import type uPlot from "uplot";

import type { Look, Pattern } from "../../../common/web/worker_looks.ts";
import type { Theme } from "../app/theme.ts";
import { clockTime } from "./format.ts";

export interface Series extends Look {
  readonly label: string;
  readonly values: readonly (number | null)[];
}

export interface ChartShape {
  readonly series: readonly Series[];
  readonly format: (value: number) => string;
  /** The foot of the axis, and the least that its top may be. */
  readonly range: readonly [number, number];
  /** Drawn as a line once the values come near it. */
  readonly limit?: { readonly value: number; readonly label: string };
}

const DASHES: Record<Pattern, number[]> = {
  plain: [],
  rising: [8, 4],
  falling: [4, 4],
  dotted: [1, 3],
};
const TIME_STEPS_SECONDS = [5, 10, 15, 30, 60, 120, 300, 600];
const HEADROOM = 1.15;
const NEAR_LIMIT = 0.4;
// A longer silence between two samples breaks the line.
const GAP_SECONDS = 6;

function withoutIdleZeros(label: string): string {
  return label.replace(/\.\d+/, (fraction) => fraction.replace(/\.?0*$/, ""));
}

function lineOf({ label, colour, pattern }: Series, alone: boolean): uPlot.Series {
  return {
    label,
    stroke: colour,
    width: 1.5,
    dash: DASHES[pattern].map((length) => length * devicePixelRatio),
    fill: alone ? `${colour}22` : undefined,
    points: { show: false },
  };
}

function drawLimit(plot: uPlot, { limit }: ChartShape, theme: Theme): void {
  if (limit === undefined || limit.value > (plot.scales.y?.max ?? 0)) return;
  const { ctx: context, bbox } = plot;
  const y = Math.round(plot.valToPos(limit.value, "y", true));
  context.save();
  context.fillStyle = theme.danger;
  context.fillRect(bbox.left, y, bbox.width, devicePixelRatio);
  context.font = `${11 * devicePixelRatio}px ${theme.font}`;
  context.textAlign = "left";
  context.textBaseline = "bottom";
  context.fillText(limit.label, bbox.left + 4 * devicePixelRatio, y - 2 * devicePixelRatio);
  context.restore();
}

function rangeOf({ range: [foot, least], limit }: ChartShape, highest: number): [number, number] {
  const ceiling = limit !== undefined && highest > limit.value * NEAR_LIMIT ? limit.value : least;
  return [foot, foot + (Math.max(highest, ceiling) - foot) * HEADROOM];
}

export function chartOptions(
  shape: ChartShape,
  theme: Theme,
): Omit<uPlot.Options, "width" | "height"> {
  const axis = {
    stroke: theme.muted,
    font: `11px ${theme.font}`,
    grid: { stroke: theme.line, width: 1 },
    ticks: { show: false },
  };
  const timeLabels = (_: uPlot, ticks: number[], _axis: number, _space: number, step: number) =>
    ticks.map((tick) => clockTime(tick * 1000).slice(0, step < 60 ? 8 : 5));
  return {
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, sync: { key: "time" } },
    padding: [8, 12, 0, 0],
    scales: { y: { range: (_, _lowest, highest) => rangeOf(shape, highest) } },
    axes: [
      { ...axis, size: 26, space: 64, incrs: TIME_STEPS_SECONDS, values: timeLabels },
      {
        ...axis,
        size: 54,
        space: 30,
        values: (_, ticks) => ticks.map(shape.format).map(withoutIdleZeros),
      },
    ],
    series: [{}, ...shape.series.map((series) => lineOf(series, shape.series.length === 1))],
    hooks: { draw: [(plot) => drawLimit(plot, shape, theme)] },
  };
}

/** uPlot's columns, with a null sample in each gap. */
export function chartData(unixMs: readonly number[], series: readonly Series[]): uPlot.AlignedData {
  const seconds = unixMs.map((time) => time / 1000);
  const followsGap = (at: number): boolean =>
    (seconds[at] ?? 0) - (seconds[at - 1] ?? Infinity) > GAP_SECONDS;
  return [
    seconds.flatMap((time, at) => (followsGap(at) ? [time - 1, time] : time)),
    ...series.map(({ values }) =>
      values.flatMap((value, at) => (followsGap(at) ? [null, value] : value)),
    ),
  ];
}
