// Draws the ground: its tiles in their workers' colours, and Caravans' roads and towns.
import type { Camera } from "../model/camera";
import { ROADS, TOWNS, type Road } from "../model/caravans";
import type { Point } from "../model/ground";
import { TILE_METRES, type Mosaic, type Tile } from "../model/mosaic";
import { workerColour, type Brush } from "./brush";

const TOWN_RINGS_METRES = [30, 14];

export function drawTiles(brush: Brush, camera: Camera, mosaic: Mosaic): void {
  const { context } = brush;
  const size = TILE_METRES * camera.pixelsPerMetre;
  for (const { column, row, worker, freshness } of mosaic.all()) {
    const corner = camera.toScreen({ x: column * TILE_METRES, z: (row + 1) * TILE_METRES });
    if (!camera.shows(corner, size)) continue;
    context.fillStyle = workerColour(worker);
    context.globalAlpha = 0.28 * freshness;
    context.fillRect(corner.x + 1.5, corner.y + 1.5, size - 3, size - 3);

    const drawSeam = (neighbour: Tile | undefined, width: number, height: number) => {
      if (!neighbour || neighbour.worker === worker) return;
      context.fillStyle = brush.ink;
      context.globalAlpha = 0.6 * Math.min(freshness, neighbour.freshness);
      context.fillRect(corner.x - 1, corner.y - 1, width, height);
    };
    drawSeam(mosaic.at(column - 1, row), 2, size + 2);
    drawSeam(mosaic.at(column, row + 1), size + 2, 2);
  }
}

export function drawGrid(brush: Brush, camera: Camera): void {
  const { context } = brush;
  const size = TILE_METRES * camera.pixelsPerMetre;
  const origin = camera.toScreen({ x: 0, z: 0 });
  context.fillStyle = brush.ink;
  context.globalAlpha = 0.05;
  for (let x = origin.x % size; x < brush.width; x += size) {
    context.fillRect(x - 0.5, 0, 1, brush.height);
  }
  for (let y = origin.y % size; y < brush.height; y += size) {
    context.fillRect(0, y - 0.5, brush.width, 1);
  }
}

/** The stretch of a road that is within `reach` of `centre`, give or take. */
function stretchNear({ from, to }: Road, centre: Point, reach: number): [Point, Point] | undefined {
  const length = Math.sqrt((to.x - from.x) ** 2 + (to.z - from.z) ** 2);
  const x = (to.x - from.x) / length;
  const z = (to.z - from.z) / length;
  const along = (centre.x - from.x) * x + (centre.z - from.z) * z;
  const aside = (centre.x - from.x) * z - (centre.z - from.z) * x;
  if (Math.abs(aside) > reach || along < -reach || along > length + reach) return undefined;
  const at = (metres: number) => ({ x: from.x + x * metres, z: from.z + z * metres });
  return [at(Math.max(along - reach, 0)), at(Math.min(along + reach, length))];
}

export function drawRoadsAndTowns(brush: Brush, camera: Camera): void {
  const scale = camera.pixelsPerMetre;
  const reach = Math.hypot(brush.width, brush.height) / 2 / scale;
  for (const road of ROADS) {
    const stretch = stretchNear(road, camera.centre, reach);
    if (!stretch) continue;
    brush.line(camera.toScreen(stretch[0]), camera.toScreen(stretch[1]));
    brush.stroke(brush.ink, 3 * road.traffic * scale, 0.06);
  }
  for (const town of TOWNS) {
    const centre = camera.toScreen(town);
    if (!camera.shows(centre, 30 * scale)) continue;
    for (const metres of TOWN_RINGS_METRES) {
      brush.circle(centre, metres * scale);
      brush.fill(brush.paper, 0.45);
      brush.stroke(brush.ink, 1.5, 0.25);
    }
    brush.label(town.name, { x: centre.x, y: centre.y - 22 * scale }, 20);
  }
}
