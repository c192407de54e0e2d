// Small maps, as GetMap would send them.

import type { MapFrame, MapLayout } from "@proto/map";
import type { BoxSpec, GeometrySpec, GridSpec, Vector } from "@proto/world";

import { Frame } from "../../../orchestrator/dashboard/map/model/frame.ts";
import { Layout } from "../../../orchestrator/dashboard/map/model/layout.ts";

export function vector(x: number, y: number, z: number): Vector {
  return { x, y, z };
}

export function box(id: string, center: Vector, size: Vector, yawDegrees = 0): BoxSpec {
  const half = (yawDegrees * Math.PI) / 360;
  return { id, center, size, rotation: { x: 0, y: Math.sin(half), z: 0, w: Math.cos(half) } };
}

/** Of cubes of 10 m, from the origin. */
export function grid(cellsX: number, cellsY: number, cellsZ: number): GridSpec {
  const cellSize = vector(10, 10, 10);
  return { origin: vector(0, 0, 0), cellSize, cellsX, cellsY, cellsZ, unbounded: cellsX === 0 };
}

export function column(numbers: ArrayBufferView): Uint8Array {
  return Buffer.from(numbers.buffer).toString("base64") as unknown as Uint8Array;
}

export function geometry(some: Partial<GeometrySpec>): GeometrySpec {
  return {
    grid: undefined,
    boxes: [],
    scopes: [],
    ghostBandMargin: 0,
    handoverHysteresis: 0,
    ...some,
  };
}

export function changing(some: Partial<MapLayout>): MapLayout {
  const cells = column(new Int32Array());
  return { runtime: [], cells, instances: [], parts: [], remainders: [], ...some };
}

export function layoutOf(authored: Partial<GeometrySpec>, others: Partial<MapLayout> = {}): Layout {
  return new Layout(geometry(authored), changing(others));
}

export function sentFrame(workers: string[], owners: number[]): MapFrame {
  return {
    unixMs: "0",
    tick: "0",
    workers: workers.map((id) => ({ id })),
    owners: column(Uint16Array.from(owners)),
    flags: column(new Uint8Array(owners.length)),
    ...{ costs: undefined, seams: undefined, entities: undefined },
    ...{ holds: [], pins: [], groups: [], portals: [], moves: [], carried: [] },
  };
}

export function frameOf(workers: string[], owners: number[], receivedAt = 0): Frame {
  return new Frame(sentFrame(workers, owners), receivedAt);
}

/** Numbers from 0 to 1 that are the same for each seed. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
