// What is out of the ordinary about a container, in words and as an icon.

import type { IconName } from "../../ui/icon_paths.ts";
import type { Tone } from "../../ui/tone.ts";
import { Flag, type Frame } from "./frame.ts";
import type { Layout } from "./layout.ts";

export interface Condition {
  readonly label: string;
  readonly icon: IconName;
  readonly tone: Tone;
}

export const CONDITIONS = {
  quarantined: { label: "Quarantined", icon: "warning", tone: "danger" },
  atCapacity: { label: "At capacity", icon: "warning", tone: "danger" },
  recovering: { label: "Recovering", icon: "warning", tone: "warning" },
  loading: { label: "Loading", icon: "incoming", tone: "warning" },
  moving: { label: "Moving", icon: "arrow", tone: "accent" },
  reshaping: { label: "Splitting or merging", icon: "split", tone: "accent" },
  held: { label: "Held", icon: "hold", tone: "plain" },
  pinned: { label: "Pinned", icon: "pin", tone: "plain" },
} as const satisfies Record<string, Condition>;

const FLAGS = [
  "quarantined",
  "atCapacity",
  "recovering",
  "loading",
  "moving",
  "reshaping",
] as const;

/** The gravest first. */
export function conditionsOf(layout: Layout, frame: Frame, container: number): Condition[] {
  const whole = layout.wholeOf(container);
  const isOnWhole = (rule: { container: number }): boolean => rule.container === whole;
  const found: Condition[] = FLAGS.filter((flag) => frame.has(container, Flag[flag])).map(
    (flag) => CONDITIONS[flag],
  );
  if (frame.sent.holds.some(isOnWhole)) found.push(CONDITIONS.held);
  if (frame.sent.pins.some(isOnWhole)) found.push(CONDITIONS.pinned);
  return found;
}
