// How far the mesh's saves are behind.

import type { GetStateResponse, WorkerState } from "@proto/state";

import type { Tone } from "../ui/tone.ts";

// A save's commit takes time too, so it is late only this long after two periods.
const GRACE_SECONDS = 3;

export function oldestSave({ workers }: GetStateResponse): WorkerState | undefined {
  return workers.toSorted((first, second) => second.saveAgeSeconds - first.saveAgeSeconds)[0];
}

export function toneOfSaveAge(mesh: GetStateResponse, seconds: number): Tone {
  if (mesh.storeError !== "") return "danger";
  return seconds > 2 * (mesh.saves?.flushSeconds ?? 1) + GRACE_SECONDS ? "warning" : "plain";
}
