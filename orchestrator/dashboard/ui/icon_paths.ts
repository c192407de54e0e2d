// The icons, as strokes on a square of 16, for both inline SVG and the map's canvas.

export const ICON_PATHS = {
  arrow: "M3 8h10M9 4l4 4-4 4",
  check: "M3 8.5l3.5 3.5L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  incoming: "M8 2v8M4.5 6.5L8 10l3.5-3.5M3 13.5h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  group:
    "M6 4a2 2 0 104 0 2 2 0 10-4 0M2 11.5a2 2 0 104 0 2 2 0 10-4 0M10 11.5a2 2 0 104 0 2 2 0 10-4 0",
  hold: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 015 0v2.5",
  layers: "M8 2l6 3.5L8 9 2 5.5zM2 9.5L8 13l6-3.5",
  locate: "M4 8a4 4 0 108 0 4 4 0 10-8 0M8 1.5V6M8 10v4.5M1.5 8H6M10 8h4.5",
  map: "M2 4l4-1.5 4 1.5 4-1.5V12l-4 1.5L6 12l-4 1.5zM6 2.5V12M10 4v9.5",
  minus: "M3 8h10",
  moon: "M13.5 9.5A5.8 5.8 0 016.5 2.5a5.8 5.8 0 107 7z",
  overview: "M2 8.5h2.5l2-5.5 3 10 2-4.5H14",
  pin: "M5 2.5h6M6 2.5V7L3.5 10h9L10 7V2.5M8 10v4",
  plus: "M3 8h10M8 3v10",
  portal: "M4 13.5V6.5a4 4 0 018 0v7M2.5 13.5h11M9.5 8.5v1",
  search: "M2.5 7a4.5 4.5 0 109 0 4.5 4.5 0 10-9 0M10.5 10.5L14 14",
  signOut: "M6.5 2.5H3v11h3.5M6.5 8H14M11 5l3 3-3 3",
  split: "M2.5 2.5h11v11h-11zM8 2.5v11M8 8h5.5",
  sun: "M5.5 8a2.5 2.5 0 105 0 2.5 2.5 0 10-5 0M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  warning: "M8 2.2l6.3 11H1.7zM8 6.5v3M8 11.4v.1",
} as const;

export type IconName = keyof typeof ICON_PATHS;
