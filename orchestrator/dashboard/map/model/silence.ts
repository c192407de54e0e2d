// Tells the workers whose telemetry is too old to go by.

import type { Frame } from "./frame.ts";

export const STALE_SECONDS = 5;

/** Of those that own containers. A report that has expired has no age. */
export function silentWorkers({ sent, owners }: Frame): string[] {
  return sent.workers
    .filter(
      ({ ageSeconds = Infinity }, place) =>
        ageSeconds > STALE_SECONDS && owners.includes(place + 1),
    )
    .map(({ id }) => id);
}
