// The colours that tell workers apart, also for people with a deficiency of colour vision.

/** Okabe and Ito's seven colours, with a deeper yellow that shows on white, and a violet. */
export const SERIES_COLOURS = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#e3d534",
  "#6a3fb5",
] as const;

/** The colour of the series with this number, counted from 0. Colours repeat after eight. */
export function seriesColour(slot: number): string {
  return SERIES_COLOURS[slot % SERIES_COLOURS.length] ?? SERIES_COLOURS[0];
}
