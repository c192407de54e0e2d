// What the page knows of the example game, beyond its schema: its map, and its words.
import atlas from "../../../examples/caravans/towns.json";
import type { Client, GameEvent, Schema } from "../../client/typescript";
import { distance, distanceText, nearest, type Landmark, type Point } from "./ground";

export interface Road {
  readonly from: Point;
  readonly to: Point;
  /** From 0 to 1. */
  readonly traffic: number;
}

export const MAP_SIZE: Point = { x: 16_384, z: 8192 };
const TOWN_RADIUS_METRES = 60;
const HEAVIEST_TRAFFIC = 14_000;
const LEAST_TRAFFIC_SHOWN = 0.25;

function distinctName(id: string, name: string): string {
  const hasNamesake = atlas.towns.some((other) => other.name === name && other.id !== id);
  return hasNamesake ? `${name} ${id}` : name;
}

const townsById = new Map(
  atlas.towns.map(({ id, name, at: [x = 0, z = 0] }) => [
    id,
    { name: distinctName(id, name), x, z },
  ]),
);
export const TOWNS: readonly Landmark[] = [...townsById.values()];

export const ROADS: readonly Road[] = atlas.routes.flatMap((route) =>
  Object.entries(route.to).flatMap(([id, journeys]) => {
    const from = townsById.get(route.from);
    const to = townsById.get(id);
    const traffic = Number(journeys) / HEAVIEST_TRAFFIC;
    // The way back is the same road, and the quiet ones would only be clutter.
    const isShown = route.from < id && traffic >= LEAST_TRAFFIC_SHOWN;
    return from && to && isShown ? { from, to, traffic } : [];
  }),
);

export function isCaravans({ kinds }: Schema): boolean {
  return ["traveller", "adventurer"].every((name) => kinds.some((kind) => kind.name === name));
}

export function nearestTown(to: Point): Landmark | undefined {
  return nearest(to, TOWNS, (town) => town);
}

export function whereabouts(place: Point): string {
  const town = nearestTown(place);
  if (!town) return "";
  const metres = distance(place, town);
  return metres < TOWN_RADIUS_METRES ? town.name : `${distanceText(metres)} from ${town.name}`;
}

export function objectiveOf({ schema, possession }: Client): Landmark | undefined {
  const fields = isCaravans(schema) ? possession?.ownerFields : undefined;
  if (!fields?.objective) return undefined;
  const name = String(fields.objective);
  return { name, x: Number(fields.objective_x), z: Number(fields.objective_z) };
}

/** Nothing for an event that it has no words for. */
export function narrate({ name, fields }: GameEvent): string | undefined {
  if (name === "arrived") return `You arrive in ${String(fields.town)}.`;
  if (name === "paid") return `You are paid ${String(fields.gold)} gold.`;
  return undefined;
}
