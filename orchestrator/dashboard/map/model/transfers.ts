// Notices changes of owner. Most moves begin and end between two frames, and would never be seen.

import type { Frame } from "./frame.ts";
import type { Layout } from "./layout.ts";

/** A container that is changing worker, or has just done so. */
export interface Transfer {
  readonly container: number;
  readonly to: string;
  readonly done: boolean;
}

const SHOWN_MS = 3000;
const MAX_PER_FRAME = 256;

function changesBetween(before: Frame, after: Frame): Transfer[] {
  const renumbered = [0, ...before.sent.workers.map(({ id }) => after.ownerNumberOf(id))];
  const changes: Transfer[] = [];
  for (let container = 0; container < after.owners.length; container++) {
    if (after.owners[container] === renumbered[before.owners[container] ?? 0]) continue;
    const to = after.ownerOf(container);
    if (to !== undefined && changes.push({ container, to, done: true }) === MAX_PER_FRAME) break;
  }
  return changes;
}

export class TransferWatch {
  private last: { layout: Layout; frame: Frame } | undefined;
  private recent: { seenAt: number; changes: Transfer[] }[] = [];

  /** The moves that are under way, and then those of the last few seconds. */
  observe(layout: Layout, frame: Frame): Transfer[] {
    const seenAt = frame.receivedAt;
    // Another layout numbers its containers differently.
    const before = this.last?.layout === layout ? this.last.frame : undefined;
    if (before === undefined || seenAt - before.receivedAt > SHOWN_MS) this.recent = [];
    else this.recent.unshift({ seenAt, changes: changesBetween(before, frame) });
    this.recent = this.recent.filter((batch) => seenAt - batch.seenAt < SHOWN_MS);
    this.last = { layout, frame };
    const underWay = frame.sent.moves.map(({ container, to }) => ({ container, to, done: false }));
    return [...underWay, ...this.recent.flatMap(({ changes }) => changes)];
  }
}
