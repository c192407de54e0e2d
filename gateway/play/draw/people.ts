// Draws the entities, each in its worker's colour.
import type { Camera } from "../model/camera";
import type { Figure } from "../model/figures";
import { nameIn } from "../model/names";
import { workerColour, type Brush } from "./brush";

// prettier-ignore
export const DART = [[0, -1.25], [0.9, 1], [0, 0.5], [-0.9, 1]] as const;
// In metres.
// prettier-ignore
const HULL = [[0, -15], [4, -9], [4, 12], [-4, 12], [-4, -9]] as const;

function drawPlayer(brush: Brush, camera: Camera, figure: Figure, radius: number): void {
  const at = camera.toScreen(figure);
  brush.circle(at, radius);
  brush.stroke(brush.ink, 7, 0.9 * figure.opacity);
  brush.stroke(brush.paper, 4, figure.opacity);
  brush.fill(workerColour(figure.entity.worker), figure.opacity);
  brush.shape(DART, at, radius / 2, figure.yawDegrees);
  brush.fill("#fff", figure.opacity);
}

export function drawPeople(
  brush: Brush,
  camera: Camera,
  figures: Iterable<Figure>,
  me?: Figure,
): void {
  const scale = camera.pixelsPerMetre;
  const size = Math.max(1.3 * scale, 4.5);
  const players = [];
  for (const figure of figures) {
    const at = camera.toScreen(figure);
    if (figure === me || !camera.shows(at, 16 * scale)) continue;
    const colour = workerColour(figure.entity.worker);
    if (nameIn(figure.entity.fields) !== undefined) {
      players.push(figure);
    } else if (figure.entity.kind === "ferry") {
      brush.shape(HULL, at, scale, figure.yawDegrees);
      brush.fill(colour, 0.25 * figure.opacity);
      brush.stroke(colour, 2, figure.opacity);
    } else {
      brush.shape(DART, at, size, figure.yawDegrees);
      brush.stroke(brush.ink, 1.5, 0.55 * figure.opacity);
      brush.fill(colour, figure.opacity);
    }
  }
  for (const player of players) drawPlayer(brush, camera, player, 7);
  if (me) drawPlayer(brush, camera, me, 11);
}
