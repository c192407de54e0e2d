// The mesh's recent past, put together from answers that each have only what is new.

import type { GetHistoryResponse } from "@proto/history";

export interface WorkerPast {
  /** Null while it was not in the mesh. */
  readonly tickMs: (number | null)[];
  readonly load: (number | null)[];
}

/** All the columns have the same length. */
export interface History {
  readonly unixMs: number[];
  readonly imbalance: number[];
  readonly workers: ReadonlyMap<string, WorkerPast>;
}

const KEPT_SAMPLES = 900;
export const NO_HISTORY: History = { unixMs: [], imbalance: [], workers: new Map() };

function padded(column: readonly (number | null)[] | undefined, length: number): (number | null)[] {
  const present = column ?? [];
  return [...new Array<null>(Math.max(length - present.length, 0)).fill(null), ...present];
}

export function extendHistory(old: History, news: GetHistoryResponse): History {
  const fresh = new Map(news.workers.map((past) => [past.worker, past]));
  const workers = new Map<string, WorkerPast>();
  for (const name of new Set([...old.workers.keys(), ...fresh.keys()])) {
    const joined = (column: keyof WorkerPast): (number | null)[] =>
      [
        ...padded(old.workers.get(name)?.[column], old.unixMs.length),
        ...padded(fresh.get(name)?.[column], news.unixMs.length),
      ].slice(-KEPT_SAMPLES);
    const past = { tickMs: joined("tickMs"), load: joined("load") };
    if (past.tickMs.some((sample) => sample !== null)) workers.set(name, past);
  }
  return {
    unixMs: [...old.unixMs, ...news.unixMs.map(Number)].slice(-KEPT_SAMPLES),
    imbalance: [...old.imbalance, ...news.imbalance].slice(-KEPT_SAMPLES),
    workers,
  };
}
