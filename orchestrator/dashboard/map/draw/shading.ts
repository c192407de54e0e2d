// Turns a coverage into pixels: fills, patterns, containers' borders, and seams between workers.

import { type Colour, mix } from "../../ui/colour.ts";
import { Border, type Coverage } from "./coverage.ts";
import type { Fills } from "./fills.ts";

export interface Inks {
  /** Borders and patterns are the fill with a little of this. */
  readonly contrast: Colour;
  /** Without one, seams are drawn as other borders are. */
  readonly seam: Colour | undefined;
}

const TILE = 8;
const CELL_BORDER_SHARE = 0.1;
const BOX_BORDER_SHARE = 0.4;
const PATTERN_SHARE = 0.25;

// In the order of PATTERNS, and then CROSSED.
const PATTERN_RULES: readonly ((x: number, y: number) => boolean)[] = [
  () => false,
  (x, y) => (x + y) % TILE === 0,
  (x, y) => x === y,
  (x, y) => x < 2 && y < 2,
  (x, y) => x === y || (x + y) % TILE === 0,
];
const PATTERN_TILES = Uint8Array.from(
  PATTERN_RULES.flatMap((isInked) =>
    Array.from({ length: TILE * TILE }, (_, at) =>
      Number(isInked(at % TILE, Math.floor(at / TILE))),
    ),
  ),
);

/** Returns whether the row has any pattern. */
function fillRow(
  pixels: Int32Array,
  coverage: Coverage,
  fills: Fills,
  inks: Inks,
  y: number,
): boolean {
  const { containers, width } = coverage;
  const { colours, patterns } = fills;
  const start = y * width;
  let patterned = 0;
  for (let x = 0; x < width; x++) {
    const container = containers[start + x] ?? 0;
    const colour = colours[container] ?? 0;
    const pattern = patterns[container] ?? 0;
    patterned |= pattern;
    const inked =
      pattern !== 0 && PATTERN_TILES[(pattern * TILE + (y % TILE)) * TILE + (x % TILE)] === 1;
    pixels[start + x] = inked ? mix(colour, inks.contrast, PATTERN_SHARE) : colour;
  }
  return patterned !== 0;
}

/** Draws the edges that the pixels from `start` to `end` have with those `step` before them. */
function drawEdges(
  pixels: Int32Array,
  { containers, borders }: Coverage,
  { colours, owners }: Fills,
  { contrast, seam }: Inks,
  [start, end, step]: readonly [number, number, number],
): void {
  for (let pixel = start; pixel < end; pixel++) {
    const here = containers[pixel] ?? 0;
    const before = containers[pixel - step] ?? 0;
    if (here === before) continue;
    const owner = owners[here];
    const neighbour = owners[before];
    const border = Math.max(borders[here] ?? 0, borders[before] ?? 0);
    if (owner !== neighbour && seam !== undefined && owner !== 0 && neighbour !== 0) {
      pixels[pixel] = seam;
      if (border !== Border.none) pixels[pixel - step] = seam;
    } else if (border !== Border.none && pixels[pixel] !== seam) {
      const share = border === Border.box ? BOX_BORDER_SHARE : CELL_BORDER_SHARE;
      pixels[pixel] = mix(colours[here] ?? 0, contrast, share);
    }
  }
}

export function shade(pixels: Int32Array, coverage: Coverage, fills: Fills, inks: Inks): void {
  const { width, height, changes } = coverage;
  // Most rows are like the one above, and are copied from this.
  const lastRow = new Int32Array(width);
  let patterned = false;
  for (let y = 0; y < height; y++) {
    const start = y * width;
    if (changes[y] === 0 && !patterned) {
      pixels.set(lastRow, start);
      continue;
    }
    patterned = fillRow(pixels, coverage, fills, inks, y);
    drawEdges(pixels, coverage, fills, inks, [start + 1, start + width, 1]);
    lastRow.set(pixels.subarray(start, start + width));
    if (y > 0 && changes[y] === 1)
      drawEdges(pixels, coverage, fills, inks, [start, start + width, width]);
  }
}
