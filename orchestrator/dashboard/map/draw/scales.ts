// The colour scales that the map and its legend share.

/** Each ramp only gains in contrast with its background, so it reads without hue too. */
export function saturationRamp(dark: boolean): string[] {
  return dark
    ? ["#1e2238", "#46307c", "#a03c78", "#ec7742", "#fbe98a"]
    : ["#fdf7e0", "#fbd587", "#f0894d", "#b8386b", "#42146b"];
}

/** One for each colour of the ramp. */
export const SATURATION_TICKS = ["0.01%", "0.1%", "1%", "10%", "100%"];

/** From 0 to 1. The scale is logarithmic: most containers take a tiny share of a worker. */
export function rampPosition(saturation: number): number {
  const decades = SATURATION_TICKS.length - 1;
  return Math.min(Math.max(1 + Math.log10(saturation) / decades, 0), 1);
}

/** For a place in COMPONENTS. These are not the workers' colours, which mean something else. */
export function componentColour(component: number): string {
  return ["#7f8ff4", "#e8566c", "#b5b52a"][component] ?? "#888888";
}
