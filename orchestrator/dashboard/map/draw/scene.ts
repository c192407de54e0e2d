// All that the map's picture depends on, apart from the camera.

import type { Theme } from "../../app/theme.ts";
import type { ColourMode, Layer } from "../../app/view.ts";
import type { Frame } from "../model/frame.ts";
import type { Layout } from "../model/layout.ts";
import type { Slice } from "../model/slice.ts";
import type { Load } from "../model/steady_loads.ts";
import type { Transfer } from "../model/transfers.ts";

export interface Scene {
  readonly layout: Layout;
  readonly frame: Frame;
  readonly slice: Slice;
  readonly steadyLoads: readonly Load[];
  readonly transfers: readonly Transfer[];
  readonly theme: Theme;
  readonly colour: ColourMode;
  readonly hidden: readonly Layer[];
  readonly selected: number | undefined;
  /** The worker whose containers stand out from the rest, or empty. */
  readonly spotlight: string;
}
