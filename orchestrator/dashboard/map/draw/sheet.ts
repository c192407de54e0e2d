// What the overlay's layers draw with, and the drawing of one container that they share.

import type { Pixel, Projection, Spot } from "../camera.ts";
import { outlineOf } from "../model/box.ts";
import type { Coverage } from "./coverage.ts";
import type { Pen, Stroke } from "./pen.ts";
import type { Scene } from "./scene.ts";

export interface Sheet {
  readonly pen: Pen;
  readonly scene: Scene;
  readonly projection: Projection;
  readonly coverage: Coverage;
  /** Where each worker's name goes, by its number in Frame's `owners`. */
  readonly heartlands: ReadonlyMap<number, Spot>;
}

/** No layer draws more than this many marks, which would hide the map and slow it. */
export const MAX_MARKS = 200;

export function middlePixel({ scene, projection }: Sheet, container: number): Pixel {
  return projection.pixelOf(scene.layout.middleOf(container));
}

export function isOnScreen(sheet: Sheet, container: number): boolean {
  if (!sheet.scene.slice.has(container)) return false;
  const { minX, maxX, minZ, maxZ } = sheet.scene.layout.extentOf(container);
  const radius = (Math.max(maxX - minX, maxZ - minZ) / 2) * sheet.projection.scale;
  return sheet.projection.shows(middlePixel(sheet, container), radius);
}

export function drawOutline(
  { pen, scene, projection }: Sheet,
  container: number,
  stroke: Stroke,
): void {
  const outline = outlineOf(scene.layout.boxOf(container));
  pen.polygon(
    outline.map((spot) => projection.pixelOf(spot)),
    stroke,
  );
}
