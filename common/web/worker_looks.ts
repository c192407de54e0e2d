// Gives each worker a colour, and past the palette's end a pattern too.

import { SERIES_COLOURS, seriesColour } from "./palette";

export const PATTERNS = ["plain", "rising", "falling", "dotted"] as const;
export type Pattern = (typeof PATTERNS)[number];

export interface Look {
  readonly colour: string;
  readonly pattern: Pattern;
}

const LOOK_COUNT = SERIES_COLOURS.length * PATTERNS.length;

// "w3" and "game-2" are the third worker of `tessera up` and of a StatefulSet.
function wantedSlot(name: string): number {
  const [, prefix, digits] = /(^w|-)(\d{1,3})$/.exec(name) ?? [];
  if (digits === undefined) return 0;
  return Math.max(Number(digits) - (prefix === "w" ? 1 : 0), 0);
}

/** A worker keeps its look while it is in the mesh, whoever else comes and goes. */
export class WorkerLooks {
  private readonly slots = new Map<string, number>();

  /** Frees the looks of all other workers, and gives one to each of these that has none. */
  keepOnly(names: readonly string[]): void {
    const present = new Set(names);
    for (const name of this.slots.keys()) {
      if (!present.has(name)) this.slots.delete(name);
    }
    const taken = new Set(this.slots.values());
    for (const name of names.filter((candidate) => !this.slots.has(candidate))) {
      let slot = wantedSlot(name);
      while (taken.has(slot)) slot++;
      taken.add(slot);
      this.slots.set(name, slot);
    }
  }

  /** A worker that has left has the look that its name suggests. */
  of(name: string): Look {
    const slot = (this.slots.get(name) ?? wantedSlot(name)) % LOOK_COUNT;
    const pattern = PATTERNS[Math.floor(slot / SERIES_COLOURS.length)] ?? "plain";
    return { colour: seriesColour(slot), pattern };
  }
}

export const workerLooks = new WorkerLooks();
