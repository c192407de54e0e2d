// Every container's name and shape, by its number on the map.

import type { MapLayout } from "@proto/map";
import type { GeometrySpec } from "@proto/world";

import { compareNames } from "../../ui/format.ts";
import { type Extent, middleOf, type Spot } from "../camera.ts";
import { type Box, cornersOf, isTurned, outlineOf, ZERO } from "./box.ts";
import { cellName, Grid } from "./grid.ts";
import { listPlaces, type Place } from "./places.ts";

export class Layout {
  readonly grid: Grid;
  /** The containers whose numbers follow those of the grid's cells. */
  readonly places: readonly Place[];
  readonly count: number;
  /** The instances that are in use. */
  readonly scopes: readonly string[];
  /** Four for each container: its least and greatest x, and then z. */
  readonly bounds: Float64Array;
  /** Two for each container: its least and greatest y. */
  readonly heights: Float64Array;
  /** The ground that each covers. A piece has its whole's, so that boxes in it stay on top. */
  readonly areas: Float64Array;
  /** Of the containers that are turned. */
  readonly outlines = new Map<number, readonly Spot[]>();
  /** The whole of each piece of a container that is split. */
  readonly wholes = new Map<number, number>();
  private readonly remainders = new Map<number, Box>();

  constructor(authored: GeometrySpec, layout: MapLayout) {
    this.grid = new Grid(authored.grid);
    this.places = listPlaces(this.grid, authored, layout);
    this.count = this.grid.count + this.places.length;
    this.scopes = layout.instances
      .map(({ scope, number }) => `${scope}/${number}`)
      .sort(compareNames);
    this.bounds = new Float64Array(this.count * 4);
    this.heights = new Float64Array(this.count * 2);
    this.areas = new Float64Array(this.count);
    for (let container = 0; container < this.count; container++) {
      const box = this.boxOf(container);
      this.measure(container, box);
      this.areas[container] = (box.size?.x ?? 0) * (box.size?.z ?? 0);
    }
    this.cut(layout);
  }

  nameOf(container: number): string {
    return this.placeOf(container)?.name ?? cellName(this.grid.cellOf(container));
  }

  numberOf(name: string): number | undefined {
    const listed = this.places.findIndex((place) => place.name === name);
    return listed < 0 ? this.grid.numberOf(name) : this.grid.count + listed;
  }

  /** A cell of a bounded grid has none. */
  placeOf(container: number): Place | undefined {
    return container < this.grid.count ? undefined : this.places[container - this.grid.count];
  }

  scopeOf(container: number): string {
    return this.placeOf(container)?.scope ?? "";
  }

  wholeOf(container: number): number {
    return this.wholes.get(container) ?? container;
  }

  boxOf(container: number): Box {
    const listed = this.remainders.get(container) ?? this.placeOf(container)?.box;
    return listed ?? this.grid.boxOf(this.grid.cellOf(container));
  }

  extentOf(container: number): Extent {
    const at = container * 4;
    const [minX = 0, maxX = 0, minZ = 0, maxZ = 0] = this.bounds.subarray(at, at + 4);
    return { minX, maxX, minZ, maxZ };
  }

  middleOf(container: number): Spot {
    return middleOf(this.extentOf(container));
  }

  private cut({ parts, remainders }: MapLayout): void {
    for (const { whole, box } of remainders) {
      if (box === undefined) continue;
      this.wholes.set(whole, whole);
      this.remainders.set(whole, box);
      this.measure(whole, box);
    }
    parts.forEach(({ whole }, index) => {
      const part = this.count - parts.length + index;
      this.wholes.set(part, whole);
      this.areas[part] = this.areas[whole] ?? 0;
    });
  }

  private measure(container: number, box: Box): void {
    const center = box.center ?? ZERO;
    let size = box.size ?? ZERO;
    if (isTurned(box)) {
      const corners = cornersOf(box);
      const across = (axis: "x" | "y" | "z"): number =>
        2 * Math.max(...corners.map((corner) => corner[axis] - center[axis]));
      size = { x: across("x"), y: across("y"), z: across("z") };
      this.outlines.set(container, outlineOf(box));
    }
    this.bounds[container * 4] = center.x - size.x / 2;
    this.bounds[container * 4 + 1] = center.x + size.x / 2;
    this.bounds[container * 4 + 2] = center.z - size.z / 2;
    this.bounds[container * 4 + 3] = center.z + size.z / 2;
    this.heights[container * 2] = center.y - size.y / 2;
    this.heights[container * 2 + 1] = center.y + size.y / 2;
  }
}
