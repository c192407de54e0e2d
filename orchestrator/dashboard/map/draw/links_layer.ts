// Draws what ties containers together, which is groups and portals, and the moves between workers.

import type { IconName } from "../../ui/icon_paths.ts";
import type { Pixel } from "../camera.ts";
import { drawOutline, isOnScreen, MAX_MARKS, middlePixel, type Sheet } from "./sheet.ts";

interface Tie {
  readonly containers: readonly number[];
  /** Its containers are on several workers. */
  readonly split: boolean;
}

const ARROW_PIXELS = 44;
// Beside the middle, which is for the container's own badges.
const TIE_BADGE_OFFSET = 15;

function drawTies(sheet: Sheet, ties: readonly Tie[], icon: IconName, dash: number[]): void {
  const { pen, scene } = sheet;
  const shown = ties.filter((tie) => tie.containers.some((each) => isOnScreen(sheet, each)));
  for (const { containers, split } of shown.slice(0, MAX_MARKS)) {
    const colour = split ? scene.theme.warning : scene.theme.muted;
    const ends = containers.filter((container) => scene.slice.has(container));
    const [first, ...others] = ends.map((container) => middlePixel(sheet, container));
    if (first === undefined) continue;
    for (const other of others) {
      pen.line([first, other], { colour, width: 2, dash });
      pen.disc(other, 3, colour);
    }
    pen.badge(
      icon,
      { x: first.x, y: first.y + (others.length > 0 ? 0 : TIE_BADGE_OFFSET) },
      colour,
    );
  }
}

export function drawLinks(sheet: Sheet): void {
  const { groups, portals } = sheet.scene.frame.sent;
  drawTies(sheet, portals, "portal", [7, 5]);
  drawTies(sheet, groups, "group", [1, 4]);
}

function drawArrow({ pen, scene }: Sheet, from: Pixel, towards: Pixel): void {
  const angle = Math.atan2(towards.y - from.y, towards.x - from.x);
  const tip = {
    x: from.x + ARROW_PIXELS * Math.cos(angle),
    y: from.y + ARROW_PIXELS * Math.sin(angle),
  };
  pen.line([from, tip], { colour: scene.theme.accent, width: 2 });
  pen.arrowhead(tip, angle, 6, scene.theme.accent);
}

/** Each gets an outline, and until it is done an arrow towards its new owner's name. */
export function drawTransfers(sheet: Sheet): void {
  const { scene, heartlands, projection } = sheet;
  const shown = scene.transfers.filter(({ container }) => isOnScreen(sheet, container));
  for (const { container, to, done } of shown.slice(0, MAX_MARKS)) {
    drawOutline(sheet, container, { colour: scene.theme.accent, width: 2 });
    const heartland = heartlands.get(scene.frame.ownerNumberOf(to));
    if (done || heartland === undefined) continue;
    drawArrow(sheet, middlePixel(sheet, container), projection.pixelOf(heartland));
  }
}
