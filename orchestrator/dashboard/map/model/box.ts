// A container's box, and its outline as seen from above.

import type { BoxSpec, Rotation, Vector } from "@proto/world";

import type { Spot } from "../camera.ts";

export type Box = Pick<BoxSpec, "center" | "size" | "rotation">;

export const ZERO: Vector = { x: 0, y: 0, z: 0 };

function cross(first: Vector, second: Vector): Vector {
  return {
    x: first.y * second.z - first.z * second.y,
    y: first.z * second.x - first.x * second.z,
    z: first.x * second.y - first.y * second.x,
  };
}

export function addScaled(base: Vector, step: Vector, times: number): Vector {
  return { x: base.x + step.x * times, y: base.y + step.y * times, z: base.z + step.z * times };
}

function rotated(vector: Vector, rotation: Rotation): Vector {
  const turned = cross(rotation, vector);
  return addScaled(addScaled(vector, turned, 2 * rotation.w), cross(rotation, turned), 2);
}

export function isTurned({ rotation }: Box): boolean {
  return rotation !== undefined && (rotation.x !== 0 || rotation.y !== 0 || rotation.z !== 0);
}

export function cornersOf({ center = ZERO, size = ZERO, rotation }: Box): Vector[] {
  return Array.from({ length: 8 }, (_, corner) => {
    const offset = {
      x: (corner & 1 ? 0.5 : -0.5) * size.x,
      y: (corner & 2 ? 0.5 : -0.5) * size.y,
      z: (corner & 4 ? 0.5 : -0.5) * size.z,
    };
    return addScaled(center, rotation === undefined ? offset : rotated(offset, rotation), 1);
  });
}

function turnsLeft(from: Spot | undefined, over: Spot | undefined, to: Spot): boolean {
  if (from === undefined || over === undefined) return true;
  return (over.x - from.x) * (to.z - from.z) > (over.z - from.z) * (to.x - from.x);
}

function halfHull(sorted: readonly Spot[]): Spot[] {
  const hull: Spot[] = [];
  for (const spot of sorted) {
    while (!turnsLeft(hull.at(-2), hull.at(-1), spot)) hull.pop();
    hull.push(spot);
  }
  return hull.slice(0, -1);
}

/** The convex hull of its corners: four points, or six for a box that is pitched or rolled. */
export function outlineOf(box: Box): Spot[] {
  const corners = cornersOf(box).sort((first, second) => first.x - second.x || first.z - second.z);
  return [...halfHull(corners), ...halfHull(corners.reverse())];
}
