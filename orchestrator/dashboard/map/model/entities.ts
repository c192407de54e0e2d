// The entities that workers list while someone watches.

import type { MapEntities } from "@proto/map";

import type { Spot } from "../camera.ts";
import { bytesOf } from "./columns.ts";

export const Kind = {
  player: "p".charCodeAt(0),
  bot: "b".charCodeAt(0),
  carrier: "v".charCodeAt(0),
  awake: "n".charCodeAt(0),
  still: "o".charCodeAt(0),
} as const;

const KIND_NAMES = new Map([
  [Kind.player, "Player"],
  [Kind.bot, "Bot"],
  [Kind.carrier, "Carrier"],
  [Kind.still, "Sleeping entity"],
]);

export class Entities {
  readonly count: number;
  readonly ids: BigUint64Array;
  /** Three for each: x, y and z. */
  readonly positions: Float64Array;
  readonly yaws: Uint16Array;
  readonly kinds: Uint8Array;
  readonly containers: Uint32Array;
  /** Of characters, by their place in the columns. */
  readonly names: ReadonlyMap<number, string>;

  constructor(columns: MapEntities | undefined) {
    this.ids = new BigUint64Array(bytesOf(columns?.ids));
    this.positions = new Float64Array(bytesOf(columns?.positions));
    this.yaws = new Uint16Array(bytesOf(columns?.yaws));
    this.kinds = new Uint8Array(bytesOf(columns?.kinds));
    this.containers = new Uint32Array(bytesOf(columns?.containers));
    this.count = this.ids.length;
    const names = Object.entries(columns?.names ?? {});
    this.names = new Map(names.map(([entity, name]) => [Number(entity), name]));
  }

  spotOf(entity: number): Spot {
    return { x: this.positions[entity * 3] ?? 0, z: this.positions[entity * 3 + 2] ?? 0 };
  }

  kindNameOf(entity: number): string {
    return KIND_NAMES.get(this.kinds[entity] ?? 0) ?? "Entity";
  }

  /** A character's name, or else the id. */
  labelOf(entity: number): string {
    return this.names.get(entity) ?? String(this.ids[entity]);
  }
}
