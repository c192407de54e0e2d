// Lists the containers that are not cells of a bounded grid, in the order of their numbers.

import type { MapLayout } from "@proto/map";
import type { BoxSpec, GeometrySpec } from "@proto/world";

import type { Box } from "./box.ts";
import { bytesOf } from "./columns.ts";
import { cellName, type Grid } from "./grid.ts";

export type PlaceKind = "cell" | "box" | "runtime" | "instance" | "part";

export interface Place {
  readonly name: string;
  readonly kind: PlaceKind;
  /** An instance such as "cellar/42", or empty for the public world. */
  readonly scope: string;
  readonly box: Box;
}

function publicPlace(kind: PlaceKind, box: BoxSpec): Place {
  return { name: box.id, kind, scope: "", box };
}

function cellsInUse(grid: Grid, layout: MapLayout): Place[] {
  const coordinates = new Int32Array(bytesOf(layout.cells));
  return Array.from({ length: coordinates.length / 3 }, (_, index) => {
    const [x = 0, y = 0, z = 0] = coordinates.subarray(index * 3, index * 3 + 3);
    return { name: cellName({ x, y, z }), kind: "cell", scope: "", box: grid.boxOf({ x, y, z }) };
  });
}

function boxesOfInstances(authored: GeometrySpec, layout: MapLayout): Place[] {
  return layout.instances.flatMap((instance) => {
    const scope = `${instance.scope}/${instance.number}`;
    const boxes = authored.scopes.find(({ name }) => name === instance.scope)?.boxes ?? [];
    return boxes.map((box): Place => ({
      name: `${scope}/${box.id}`,
      kind: "instance",
      scope,
      box,
    }));
  });
}

export function listPlaces(grid: Grid, authored: GeometrySpec, layout: MapLayout): Place[] {
  return [
    ...authored.boxes.map((box) => publicPlace("box", box)),
    ...layout.runtime.map((box) => publicPlace("runtime", box)),
    ...cellsInUse(grid, layout),
    ...boxesOfInstances(authored, layout),
    ...layout.parts.flatMap(({ box }) => (box === undefined ? [] : publicPlace("part", box))),
  ];
}
