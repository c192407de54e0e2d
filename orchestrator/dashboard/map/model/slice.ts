// The containers of one scope at one height, in the order in which they are painted.

import type { Extent } from "../camera.ts";
import type { Layout } from "./layout.ts";

export class Slice {
  /** The largest first, so that what is nested shows. Of a stack, the one nearest y = 0 is last. */
  readonly order: Uint32Array;
  /** Of the whole scope, at any height. Undefined if it has no containers. */
  readonly extent: Extent | undefined;
  readonly lowest: number = Infinity;
  readonly highest: number = -Infinity;
  private readonly included: Uint8Array;

  constructor(
    layout: Layout,
    scope: string,
    readonly height: number | undefined,
  ) {
    const { bounds, heights, areas } = layout;
    const extent = { minX: Infinity, maxX: -Infinity, minZ: Infinity, maxZ: -Infinity };
    const order: number[] = [];
    this.included = new Uint8Array(layout.count);
    for (let container = 0; container < layout.count; container++) {
      if (layout.scopeOf(container) !== scope) continue;
      extent.minX = Math.min(extent.minX, bounds[container * 4] ?? 0);
      extent.maxX = Math.max(extent.maxX, bounds[container * 4 + 1] ?? 0);
      extent.minZ = Math.min(extent.minZ, bounds[container * 4 + 2] ?? 0);
      extent.maxZ = Math.max(extent.maxZ, bounds[container * 4 + 3] ?? 0);
      const floor = heights[container * 2] ?? 0;
      const ceiling = heights[container * 2 + 1] ?? 0;
      this.lowest = Math.min(this.lowest, floor);
      this.highest = Math.max(this.highest, ceiling);
      if (height !== undefined && (height < floor || height >= ceiling)) continue;
      this.included[container] = 1;
      order.push(container);
    }
    // The half metre favours the upper of two containers that meet at y = 0, where entities are.
    const offGround = (container: number): number =>
      Math.abs((heights[container * 2] ?? 0) + (heights[container * 2 + 1] ?? 0) - 1);
    order.sort((a, b) => (areas[b] ?? 0) - (areas[a] ?? 0) || offGround(b) - offGround(a));
    this.order = Uint32Array.from(order);
    this.extent = Number.isFinite(extent.minX) ? extent : undefined;
  }

  has(container: number): boolean {
    return this.included[container] === 1;
  }
}
