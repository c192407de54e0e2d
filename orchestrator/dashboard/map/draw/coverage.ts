// Which container is uppermost at each pixel.
//
// A canvas without a GPU takes far longer than a frame for 100,000 rectangles, and these loops do
// not. Seams, labels and clicks all read the result, so they agree whatever the containers' shapes.

import type { Pixel, Projection, Spot } from "../camera.ts";
import type { Layout } from "../model/layout.ts";
import type { Slice } from "../model/slice.ts";

/** A container that is tiny on the screen has no border, and a cell has a fainter one than a box. */
export const Border = { none: 0, cell: 1, box: 2 } as const;

const BORDERED_PIXELS = 7;
const LABELLED_PIXELS = 14;
// Below this width, a loop is quicker than a call of fill().
const NARROW_PIXELS = 24;

export class Coverage {
  width = 0;
  height = 0;
  /** Stands for no container. */
  nowhere = 0;
  /** Row by row. */
  containers = new Int32Array(0);
  /** 1 for each row that may differ from the one above it. */
  changes = new Uint8Array(0);
  /** A Border for each container that is on the screen. */
  borders = new Uint8Array(0);
  /** Those on the screen that are large enough to be named, the uppermost last. */
  roomy: number[] = [];

  at({ x, y }: Pixel): number | undefined {
    if (x < 0 || x >= this.width) return undefined;
    const container = this.containers[Math.floor(y) * this.width + Math.floor(x)];
    return container === this.nowhere ? undefined : container;
  }

  cover(layout: Layout, slice: Slice, projection: Projection): void {
    this.clear(layout.count, projection);
    const { bounds, outlines, grid } = layout;
    // The projection is written out, since this loop is most of a frame.
    const { scale } = projection;
    const corner = projection.spotAt({ x: 0, y: 0 });
    for (const container of slice.order) {
      const left = ((bounds[container * 4] ?? 0) - corner.x) * scale;
      const right = ((bounds[container * 4 + 1] ?? 0) - corner.x) * scale;
      if (right < 0 || left >= this.width) continue;
      const bottom = (corner.z - (bounds[container * 4 + 2] ?? 0)) * scale;
      const top = (corner.z - (bounds[container * 4 + 3] ?? 0)) * scale;
      if (bottom < 0 || top >= this.height) continue;
      const narrower = Math.min(right - left, bottom - top);
      this.borders[container] =
        narrower < BORDERED_PIXELS ? Border.none : borderOf(layout, container);
      if (narrower >= LABELLED_PIXELS) this.roomy.push(container);
      const outline = container >= grid.count && narrower > 2 ? outlines.get(container) : undefined;
      const firstRow = Math.max(snap(top), 0) | 0;
      const endRow = Math.min(Math.max(snap(bottom), firstRow + 1), this.height) | 0;
      if (outline === undefined) this.fillRows(container, firstRow, endRow, left, right);
      else this.fillOutline(container, firstRow, endRow, outline, projection);
    }
  }

  private clear(count: number, { size }: Projection): void {
    this.width = size.width;
    this.height = size.height;
    this.nowhere = count;
    const pixels = size.width * size.height;
    if (this.containers.length !== pixels) this.containers = new Int32Array(pixels);
    if (this.borders.length !== count + 1) this.borders = new Uint8Array(count + 1);
    this.containers.fill(count);
    this.changes = new Uint8Array(size.height + 1);
    this.changes[0] = 1;
    this.roomy = [];
  }

  // However small a container is, it gets a pixel.
  private fillRows(
    container: number,
    first: number,
    end: number,
    left: number,
    right: number,
  ): void {
    const { containers, changes, width } = this;
    changes[first] = 1;
    changes[end] = 1;
    const from = Math.max(snap(left), 0) | 0;
    const to = Math.min(Math.max(snap(right), from + 1), width) | 0;
    for (let start = (first * width) | 0; start < end * width; start += width) {
      if (to - from >= NARROW_PIXELS) containers.fill(container, start + from, start + to);
      else
        for (let pixel = start + from; pixel < start + to; pixel++) containers[pixel] = container;
    }
  }

  private fillOutline(
    container: number,
    first: number,
    end: number,
    outline: readonly Spot[],
    projection: Projection,
  ): void {
    const corners = outline.map((spot) => projection.pixelOf(spot));
    for (let row = first; row < end; row++) {
      const { left, right } = spanAt(corners, row + 0.5);
      if (right > 0 && left < this.width) this.fillRows(container, row, row + 1, left, right);
    }
  }
}

function borderOf(layout: Layout, container: number): number {
  return (layout.placeOf(container)?.kind ?? "cell") === "cell" ? Border.cell : Border.box;
}

// Neighbours work out their common edge with different rounding errors. The odd threshold keeps
// round coordinates, which are the usual ones, from falling on both sides of it.
function snap(position: number): number {
  return Math.floor(position + 0.4987);
}

/** Where a horizontal line enters and leaves a convex polygon. */
function spanAt(corners: readonly Pixel[], y: number): { left: number; right: number } {
  const span = { left: Infinity, right: -Infinity };
  let from = corners.at(-1);
  for (const to of corners) {
    if (from !== undefined && from.y <= y !== to.y <= y) {
      const x = from.x + ((to.x - from.x) * (y - from.y)) / (to.y - from.y);
      span.left = Math.min(span.left, x);
      span.right = Math.max(span.right, x);
    }
    from = to;
  }
  return span;
}
