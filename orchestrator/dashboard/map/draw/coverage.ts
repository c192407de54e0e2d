// Which container is uppermost at each pixel.
//
// A canvas without a GPU takes far longer than a frame for 100,000 rectangles, and these loops do
// not. Seams, labels and clicks all read the result, so they agree whatever the containers' shapes.

import type { Pixel, Projection, Spot } from "../camera.ts";
import type { Layout } from "../model/layout.ts";
import type { Slice } from "../model/slice.ts";

/** How large a container is on the screen, in its narrower direction. */
export const Room = { tiny: 0, bordered: 1 } as const;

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
  /** A Room for each container that is on the screen. */
  rooms = new Uint8Array(0);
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
    for (const container of slice.order) {
      const left = projection.screenX(bounds[container * 4] ?? 0);
      const right = projection.screenX(bounds[container * 4 + 1] ?? 0);
      if (right < 0 || left >= this.width) continue;
      const bottom = projection.screenY(bounds[container * 4 + 2] ?? 0);
      const top = projection.screenY(bounds[container * 4 + 3] ?? 0);
      if (bottom < 0 || top >= this.height) continue;
      const narrower = Math.min(right - left, bottom - top);
      this.rooms[container] = narrower >= BORDERED_PIXELS ? Room.bordered : Room.tiny;
      if (narrower >= LABELLED_PIXELS) this.roomy.push(container);
      const outline = container >= grid.count && narrower > 2 ? outlines.get(container) : undefined;
      const firstRow = Math.max(snap(top), 0);
      const endRow = Math.min(Math.max(snap(bottom), firstRow + 1), this.height);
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
    if (this.rooms.length !== count + 1) this.rooms = new Uint8Array(count + 1);
    this.containers.fill(count);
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
    const { containers, width } = this;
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
