// Finds, for each worker on the screen, the place that is deepest inside its region.

import type { Projection, Spot } from "../camera.ts";
import type { Coverage } from "./coverage.ts";

const SAMPLE_PIXELS = 12;

/** How many steps each sample is from one with another owner, or from the screen's edge. */
function depthsOf(samples: Uint16Array, columns: number): Uint16Array {
  const depths = new Uint16Array(samples.length).fill(0xffff);
  const relax = (at: number, direction: number): void => {
    const column = at % columns;
    let least = column === 0 || column === columns - 1 ? 0 : 0xfffe;
    for (const step of [1, columns - 1, columns, columns + 1]) {
      const other = at - step * direction;
      least = Math.min(least, samples[other] === samples[at] ? (depths[other] ?? 0) : 0);
    }
    depths[at] = Math.min(depths[at] ?? 0, least + 1);
  };
  for (let at = 0; at < samples.length; at++) relax(at, 1);
  for (let at = samples.length - 1; at >= 0; at--) relax(at, -1);
  return depths;
}

/** By the numbers in `owners`, as in Frame. */
export function findHeartlands(
  coverage: Coverage,
  owners: Uint16Array,
  projection: Projection,
): Map<number, Spot> {
  const columns = Math.floor(coverage.width / SAMPLE_PIXELS);
  const pixelOf = (at: number) => ({
    x: ((at % columns) + 0.5) * SAMPLE_PIXELS,
    y: (Math.floor(at / columns) + 0.5) * SAMPLE_PIXELS,
  });
  const samples = new Uint16Array(columns * Math.floor(coverage.height / SAMPLE_PIXELS)).map(
    (_, at) => owners[coverage.at(pixelOf(at)) ?? coverage.nowhere] ?? 0,
  );
  const deepest = new Map<number, { depth: number; ties: number[] }>();
  depthsOf(samples, columns).forEach((depth, at) => {
    const owner = samples[at] ?? 0;
    const best = deepest.get(owner);
    if (depth === best?.depth) best.ties.push(at);
    else if (owner !== 0 && depth > (best?.depth ?? 0)) deepest.set(owner, { depth, ties: [at] });
  });
  const heartlands = new Map<number, Spot>();
  for (const [owner, { ties }] of deepest) {
    heartlands.set(owner, projection.spotAt(pixelOf(ties[ties.length >> 1] ?? 0)));
  }
  return heartlands;
}
