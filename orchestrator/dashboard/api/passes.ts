// Folds the moves that one pass made for one reason into one entry.

import type { Decision } from "@proto/history";

export interface Batch {
  /** The newest of them, which stands for all but their containers. */
  readonly decision: Decision;
  /** The ids of those that are named. */
  readonly containers: string[];
  total: number;
}

export function batchesOf(decisions: readonly Decision[]): Batch[] {
  const batches = new Map<string, Batch>();
  for (const decision of decisions) {
    const { kind, from, to, reason, outcome, unixMs, container } = decision;
    const key = JSON.stringify([
      Math.floor(Number(unixMs) / 1000),
      kind,
      from,
      to,
      reason,
      outcome,
    ]);
    const batch = batches.get(key) ?? { decision, containers: [], total: 0 };
    batches.set(key, batch);
    if (container !== "") batch.containers.push(container);
    batch.total += container === "" ? decision.containers : 1;
  }
  return [...batches.values()];
}
