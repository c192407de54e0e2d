// What the panels show, read off the client a few times a second.
import type { Client, Fields, SeenEntity } from "../../client/typescript";
import type { Landmark } from "./ground";
import { isCaravans, objectiveOf } from "./caravans";

const BANDWIDTH_WINDOW_MS = 2000;

export interface Readings {
  readonly isCaravans: boolean;
  readonly me: SeenEntity | undefined;
  readonly ownerFields: Fields;
  readonly objective: Landmark | undefined;
  /** How many of the entities in view each simulates, in order of name. */
  readonly workers: readonly (readonly [name: string, entities: number])[];
  readonly inView: number;
  readonly roundTripMs: number;
  readonly kilobitsPerSecond: number;
}

/** The entity that the client controls, or else its character. */
export function selfOf(client: Client): SeenEntity | undefined {
  return client.view.find(client.possession?.id ?? client.character, client.now());
}

function countByWorker(client: Client): Readings["workers"] {
  const counts = new Map<string, number>();
  for (const { worker } of client.view.entities())
    counts.set(worker, (counts.get(worker) ?? 0) + 1);
  counts.delete("");
  return [...counts].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
}

export class Meter {
  private samples: { client: Client; atMs: number; bytes: number }[] = [];

  read(client: Client, nowMs: number): Readings {
    const { bytesReceived: bytes, roundTripMs } = client.statistics;
    this.samples = this.samples.filter(
      (sample) => sample.client === client && nowMs - sample.atMs <= BANDWIDTH_WINDOW_MS,
    );
    const oldest = this.samples[0];
    this.samples.push({ client, atMs: nowMs, bytes });
    return {
      isCaravans: isCaravans(client.schema),
      me: selfOf(client),
      ownerFields: client.possession?.ownerFields ?? {},
      objective: objectiveOf(client),
      workers: countByWorker(client),
      inView: client.view.size,
      roundTripMs,
      kilobitsPerSecond: oldest ? (8 * (bytes - oldest.bytes)) / (nowMs - oldest.atMs) : NaN,
    };
  }
}
