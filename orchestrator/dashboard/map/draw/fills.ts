// Chooses each container's colour and pattern.

import { PATTERNS, workerLooks } from "../../../../common/web/worker_looks.ts";
import { along, type Colour, mix, parseColour } from "../../ui/colour.ts";
import { COMPONENTS, type Cost, Flag } from "../model/frame.ts";
import { componentColour, rampPosition, saturationRamp } from "./scales.ts";
import type { Scene } from "./scene.ts";

/** Each column has one entry more than there are containers, for where there is none. */
export interface Fills {
  readonly colours: Int32Array;
  /** A place in PATTERNS, or CROSSED. */
  readonly patterns: Uint8Array;
  /** As in Frame. */
  readonly owners: Uint16Array;
}

/** The pattern of a container that nobody simulates. */
export const CROSSED = PATTERNS.length;

const UNSIMULATED = Flag.loading | Flag.recovering | Flag.quarantined;
// How much of its owner's colour an empty container has, and the heaviest.
const FAINTEST = 0.24;
const STRONGEST = 0.95;
// In a mesh with less load than this in any container, the differences are noise.
const LEAST_HEAVY = 0.002;

function fillByOwner({ frame, theme, steadyLoads }: Scene, fills: Fills): void {
  const surface = parseColour(theme.surface);
  const looks = frame.sent.workers.map(({ id }) => workerLooks.of(id));
  const strong = [surface, ...looks.map(({ colour }) => parseColour(colour))];
  const faint = strong.map((colour) => mix(surface, colour, FAINTEST));
  const patterns = [0, ...looks.map(({ pattern }) => PATTERNS.indexOf(pattern))];
  frame.owners.forEach((owner, container) => {
    fills.colours[container] = faint[owner] ?? surface;
    fills.patterns[container] = patterns[owner] ?? 0;
  });
  const heaviest = steadyLoads.reduce((most, load) => Math.max(most, load.saturation), LEAST_HEAVY);
  for (const { container, saturation } of steadyLoads) {
    const share = FAINTEST + (STRONGEST - FAINTEST) * Math.sqrt(saturation / heaviest);
    fills.colours[container] = mix(surface, strong[frame.owners[container] ?? 0] ?? surface, share);
  }
}

function colourOfCost({ colour, theme }: Scene): (cost: Cost) => Colour {
  const ramp = saturationRamp(theme.dark).map(parseColour);
  if (colour === "saturation") return (cost) => along(ramp, rampPosition(cost.saturation));
  const surface = parseColour(theme.surface);
  const hues = COMPONENTS.map((_, component) => parseColour(componentColour(component)));
  return ({ dominant, saturation }) =>
    mix(surface, hues[dominant] ?? surface, 0.2 + 0.8 * rampPosition(saturation));
}

function fillByCost(scene: Scene, fills: Fills): void {
  const colourOf = colourOfCost(scene);
  fills.colours.fill(parseColour(scene.theme.surface));
  for (const cost of scene.frame.costs) fills.colours[cost.container] = colourOf(cost);
}

function markUnsimulated({ frame, theme }: Scene, fills: Fills): void {
  const colour = mix(parseColour(theme.surface), parseColour(theme.danger), 0.25);
  frame.owners.forEach((owner, container) => {
    if (owner !== 0 && !frame.has(container, UNSIMULATED)) return;
    fills.patterns[container] = CROSSED;
    if (owner === 0) fills.colours[container] = colour;
  });
}

function dimOthers({ frame, theme, spotlight }: Scene, fills: Fills): void {
  const chosen = frame.ownerNumberOf(spotlight);
  if (chosen === 0) return;
  const surface = parseColour(theme.surface);
  frame.owners.forEach((owner, container) => {
    if (owner === chosen) return;
    fills.colours[container] = mix(fills.colours[container] ?? 0, surface, 0.8);
    fills.patterns[container] = 0;
  });
}

export function chooseFills(scene: Scene): Fills {
  const { count } = scene.layout;
  const fills = {
    colours: new Int32Array(count + 1),
    patterns: new Uint8Array(count + 1),
    owners: new Uint16Array(count + 1),
  };
  fills.owners.set(scene.frame.owners);
  if (scene.colour === "owner") fillByOwner(scene, fills);
  else fillByCost(scene, fills);
  markUnsimulated(scene, fills);
  dimOthers(scene, fills);
  fills.colours[count] = parseColour(scene.theme.page);
  return fills;
}
