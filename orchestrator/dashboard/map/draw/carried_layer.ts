// Draws the containers that move with an entity, where they should be by now.

import type { MapCarried } from "@proto/map";

import { addScaled, type Box, outlineOf, ZERO } from "../model/box.ts";
import { MAX_MARKS, type Sheet } from "./sheet.ts";

// Without a fresh report a deck stops, rather than sail on for ever.
const MAX_GUESS_SECONDS = 3;
const OUTLINED_PIXELS = 12;

function guessedBox(deck: MapCarried, seconds: number): Box {
  const guessed = Math.min(seconds, MAX_GUESS_SECONDS);
  return { ...deck, center: addScaled(deck.center ?? ZERO, deck.velocity ?? ZERO, guessed) };
}

/** Returns the speed of the fastest on the screen, in pixels a second. */
export function drawCarried({ pen, scene, projection }: Sheet): number {
  const { frame, slice, theme } = scene;
  const waited = (performance.now() - frame.receivedAt) / 1000;
  let fastest = 0;
  let drawn = 0;
  for (const deck of frame.sent.carried) {
    const { size = ZERO, velocity = ZERO } = deck;
    const box = guessedBox(deck, deck.ageSeconds + waited);
    const middle = projection.pixelOf(box.center ?? ZERO);
    const length = Math.max(size.x, size.z) * projection.scale;
    if (!slice.has(deck.container) || !projection.shows(middle, length)) continue;
    if (++drawn > MAX_MARKS) break;
    if (length >= OUTLINED_PIXELS) {
      const corners = outlineOf(box).map((spot) => projection.pixelOf(spot));
      pen.polygon(corners, { colour: theme.accent, width: 1.5 });
    } else {
      const heading = Math.atan2(-velocity.z, velocity.x);
      pen.arrowhead(middle, heading, 9, theme.surface);
      pen.arrowhead(middle, heading, 6, theme.accent);
    }
    if (deck.ageSeconds + waited >= MAX_GUESS_SECONDS) continue;
    fastest = Math.max(fastest, Math.hypot(velocity.x, velocity.z) * projection.scale);
  }
  return fastest;
}
