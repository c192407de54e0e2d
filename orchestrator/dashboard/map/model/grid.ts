// The cells of a grid: their numbers, names and boxes.

import type { GridSpec, Vector } from "@proto/world";

import { type Box, ZERO } from "./box.ts";

export function cellName({ x, y, z }: Vector): string {
  return `cell_${x}_${y}_${z}`;
}

export class Grid {
  /** The cells that take numbers. An unbounded grid has none. */
  readonly count: number;

  constructor(private readonly spec: GridSpec | undefined) {
    const bounded = spec !== undefined && !spec.unbounded;
    this.count = bounded ? spec.cellsX * spec.cellsY * spec.cellsZ : 0;
  }

  cellOf(number: number): Vector {
    const { cellsX = 1, cellsY = 1 } = this.spec ?? {};
    const row = Math.floor(number / cellsX);
    return { x: number % cellsX, y: row % cellsY, z: Math.floor(row / cellsY) };
  }

  numberOf(name: string): number | undefined {
    const [x = 0, y = 0, z = 0] = /^cell_(\d+)_(\d+)_(\d+)$/.exec(name)?.slice(1).map(Number) ?? [];
    const { cellsX = 1, cellsY = 1 } = this.spec ?? {};
    const number = x + cellsX * (y + cellsY * z);
    return number < this.count && cellName(this.cellOf(number)) === name ? number : undefined;
  }

  boxOf(cell: Vector): Box {
    const origin = this.spec?.origin ?? ZERO;
    const size = this.spec?.cellSize ?? ZERO;
    const center = {
      x: origin.x + (cell.x + 0.5) * size.x,
      y: origin.y + (cell.y + 0.5) * size.y,
      z: origin.z + (cell.z + 0.5) * size.z,
    };
    return { center, size, rotation: undefined };
  }
}
