// Finds workers, containers, characters, entities and positions by what was typed.

import type { Spot } from "../camera.ts";
import type { Snapshot } from "./snapshot.ts";

export type Match =
  | { readonly type: "worker"; readonly label: string }
  | { readonly type: "container"; readonly label: string; readonly container: number }
  | { readonly type: "entity"; readonly label: string; readonly entity: number }
  | { readonly type: "position"; readonly label: string; readonly spot: Spot };

const MAX_MATCHES = 8;
const POSITION = /^(-?\d+(?:\.\d+)?)[, ]+(-?\d+(?:\.\d+)?)$/;

function* exactMatches({ layout, frame }: Snapshot, text: string): Generator<Match> {
  const [, x, z] = POSITION.exec(text) ?? [];
  if (x !== undefined && z !== undefined) {
    yield { type: "position", label: `x ${x}, z ${z}`, spot: { x: Number(x), z: Number(z) } };
  }
  const container = layout.numberOf(text);
  if (container !== undefined) yield { type: "container", label: text, container };
  const entity = /^\d+$/.test(text) ? frame.entities.ids.indexOf(BigInt(text)) : -1;
  if (entity >= 0) yield { type: "entity", label: text, entity };
}

function* partialMatches({ layout, frame }: Snapshot, text: string): Generator<Match> {
  const wanted = text.toLowerCase();
  const fits = (label: string): boolean => label.toLowerCase().includes(wanted);
  for (const { id } of frame.sent.workers) {
    if (fits(id)) yield { type: "worker", label: id };
  }
  for (const [entity, label] of frame.entities.names) {
    if (fits(label)) yield { type: "entity", label, entity };
  }
  for (const [index, { name }] of layout.places.entries()) {
    if (name === text || !fits(name)) continue;
    yield { type: "container", label: name, container: layout.grid.count + index };
  }
  if (!/^[cel_\d]+$/.test(wanted)) return;
  for (let container = 0; container < layout.grid.count; container++) {
    const label = layout.nameOf(container);
    if (label !== text && label.includes(wanted)) yield { type: "container", label, container };
  }
}

export function search(snapshot: Snapshot, typed: string): Match[] {
  const text = typed.trim();
  if (text === "") return [];
  const matches = [...exactMatches(snapshot, text)];
  for (const match of partialMatches(snapshot, text)) {
    if (matches.push(match) === MAX_MATCHES) break;
  }
  return matches;
}
