// Takes the median of each container's last three reports, so that one slow tick does not flash.

import type { Cost } from "./frame.ts";
import type { Layout } from "./layout.ts";

export type Load = Pick<Cost, "container" | "saturation">;

// A cell of a bounded grid keeps its number when the layout changes, and any other its name.
type Reports = Map<number | string, number>;

function median(first: number, second: number, third: number): number {
  return Math.max(Math.min(first, second), Math.min(Math.max(first, second), third));
}

export class SteadyLoads {
  private last: Reports | undefined;
  private beforeLast: Reports | undefined;

  observe(layout: Layout, loads: readonly Load[]): Load[] {
    const now: Reports = new Map();
    const { last = now, beforeLast = last } = this;
    [this.last, this.beforeLast] = [now, last];
    return loads.map(({ container, saturation }) => {
      const key = layout.placeOf(container)?.name ?? container;
      now.set(key, saturation);
      return {
        container,
        saturation: median(saturation, last.get(key) ?? 0, beforeLast.get(key) ?? 0),
      };
    });
  }
}
