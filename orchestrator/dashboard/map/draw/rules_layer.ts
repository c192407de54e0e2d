// Marks the containers that are in trouble, held, pinned or split.

import { type Condition, CONDITIONS } from "../model/conditions.ts";
import { Flag } from "../model/frame.ts";
import type { Scene } from "./scene.ts";
import { drawOutline, isOnScreen, MAX_MARKS, middlePixel, type Sheet } from "./sheet.ts";

export type Badges = ReadonlyMap<number, readonly Condition[]>;

const BADGE_PITCH = 20;

export function listBadges({ frame, hidden }: Scene): Badges {
  const badges = new Map<number, Condition[]>();
  const add = (container: number, condition: Condition): void => {
    const others = badges.get(container) ?? [];
    if (!others.includes(condition)) badges.set(container, [...others, condition]);
  };
  frame.flags.forEach((flags, container) => {
    if (flags & Flag.quarantined) add(container, CONDITIONS.quarantined);
    if (flags & Flag.atCapacity) add(container, CONDITIONS.atCapacity);
  });
  if (hidden.includes("rules")) return badges;
  for (const { container } of frame.sent.pins) add(container, CONDITIONS.pinned);
  for (const { container } of frame.sent.holds) add(container, CONDITIONS.held);
  return badges;
}

export function drawBadges(sheet: Sheet, badges: Badges): void {
  const { theme } = sheet.scene;
  const shown = [...badges].filter(([container]) => isOnScreen(sheet, container));
  for (const [container, conditions] of shown.slice(0, MAX_MARKS)) {
    const { x, y } = middlePixel(sheet, container);
    conditions.forEach(({ icon, tone }, place) => {
      const pixel = { x: x + (place - (conditions.length - 1) / 2) * BADGE_PITCH, y };
      sheet.pen.badge(icon, pixel, tone === "danger" ? theme.danger : theme.text);
    });
  }
}

export function drawSplits(sheet: Sheet): void {
  const { layout, frame, theme } = sheet.scene;
  const pieces = [...layout.wholes.keys()].filter((piece) => isOnScreen(sheet, piece));
  for (const piece of pieces.slice(0, MAX_MARKS)) {
    const underWay = frame.has(piece, Flag.reshaping);
    const colour = underWay ? theme.accent : theme.text;
    drawOutline(sheet, piece, { colour, width: underWay ? 2 : 1, dash: [3, 3] });
  }
}
