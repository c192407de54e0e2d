// Writes the names of workers and containers on the map.

import { workerLooks } from "../../../../common/web/worker_looks.ts";
import { MAX_MARKS, middlePixel, type Sheet } from "./sheet.ts";

// A container of this width has its name inside it.
const INSIDE_PIXELS = 110;

export function drawWorkerNames({ pen, scene, projection, heartlands }: Sheet): void {
  for (const [owner, spot] of heartlands) {
    const name = scene.frame.sent.workers[owner - 1]?.id;
    if (name !== undefined) pen.plate(name, projection.pixelOf(spot), workerLooks.of(name).colour);
  }
}

function drawContainerName(sheet: Sheet, container: number): boolean {
  const { pen, projection, coverage } = sheet;
  const { layout, theme } = sheet.scene;
  const { minX, maxX, maxZ } = layout.extentOf(container);
  const corner = projection.pixelOf({ x: minX, z: maxZ });
  const kind = layout.placeOf(container)?.kind ?? "cell";
  const isNamed = kind !== "cell" && kind !== "part";
  const colour = isNamed ? theme.text : theme.muted;
  if ((maxX - minX) * projection.scale >= INSIDE_PIXELS) {
    const inCorner = { x: Math.max(corner.x, 0) + 7, y: Math.max(corner.y, 0) + 12 };
    const spots = [inCorner, middlePixel(sheet, container)];
    const pixel = spots.find((candidate) => coverage.at(candidate) === container);
    if (pixel !== undefined) pen.label(layout.nameOf(container), pixel, colour);
    return true;
  }
  if (isNamed) pen.label(layout.nameOf(container), { x: corner.x, y: corner.y - 8 }, colour);
  return isNamed;
}

export function drawContainerNames(sheet: Sheet): void {
  let drawn = 0;
  for (const container of sheet.coverage.roomy.toReversed()) {
    if (drawContainerName(sheet, container) && ++drawn === MAX_MARKS) return;
  }
}
