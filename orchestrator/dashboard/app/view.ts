// What the page shows, as the path and query of a link.

import { type Camera, clampSpan } from "../map/camera.ts";

export const COLOUR_MODES = ["owner", "saturation", "dominant"] as const;
export type ColourMode = (typeof COLOUR_MODES)[number];

export const LAYERS = ["entities", "seams", "rules", "links", "moves", "labels"] as const;
export type Layer = (typeof LAYERS)[number];

export const CHART_MINUTES = [1, 5, 15] as const;

export interface View {
  readonly page: "overview" | "map";
  /** Without one, the map fits the whole scope. */
  readonly camera: Camera | undefined;
  readonly colour: ColourMode;
  /** An instance such as "cellar/42", or empty for the public world. */
  readonly scope: string;
  /** Without one, the map shows all heights from above. */
  readonly height: number | undefined;
  readonly hidden: readonly Layer[];
  /** The id of the container whose panel is open, or empty. */
  readonly container: string;
  /** The name of the worker whose panel is open, or empty. */
  readonly worker: string;
  /** How far back the charts go. */
  readonly minutes: number;
}

const DEFAULT_MINUTES = 5;

function parseNumber(text: string | null): number | undefined {
  const value = text === null || text.trim() === "" ? NaN : Number(text);
  return Number.isFinite(value) ? value : undefined;
}

function parseCamera(text: string | null): Camera | undefined {
  const [x, z, span] = (text ?? "").split(",").map(parseNumber);
  if (x === undefined || z === undefined || span === undefined || span <= 0) return undefined;
  return { x, z, span: clampSpan(span) };
}

// With as many decimals as it takes to be right to a pixel.
function writeCamera({ x, z, span }: Camera): string {
  const decimals = Math.max(0, Math.ceil(Math.log10(2000 / span)));
  return [x, z, span].map((value) => value.toFixed(decimals)).join(",");
}

/** What a link does not say, or says wrongly, takes its default. */
export function parseView(path: string, search: string): View {
  const query = new URLSearchParams(search);
  const hidden = (query.get("hide") ?? "").split(",");
  const minutes = parseNumber(query.get("minutes"));
  return {
    page: path === "/map" ? "map" : "overview",
    camera: parseCamera(query.get("at")),
    colour: COLOUR_MODES.find((mode) => mode === query.get("colour")) ?? "owner",
    scope: query.get("scope") ?? "",
    height: parseNumber(query.get("height")),
    hidden: LAYERS.filter((layer) => hidden.includes(layer)),
    container: query.get("container") ?? "",
    worker: query.get("worker") ?? "",
    minutes: CHART_MINUTES.find((choice) => choice === minutes) ?? DEFAULT_MINUTES,
  };
}

export function linkTo(view: View): string {
  const values = {
    at: view.camera === undefined ? "" : writeCamera(view.camera),
    colour: view.colour === "owner" ? "" : view.colour,
    scope: view.scope,
    height: view.height?.toString() ?? "",
    hide: view.hidden.join(","),
    container: view.container,
    worker: view.worker,
    minutes: view.minutes === DEFAULT_MINUTES ? "" : view.minutes.toString(),
  };
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value !== ""));
  const search = query.toString().replaceAll("%2C", ",");
  return (view.page === "map" ? "/map" : "/") + (search === "" ? "" : `?${search}`);
}
