// Who owns each container and what it costs, at one moment.

import type { MapCosts, MapFrame, MapSeams } from "@proto/map";

import { bytesOf } from "./columns.ts";
import { Entities } from "./entities.ts";

export const Flag = {
  loading: 1,
  recovering: 2,
  moving: 4,
  quarantined: 8,
  atCapacity: 16,
  reshaping: 32,
} as const;

export const COMPONENTS = ["simulation", "replication", "gateway"] as const;

export interface Cost {
  readonly container: number;
  readonly entities: number;
  readonly players: number;
  readonly ghosts: number;
  readonly tickMs: number;
  readonly bytesOut: number;
  readonly gatewayBytes: number;
  readonly saturation: number;
  /** A place in COMPONENTS. */
  readonly dominant: number;
}

export interface Crossing {
  readonly from: number;
  readonly to: number;
  readonly perSecond: number;
}

function readCosts(columns: MapCosts | undefined): Cost[] {
  const entities = new Uint32Array(bytesOf(columns?.entities));
  const players = new Uint32Array(bytesOf(columns?.players));
  const ghosts = new Uint32Array(bytesOf(columns?.ghosts));
  const tickMs = new Float32Array(bytesOf(columns?.tickMs));
  const bytesOut = new Float32Array(bytesOf(columns?.bytesOut));
  const gatewayBytes = new Float32Array(bytesOf(columns?.gatewayBytes));
  const saturation = new Float32Array(bytesOf(columns?.saturation));
  const dominant = new Uint8Array(bytesOf(columns?.dominant));
  return Array.from(new Uint32Array(bytesOf(columns?.containers)), (container, row) => ({
    container,
    entities: entities[row] ?? 0,
    players: players[row] ?? 0,
    ghosts: ghosts[row] ?? 0,
    tickMs: tickMs[row] ?? 0,
    bytesOut: bytesOut[row] ?? 0,
    gatewayBytes: gatewayBytes[row] ?? 0,
    saturation: saturation[row] ?? 0,
    dominant: dominant[row] ?? 0,
  }));
}

function readCrossings(columns: MapSeams | undefined): Crossing[] {
  const to = new Uint32Array(bytesOf(columns?.to));
  const perSecond = new Float32Array(bytesOf(columns?.perSecond));
  return Array.from(new Uint32Array(bytesOf(columns?.from)), (from, row) => ({
    from,
    to: to[row] ?? 0,
    perSecond: perSecond[row] ?? 0,
  }));
}

export class Frame {
  /** For each container, 0 if it has no owner, or else 1 + its owner's place in `sent.workers`. */
  readonly owners: Uint16Array;
  readonly flags: Uint8Array;
  /** Of the containers that cost anything. */
  readonly costs: readonly Cost[];
  /** Between workers. */
  readonly crossings: readonly Crossing[];
  readonly entities: Entities;

  /** `receivedAt` is by performance.now(). */
  constructor(
    readonly sent: MapFrame,
    readonly receivedAt: number,
  ) {
    this.owners = new Uint16Array(bytesOf(sent.owners));
    this.flags = new Uint8Array(bytesOf(sent.flags));
    this.costs = readCosts(sent.costs);
    this.crossings = readCrossings(sent.seams);
    this.entities = new Entities(sent.entities);
  }

  ownerOf(container: number): string | undefined {
    return this.sent.workers[(this.owners[container] ?? 0) - 1]?.id;
  }

  /** What stands for this worker in `owners`, or 0 if it is not in the mesh. */
  ownerNumberOf(worker: string): number {
    return this.sent.workers.findIndex(({ id }) => id === worker) + 1;
  }

  has(container: number, flag: number): boolean {
    return ((this.flags[container] ?? 0) & flag) !== 0;
  }

  costOf(container: number): Cost | undefined {
    return this.costs.find((cost) => cost.container === container);
  }
}
